//! The POSIX example in a folder of its own, with changes to its port and its target file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::common::host::tpbench_in;
use serde_json::Value;
use tempfile::TempDir;

pub const PORT: &str = include_str!("../../examples/ports/posix/port.c");
pub const CONSOLE: &str = r#"console = { command = ["./program", "{job}"] }"#;

/// The probe can only learn the symbol where both ends share a domain, as in the planted control.
pub const ECHO: &str = r#"#include "harness/channel.h"
static uint32_t sent;
static void send(uint32_t symbol) { sent = symbol; }
static tp_ticks measure(struct tp_switch arrival) { (void)arrival; return sent + tp_param("bias", 0); }
const struct tp_sender tp_sender_my_echo = {.send = send};
const struct tp_probe tp_probe_my_echo = {.measure = measure};
"#;

pub const OWN_CHANNEL: &str = r#"
[[own_channel]]
name = "my-echo"
about = "a variable"
symbols = 4
files = ["echo.c"]
reads = ["bias"]
"#;

/// A counter that both processes advance by reading it, so that the host's timing plays no part.
const COUNTED_CLOCK: [[&str; 2]; 2] = [
    [
        "tp_ticks port_now(void) {",
        "static tp_ticks *counter;
         __attribute__((constructor)) static void share(void) {
             counter = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
         }
         static void pass_token(tp_ticks now);
         tp_ticks port_now(void) { return *counter += 1000; }
         tp_ticks real_now(void) {",
    ],
    ["\"monotonic\"", "\"counted\""],
];

pub const REAL_CLOCK: [&str; 2] = [
    "{ return *counter += 1000; }",
    "{ tp_ticks real_now(void); return real_now(); }",
];

pub const PREEMPTIVE: [[&str; 2]; 3] = [
    ["line_bytes", "timer_hz = 1_000_000_000, line_bytes"],
    ["[outside]", "[outside]\npreemptive = true"],
    ["batch =", "slice_us = 100\nbatch ="],
];

pub struct Said {
    pub out: String,
    pub err: String,
}

#[track_caller]
pub fn tpbench(folder: &Path, arguments: &str, code: i32) -> Said {
    let output = tpbench_in(folder, arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(
        output.status.code(),
        Some(code),
        "{arguments}\n{out}\n{err}"
    );
    Said { out, err }
}

#[track_caller]
pub fn edited(text: &str, edits: &[[&str; 2]]) -> String {
    edits.iter().fold(text.to_owned(), |text, [from, to]| {
        assert!(text.contains(from), "no {from:?} to replace");
        text.replacen(from, to, 1)
    })
}

fn target(export: &Path) -> String {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
    let (isa, object) = (std::env::consts::ARCH, export.join("all.o"));
    format!(
        r#"name = "posix"
port = "outside"
timing = "model"
samples = 500
batch = 250
stall_seconds = 60
scenario = [{{ name = "raw", default = true }}]
channel.flush-offline.slice_us = 100
benchmark = [{{ name = "switch" }}, {{ name = "splash" }}]

[outside]
kernel = "POSIX"
isa = "{isa}"
probe_core = {core}
build = {{ run = ["cc", "-I", {export:?}, "port.c", {object:?}, "-o", "program"] }}
{CONSOLE}
sizes = {{ line_bytes = 64, l1d_bytes = 4096, l1d_ways = 2, l2_bytes = 16384, l2_ways = 4 }}
{OWN_CHANNEL}"#
    )
}

/// One export, compiled once for every test.
static EXPORT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside-export");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("echo.c"), ECHO).unwrap();
    fs::write(folder.join("t.toml"), target(&folder)).unwrap();
    let isa = std::env::consts::ARCH;
    tpbench(
        &folder,
        &format!("port export . --isa {isa} --target t.toml"),
        0,
    );
    let arguments = "@flags.txt @sources.txt -O0 -Wall -Wextra -Werror -r -o all.o";
    let mut compiler = Command::new("cc");
    compiler.current_dir(&folder).args(arguments.split(' '));
    assert!(compiler.status().unwrap().success());
    folder
});

pub struct Lab(pub TempDir);

impl Lab {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    #[track_caller]
    pub fn new(port_edits: &[[&str; 2]], target_edits: &[[&str; 2]]) -> Self {
        let lab = Self::empty();
        lab.write("port.c", &edited(&edited(PORT, &COUNTED_CLOCK), port_edits));
        lab.write("t.toml", &edited(&target(&EXPORT), target_edits));
        lab.write("echo.c", ECHO);
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Said {
        tpbench(self.0.path(), arguments, code)
    }

    pub fn results(&self, run: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{run}/results.json"))).unwrap()
    }

    #[track_caller]
    pub fn check(&self, channel: &str, code: i32) -> Vec<Value> {
        let arguments = format!("port check --target t.toml --json --channel {channel}");
        serde_json::from_str(&self.run(&arguments, code).out).unwrap()
    }

    /// The check must fail under `what` and nowhere else, and say `text`.
    #[track_caller]
    pub fn fails(&self, what: &str, text: &str) {
        let channel = what.strip_prefix("planted ").unwrap_or("my-echo");
        let mut findings = self.check(channel, 4);
        findings.retain(|found| found["state"] == "failed");
        let [found] = &*findings else {
            panic!("{findings:#?}");
        };
        let says = found["finding"].as_str().unwrap().contains(text);
        assert!(found["what"] == what && says, "{found:#}");
    }
}
