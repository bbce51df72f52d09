//! A folder with a short run of this machine in `runs/own`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::common::host::{eventually, tpbench_in};

pub const SAMPLES: &str = "samples/flush-offline.raw.csv.zst";

pub struct Desk(TempDir);

impl Desk {
    /// With a copy of a run that is measured once for every test.
    pub fn new() -> Self {
        static MEASURED: LazyLock<PathBuf> = LazyLock::new(|| {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("foreign-runs");
            let _ = fs::remove_dir_all(&kept);
            Desk::with_run_begun_here().shell(&format!("cp -r runs '{}'", kept.display()));
            kept
        });
        let desk = Self(tempdir().unwrap());
        desk.shell(&format!("cp -r '{}' runs", MEASURED.display()));
        desk
    }

    pub fn with_run_begun_here() -> Self {
        let desk = Self(tempdir().unwrap());
        let plan = "--channel flush-offline --scenario raw --samples 100";
        desk.ends(0, &format!("run {plan} --out runs/own"));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.current_dir(&self.0).args(["-ec", script]);
        assert!(shell.status().unwrap().success(), "{script}");
    }

    /// All that a command printed, which must end, and with this code.
    #[track_caller]
    pub fn ends(&self, code: i32, arguments: &str) -> String {
        let said = fs::File::create(self.path("said")).unwrap();
        let mut command = tpbench_in(&self.0, arguments);
        command
            .stdin(Stdio::null())
            .stdout(said.try_clone().unwrap());
        let mut child = command.stderr(said).spawn().unwrap();
        let ended = eventually(|| child.try_wait().unwrap().is_some());
        child.kill().unwrap();
        let status = child.wait().unwrap();
        let said = String::from_utf8(self.read("said")).unwrap();
        assert!(
            ended && status.code() == Some(code),
            "{arguments}: {status}: {said}"
        );
        said
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &str) {
        let said = self.ends(2, arguments);
        assert!(said.contains(words), "{arguments}: {said}");
    }

    pub fn edit(&self, run: &str, change: impl FnOnce(&mut Value)) {
        let file = format!("{run}/results.json");
        let mut results = serde_json::from_slice(&self.read(&file)).unwrap();
        change(&mut results);
        fs::write(self.path(&file), results.to_string()).unwrap();
    }

    /// A copy of the run in `runs/sent`, which lacks its result.
    pub fn receive(&self) {
        self.shell(&format!(
            "rm -rf runs/sent; cp -r runs/own runs/sent; rm runs/sent/{SAMPLES}"
        ));
    }
}
