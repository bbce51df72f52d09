//! What can go wrong in any part of tpbench, and the remedy for each.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Displays what is wrong and where; [`Error::help`] says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user asked for something that makes no sense.
    #[error("{message}")]
    Usage { message: String, help: String },
    /// The target, board or toolchain failed.
    #[error("{message}")]
    Target { message: String, help: String },
    #[error("{} already holds a run", .0.display())]
    RunExists(PathBuf),
    #[error("{} is not empty", .0.display())]
    NotEmpty(PathBuf),
    #[error("{} holds no run: it has no results.json", .0.display())]
    NoRun(PathBuf),
    #[error("another tpbench is writing to {}", .0.display())]
    Locked(PathBuf),
    #[error("{} was loaded for reading only", .0.display())]
    ReadOnly(PathBuf),
    #[error("cannot create the run directory {}: {source}", path.display())]
    Create { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot read {name}: {source}")]
    Read { name: String, source: io::Error },
    #[error("{} has format {found}, which is newer than this tpbench", path.display())]
    NewerFormat { path: PathBuf, found: u64 },
    #[error("{name} is damaged: {reason}")]
    Damaged { name: String, reason: String },
    #[error("the samples file `{file}` lies outside {}", run.display())]
    Outside { run: PathBuf, file: String },
    #[error("{} is a link or a special file, so the run cannot be written to", .0.display())]
    NotOrdinary(PathBuf),
    #[error("`{0}` cannot name a samples file")]
    BadStem(String),
    #[error("{name}:{line}: {problem}")]
    BadLine {
        name: String,
        line: u64,
        problem: String,
        help: String,
    },
    #[error("{name}: {problem}")]
    BadFile {
        name: String,
        problem: String,
        help: String,
    },
    #[error("{0} holds no samples")]
    NoSamples(String),
}

impl Error {
    /// `help` may be empty where the message holds the remedy.
    pub fn usage(message: impl Display, help: impl Display) -> Self {
        let (message, help) = (message.to_string(), help.to_string());
        Self::Usage { message, help }
    }

    pub fn target(message: impl Display, help: impl Display) -> Self {
        let (message, help) = (message.to_string(), help.to_string());
        Self::Target { message, help }
    }

    pub fn no_room(error: io::Error) -> Self {
        Self::target(
            format!("cannot use a temporary directory: {error}"),
            "set TMPDIR to a writable directory with a few megabytes free",
        )
    }

    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known = Vec::from_iter(known).join(", ");
        let message = format!("there is no {kind} `{name}`");
        Self::usage(message, format!("choose from {known}"))
    }

    /// The remedy.
    pub fn help(&self) -> String {
        match self {
            Self::RunExists(_) => "add --resume to go on with it, or choose another --out",
            Self::NotEmpty(_) => "choose another --out: a run needs a new or empty directory",
            Self::NoRun(_) => "name a directory that `tpbench run` wrote, or start a new run without --resume",
            Self::Locked(_) => "wait for that run to end, or choose another --out",
            Self::ReadOnly(_) => "open the run for writing first",
            Self::Create { .. } => "choose an --out that is a directory you can write to",
            Self::Write { .. } => "check the free space and permissions there; --resume goes on from the stored results",
            Self::Read { .. } => "check that the path names a file you can read",
            Self::NewerFormat { .. } => "upgrade tpbench to read this run",
            Self::Damaged { .. } => "restore it from a copy, or measure again into another directory",
            Self::Outside { .. } => "a run keeps its samples inside its directory; correct `samples_file` in results.json",
            Self::NotOrdinary(_) => "remove it, or put a copy of what it names in its place",
            Self::BadStem(_) => "name channels and scenarios with letters, digits, `-`, `_` and `.` only",
            Self::Usage { help, .. } | Self::Target { help, .. } => help,
            Self::BadLine { help, .. } | Self::BadFile { help, .. } => help,
            Self::NoSamples(_) => {
                "give one sample a line: the input symbol, a comma or white space, then the output, as in `3,1250`"
            }
        }
        .to_owned()
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Read {
            name: path.display().to_string(),
            source,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}

impl From<mi_estimator::Error> for Error {
    fn from(error: mi_estimator::Error) -> Self {
        // The estimator puts the remedy after a semicolon.
        let text = error.to_string();
        let (message, help) = text.split_once("; ").unwrap_or((&text, ""));
        Self::usage(message, help)
    }
}
