//! The `tpbench` binary, and the other programs that a test needs from the host.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

#[allow(unused_imports)]
pub use super::skip::{Needs, has, path_from, skip, tool};

pub const BINARY: &str = env!("CARGO_BIN_EXE_tpbench");
/// Keeps the record of each test's runs out of the user's home.
pub const STATE: (&str, &str) = ("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));

/// The binary in `folder`, with arguments that single spaces part.
pub fn tpbench_in(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(folder).args(arguments.split(' '));
    command.envs([STATE]);
    command
}

/// All that it prints, with single spaces between the words. It must exit with `code`.
#[track_caller]
pub fn says(folder: &Path, words: &str, code: i32) -> String {
    let output = tpbench_in(folder, words).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Vec::from_iter(said.split_whitespace()).join(" ")
}

/// Whether it comes true within two minutes, which is ample on a loaded host.
#[must_use]
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        sleep(Duration::from_millis(10));
    }
    true
}
