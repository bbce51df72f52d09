//! What the reader tells the user: why a file is refused, or what was assumed about it.

use std::io;

use super::Dataset;
use crate::Error;

/// How much of a field a message quotes.
const QUOTED_CHARS: usize = 40;
pub(super) const CORRECT: &str = "correct or remove this line";

/// Returns a [`Fault`], from a problem and its remedy as `format!` takes them.
macro_rules! refuse {
    ($($problem:expr),+; $($help:expr),+ $(; at $line:expr)?) => {
        return Err($crate::read::fault::Fault::Content(None, format!($($problem),+), format!($($help),+))$(.at($line))?)
    };
}
pub(super) use refuse;

/// Why a file is refused, before its name is attached.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    /// The line, the problem and the remedy.
    #[error("{1}")]
    Content(Option<u64>, String, String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Fault {
    /// Names the line, unless one is named already.
    pub fn at(self, line: u64) -> Self {
        match self {
            Self::Content(None, problem, help) => Self::Content(Some(line), problem, help),
            other => other,
        }
    }

    pub fn in_file(self, name: &str) -> Error {
        let name = name.to_owned();
        match self {
            Self::Content(Some(line), problem, help) => Error::BadLine {
                name,
                line,
                problem,
                help,
            },
            Self::Content(None, problem, help) => Error::BadFile {
                name,
                problem,
                help,
            },
            Self::Io(source) if source.raw_os_error().is_some() => Error::Read { name, source },
            // What does not come from the system comes from a decompressor.
            Self::Io(source) => Error::Damaged {
                name,
                reason: source.to_string(),
            },
        }
    }
}

impl From<mi_estimator::Error> for Fault {
    fn from(error: mi_estimator::Error) -> Self {
        // The estimator puts the remedy after a semicolon.
        let text = error.to_string();
        let (problem, help) = text.split_once("; ").unwrap_or((&text, ""));
        Self::Content(None, problem.to_owned(), help.to_owned())
    }
}

impl Dataset {
    /// Notes something that could change the answer. It is a doubt until the user gives `flags`,
    /// which ask for the same reading.
    pub(super) fn doubt(&mut self, what: String, flags: &str) {
        let note = format!("{what}; if that is right, give `{flags}`");
        self.doubts.push(note.clone());
        self.notes.push(note);
    }

    /// A doubt while the options leave it open, and only a note once they have settled it.
    pub(super) fn doubt_if(&mut self, is_open: bool, what: String, flags: &str) {
        match is_open {
            true => self.doubt(what, flags),
            false => self.notes.push(what),
        }
    }
}

pub(super) fn quote(field: &str) -> String {
    match field.char_indices().nth(QUOTED_CHARS) {
        Some((cut, _)) => format!("`{}…`", &field[..cut]),
        None => format!("`{field}`"),
    }
}

/// The first few of `names`, quoted.
pub(super) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter().map(|name| quote(name.as_ref()));
    let mut shown: Vec<_> = names.by_ref().take(10).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}
