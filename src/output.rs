//! Results go to standard output, and everything else to standard error.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};

use serde::Serialize;
use tpbench_datasets::Error;
use tpbench_reports::text::printable;

use crate::progress;

/// Whether results may be coloured.
pub fn colour() -> bool {
    io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Prints `text` as it is. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::usage(
            format!("cannot write to standard output: {error}"),
            "check the free space where it is redirected",
        )),
        _ => Ok(()),
    }
}

/// Prints one JSON document.
pub fn print_json(value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(value)
        .map_err(|error| Error::usage(format!("cannot write JSON: {error}"), "leave out --json"))?;
    print(&(json + "\n"))
}

/// Prints a warning on standard error, if anyone is listening there.
pub fn warn(message: &str) {
    progress::show("");
    let _ = writeln!(io::stderr(), "warning: {}", printable(message));
}

/// An error with its remedy.
pub fn explained(error: &Error) -> String {
    // A compiler's output keeps its lines, but none of them can pose as a message of ours.
    let indented = |text: &str| Vec::from_iter(text.lines().map(printable)).join("\n        ");
    let message = format!("error: {}", indented(&error.to_string()));
    match &*error.help() {
        "" => message,
        help => format!("{message}\n  help: {}", indented(help)),
    }
}
