//! Linux on a device: under qemu-user, through sshd, over a shell's terminal, and with faults.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod rounds;
mod transports;

use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs};

use common::host::{eventually, tpbench_in};
use serde_json::Value;
use tempfile::TempDir;

const HOST: &str = match env::consts::ARCH.as_bytes() {
    b"arm" => "armv7",
    _ => env::consts::ARCH,
};
/// So that no test needs this machine to tell its own.
const SIZES: &str = "[device.sizes]\nline_bytes = 64\nl1d_bytes = 8192\nl1d_ways = 2\n\
                     tlb_entries = 64\nbtb_entries = 64\n";
const BRIEFLY: [&str; 4] = ["--channel", "l1d", "--samples", "64"];

/// Holds a target file, its run, and a folder that stands for the device's own.
struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        fs::create_dir(bench.path("device")).unwrap();
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A device of this machine's architecture, with these further keys.
    fn file(&self, keys: &str) -> String {
        let directory = self.path("device");
        format!(
            "name = 'device'\nextends = 'linux'\n[device]\narchitecture = '{HOST}'\n\
             directory = {directory:?}\n{keys}\n{SIZES}"
        )
    }

    fn command(&self, file: &str, arguments: &[&str]) -> Command {
        fs::write(self.path("target.toml"), file).unwrap();
        let mut command = tpbench_in(&self.0, "run --target target.toml --out run --json");
        command.args(arguments);
        command.env_remove("CROSS_COMPILE");
        command
    }

    /// The results of a run that passed `tpbench verify`, and left nothing on the device.
    fn results(&self, file: &str, arguments: &[&str]) -> Value {
        let printed = succeed(&mut self.command(file, arguments)).stdout;
        succeed(&mut tpbench_in(&self.0, "verify run"));
        self.await_clean_device();
        let results: Value = serde_json::from_slice(&printed).unwrap();
        for channel in results["channels"].as_array().unwrap() {
            let pairing = &channel["pairing"];
            assert!(pairing["paired"].as_u64() > Some(0), "{channel:#}");
            assert_eq!(pairing["lost_lines"], 0);
            assert!(!channel.to_string().contains("stalled"), "{channel:#}");
        }
        results
    }

    #[track_caller]
    fn refuses(&self, file: &str, expected: &str) {
        let output = self.command(file, &BRIEFLY).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let words: Vec<_> = said.split_whitespace().collect();
        assert!(
            !output.status.success() && words.join(" ").contains(expected),
            "{said}"
        );
    }

    /// The names of the processes whose program came from the device's folder.
    fn processes(&self) -> Vec<String> {
        let name = |process: fs::DirEntry| {
            let program = fs::read_link(process.path().join("exe")).ok()?;
            program.starts_with(self.path("device")).then_some(())?;
            fs::read_to_string(process.path().join("comm")).ok()
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(name)
            .collect()
    }

    fn await_clean_device(&self) {
        wait_until("the device is clean", || {
            let files = fs::read_dir(self.path("device")).unwrap().count();
            files == 0 && self.processes().is_empty()
        });
    }
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output
}

fn wait_until(what: &str, holds: impl FnMut() -> bool) {
    assert!(eventually(holds), "never true: {what}");
}
