//! A fake board, a target file that describes it, and the real `tpbench` command.

use std::fs;
use std::process::{Command, Output};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::host::tpbench_in;
use crate::fake::{Fake, Fate, Script};
use crate::wire::{Kind, Wire};

pub const YMODEM: &str = "[board.uboot]";
pub const TFTP: &str = "[board.uboot]\ntftp = { file = 'served.elf', server_ip = '192.0.2.1' }";
pub const BY_HOOK: &str = "";
pub const SOUND: Script = |_, _, _| Fate::Pass;

const TARGET: &str = r#"
extends = "ref-sabre"
samples = 200
batch = 100
stall_seconds = 60

[board]
timing = "model"
retries = 1
acquire.run = ["sh", "-c", "echo acquire >> hooks"]
upload.run = ["cp", "{image}", "served.elf"]
power.run = ["sh", "-c", "echo power >> hooks; touch reset; while [ -e reset ]; do sleep 0.01; done"]
release.run = ["sh", "-c", "echo release >> hooks"]
"#;

pub struct Lab {
    pub folder: TempDir,
    finished: Arc<AtomicBool>,
}

impl Lab {
    pub fn new(kind: Kind, loading: &str, script: Script) -> Self {
        Self::build(kind, loading, script, false)
    }

    pub fn build(kind: Kind, loading: &str, script: Script, on_qemu: bool) -> Self {
        let (wire, console) = Wire::new(kind);
        let lab = Self::without_board(&console, loading);
        let fake = Fake {
            wire,
            folder: lab.folder.path().into(),
            has_uboot: loading != BY_HOOK,
            on_qemu,
            script,
            finished: lab.finished.clone(),
        };
        thread::spawn(|| fake.serve());
        lab
    }

    pub fn without_board(console: &str, loading: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("{TARGET}console = {console}\n{loading}\n");
        fs::write(folder.path().join("board.toml"), text).unwrap();
        Self {
            folder,
            finished: Arc::default(),
        }
    }

    /// Replaces the line of the target file that sets `key`.
    pub fn set(self, key: &str, line: &str) -> Self {
        let text = self.read("board.toml");
        let old = text.lines().find(|old| old.starts_with(key)).unwrap();
        fs::write(
            self.folder.path().join("board.toml"),
            text.replace(old, line),
        )
        .unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        let bytes = fs::read(self.folder.path().join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = tpbench_in(
            &self.folder,
            "run --target board.toml --out run --scenario raw",
        );
        command.args(arguments.split(' '));
        command
    }

    /// Returns standard error.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> String {
        let Output { status, stderr, .. } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(code), "{stderr}");
        stderr
    }

    pub fn results(&self) -> Value {
        serde_json::from_str(&self.read("run/results.json")).unwrap()
    }

    /// Checks that the board was acquired first and released last, once each.
    #[track_caller]
    pub fn boots(&self) -> usize {
        let hooks = self.read("hooks");
        let boots = hooks.matches("power").count();
        assert_eq!(
            hooks,
            format!("acquire\n{}release\n", "power\n".repeat(boots))
        );
        boots
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.finished.store(true, SeqCst);
    }
}
