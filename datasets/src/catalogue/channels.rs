//! The channels. A target file may add others, so look a name up with `TargetFile::channel` where
//! there is one.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Channel {
    pub name: String,
    pub about: String,
    /// How many different inputs the sender has.
    #[serde(default = "crate::target_file::values::number::<u32, 8>")]
    pub symbols: u32,
    /// Whether the sender needs a core of its own.
    pub across_cores: bool,
    /// Whether its turns must have a fixed length.
    pub needs_slice: bool,
    /// Whether it is the user's, from a target file.
    #[serde(skip_deserializing)]
    pub own: bool,
    /// Whether it belongs to one defence, so that a run measures it only if something asks for it.
    #[serde(skip_serializing)]
    pub optional: bool,
    /// Whether its output is what a pager saw, and not a time.
    #[serde(skip_serializing)]
    pub by_pager: bool,
    /// What a reader must know, where it is not what its name suggests.
    #[serde(skip_serializing)]
    pub caveat: Option<String>,
    /// What follows `tp_probe_` and `tp_sender_` in C, where that is not its name.
    #[serde(skip_serializing)]
    pub(crate) probe: Option<String>,
    #[serde(skip_serializing)]
    pub(crate) sender: Option<String>,
}

pub static CHANNELS: LazyLock<Vec<Channel>> = LazyLock::new(|| {
    let mut table: toml::Table = include_str!("channels.toml").parse().expect("it is TOML");
    let rows = table.remove("channel").expect("it has channels");
    rows.try_into().expect("its keys are those of a channel")
});

impl Channel {
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = CHANNELS.iter().find(|channel| channel.name == name);
        found.ok_or_else(|| Error::unknown("channel", name, CHANNELS.iter().map(|c| &*c.name)))
    }

    /// Whether it is the built-in channel of one of these names.
    pub fn is_one_of(&self, names: &[&str]) -> bool {
        !self.own && names.contains(&&*self.name)
    }

    /// What reports and policies call a channel. The user's never goes by a built-in one's name.
    pub fn label(name: &str, is_own: bool) -> String {
        match is_own && Self::named(name).is_ok() {
            true => format!("{name} (own)"),
            false => name.to_owned(),
        }
    }

    /// Its line in `harness/channels.def`.
    pub(crate) fn c_row(&self) -> String {
        let (name, symbol) = (&self.name, self.name.replace('-', "_"));
        let [probe, sender] =
            [&self.probe, &self.sender].map(|own| own.as_ref().unwrap_or(&symbol));
        let tp = if self.own { "tp_own" } else { "tp" };
        format!("TP_CHANNEL(\"{name}\", {tp}_probe_{probe}, {tp}_sender_{sender})\n")
    }
}
