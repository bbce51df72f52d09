//! Channels that a target file declares, with the user's own sender and probe.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{CHANNELS, Channel, Error, Sources, TargetFile};

const TABLE: &str = "harness/channels.def";
const MAX_SYMBOLS: u32 = 256;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OwnChannel {
    name: String,
    #[serde(default)]
    about: String,
    /// How many different inputs the sender has.
    symbols: u32,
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
    pub(super) files: Vec<String>,
    /// The text of each file by its name. A run stores it, and so resumes as it began.
    #[serde(default)]
    text: BTreeMap<String, String>,
}

/// For a channel that is yet to be written.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    check_spelling(name)?;
    // Two built-in channels share `tp_sender_flush`.
    match Channel::named(name).is_ok() || name == "flush" {
        true => Err(format!("the name `{name}` is taken by a built-in channel")),
        false => Ok(()),
    }
}

/// Whether a channel of this name would clash with an optional one, by its name or in C. Target
/// files may be older than those, so there the file's own channel wins.
fn shadows(name: &str) -> bool {
    Channel::named(name).is_ok_and(Channel::is_optional) || ["table", "table-cross"].contains(&name)
}

/// Such a name is safe in a job, in a file's name and, with `_` for `-`, in C.
fn check_spelling(name: &str) -> Result<(), String> {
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

pub(super) fn file_name(path: &str) -> &str {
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
    fn check(&self) -> Result<(), String> {
        let name = &self.name;
        if !shadows(name) {
            check_name(name)?;
        }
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
        super::settings::check_reads(&self.reads)
    }

    /// Jobs refer to a channel for as long as the program runs, which reads only a few files.
    fn leak(&self) -> &'static Channel {
        Box::leak(Box::new(Channel {
            name: self.name.clone().leak(),
            about: self.about.clone().leak(),
            symbols: self.symbols,
            across_cores: self.across_cores,
            needs_slice: self.needs_slice,
        }))
    }
}

impl TargetFile {
    /// The built-in channels, and then the file's own.
    pub fn all_channels(&self) -> impl Iterator<Item = &'static Channel> {
        let is_free = |channel: &&Channel| self.declared.iter().all(|own| own.name != channel.name);
        CHANNELS
            .iter()
            .filter(is_free)
            .chain(self.declared.iter().copied())
    }

    pub fn channel(&self, name: &str) -> Result<&'static Channel, Error> {
        let found = self.all_channels().find(|channel| channel.name == name);
        found.ok_or_else(|| Error::unknown("channel", name, self.all_channels().map(|c| c.name)))
    }

    pub(crate) fn declare_channels(&mut self) -> Result<(), String> {
        for own in &self.own_channels {
            own.check()?;
            if self.declared.iter().any(|other| other.name == own.name) {
                return Err(format!("there are two channels called `{}`", own.name));
            }
            self.declared.push(own.leak());
        }
        Ok(())
    }

    /// The sources with this file's channels among the probes, where every port builds them.
    pub(crate) fn with_own_channels(&self, sources: &Sources) -> Sources {
        let mut sources = sources.clone();
        for OwnChannel { name, text, .. } in &self.own_channels {
            let symbol = name.replace('-', "_");
            let own = if shadows(name) { "own_" } else { "" };
            let start = format!("TP_CHANNEL(\"{name}\",");
            let line = format!("{start} tp_probe_{own}{symbol}, tp_sender_{own}{symbol})\n");
            let table: String = sources.under(TABLE).map(|(_, text)| text).collect();
            if !table.contains(&line) {
                let others = table
                    .split_inclusive('\n')
                    .filter(|other| !other.starts_with(&start));
                sources = sources.with(TABLE, &(others.collect::<String>() + &line));
            }
            let renaming = match shadows(name) {
                true => format!(
                    "#define tp_probe_{symbol} tp_probe_own_{symbol}\n\
                     #define tp_sender_{symbol} tp_sender_own_{symbol}\n#line 1\n"
                ),
                false => String::new(),
            };
            for (file, text) in text {
                let text = format!("{renaming}{text}");
                sources = sources.with(&format!("probes/own/{name}/{file}"), &text);
            }
        }
        sources
    }
}
