//! Channels that a target file declares, with the user's own sender and probe.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::outside::check_reads;
use crate::{Channel, Pair};

const MAX_SYMBOLS: u32 = 256;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnChannel {
    pub name: String,
    #[serde(default)]
    about: String,
    /// How many different inputs the sender has.
    symbols: u32,
    /// The built-in channel whose resource it tests. It is then one of that channel's pairs too.
    resource: Option<String>,
    /// Whether the sender needs a core of its own.
    #[serde(default)]
    across_cores: bool,
    /// Whether its turns must have a fixed length.
    #[serde(default)]
    needs_slice: bool,
    /// The job keys that it reads, which `params` may then set.
    #[serde(default)]
    pub reads: Vec<String>,
    /// Its `.c`, `.S` and `.h` files, from the target file's folder.
    #[serde(default)]
    pub files: Vec<String>,
    /// The text of each file by its name. A run stores it, and so resumes as it began.
    #[serde(default)]
    pub text: BTreeMap<String, String>,
}

/// Such a name is safe in a job, in a file's name and, with `_` for `-`, in C.
pub fn check_channel_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if !name.starts_with(|c: char| c.is_ascii_lowercase())
        || name.len() > 32
        || !name.chars().all(allowed)
    {
        return Err(format!(
            "the channel's name `{name}` must be up to 32 small letters, digits or `-`, and start \
             with a letter"
        ));
    }
    Ok(())
}

pub fn file_name(path: &str) -> &str {
    let name = Path::new(path).file_name().and_then(|name| name.to_str());
    name.unwrap_or_default()
}

/// These names go into makefiles and command lines.
fn check_file_name(name: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    match name.rsplit_once('.') {
        Some((_, "c" | "h" | "S")) if name.chars().all(plain) => Ok(()),
        _ => Err(format!(
            "the file {name:?} must end in .c, .h or .S, and have only letters, digits, `-`, `_` \
             and `.` in its name"
        )),
    }
}

impl OwnChannel {
    pub(super) fn check(&self) -> Result<(), String> {
        let name = &self.name;
        check_channel_name(name)?;
        if !(2..=MAX_SYMBOLS).contains(&self.symbols) {
            return Err(format!("`{name}` must have 2 to {MAX_SYMBOLS} `symbols`"));
        }
        if self.files.is_empty() && self.text.is_empty() {
            return Err(format!("`{name}` names no `files`"));
        }
        let names: Vec<_> = self.files.iter().map(|path| file_name(path)).collect();
        if let Some(at) = (0..names.len()).find(|&at| names[..at].contains(&names[at])) {
            return Err(format!("`{name}` has two files called {}", names[at]));
        }
        let stored = self.text.keys().map(String::as_str);
        stored.chain(names).try_for_each(check_file_name)?;
        check_reads(&self.reads)
    }

    pub(super) fn channel(&self) -> Channel {
        Channel {
            name: self.name.clone(),
            about: self.about.clone(),
            symbols: self.symbols,
            across_cores: self.across_cores,
            needs_slice: self.needs_slice,
            own: true,
            // It runs as a pair of a default channel, and need not run again.
            optional: (self.resource.iter().flat_map(|name| Channel::named(name)))
                .any(|one| !one.optional),
            resource: self.resource.clone(),
            pairs: vec![Pair {
                name: self.name.clone(),
                ..Pair::default()
            }],
            ..Channel::default()
        }
    }

    /// Gives its probe and its sender names in C that no built-in channel can ever have.
    pub(super) fn renaming(&self) -> String {
        let symbol = self.name.replace('-', "_");
        let line = |end| format!("#define tp_{end}_{symbol} tp_own_{end}_{symbol}\n");
        ["probe", "sender"].map(line).concat()
    }
}
