//! The one way for a test to say what it leaves out. `ci/test.sh` collects these lines.

// Each test program uses a part of this.
#![allow(dead_code)]

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::{env, thread};

/// What would have let the test run.
#[derive(Clone, Copy)]
pub enum Needs {
    /// Something that `ci/setup.sh --full` installs, so `ci/test.sh --full` fails without it.
    Package,
    /// A feature of the machine or its kernel, such as a second CPU.
    Host,
    /// Ready-built files that only the user can supply, such as seL4.
    UserFiles,
}

/// Call it on the test's own thread, which bears the test's name.
pub fn skip(needs: Needs, why: &str) {
    let needs = match needs {
        Needs::Package => "package",
        Needs::Host => "host",
        Needs::UserFiles => "user files",
    };
    let (program, thread) = (env!("CARGO_CRATE_NAME"), thread::current());
    let test = thread.name().unwrap_or("unnamed");
    let why = why.lines().collect::<Vec<_>>().join(" ");
    // The harness would swallow `eprintln!`, and other tests could split a line of several writes.
    let line = format!("SKIPPED [{needs}] {program}::{test}: {why}\n");
    stderr().write_all(line.as_bytes()).unwrap();
}

/// The path in an environment variable, or `None` once the test has been reported as skipped.
pub fn path_from(variable: &str, needs: Needs, what: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).filter(|path| !path.is_empty());
    if path.is_none() {
        skip(needs, &format!("set {variable} to {what}"));
    }
    path.map(PathBuf::from)
}

/// A program's path, or `None` once the test has been reported as skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    let search = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&search).chain(["/usr/sbin".into()]);
    let found = folders
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    if found.is_none() {
        skip(Needs::Package, &format!("{name} is not installed"));
    }
    found
}

/// Whether a program is installed. If not, says that the test is skipped.
pub fn has(program: &str) -> bool {
    tool(program).is_some()
}
