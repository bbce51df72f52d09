//! What can go wrong with a run directory or a sample file, and the remedy for each.

use std::io;
use std::path::{Path, PathBuf};

use crate::FORMAT;

/// Displays what is wrong and where; [`Error::help`] says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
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
    #[error("{} has format {found}, and this tpbench reads format {FORMAT}", path.display())]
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
