//! The `tpbench` binary, and the other programs that a test needs from the host.

use std::io::{Write, stderr};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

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

/// Says what a test leaves out. The test harness would swallow `eprintln!`.
pub fn skip(why: &str) {
    let _ = writeln!(stderr(), "SKIPPED: {why}");
}

/// Whether a program is installed. If not, says that the test is skipped.
pub fn has(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        skip(&format!("{program} is not installed"));
    }
    found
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
