//! Target files: what a target is called, which scenarios it has, and how much to sample.

mod check;
mod code;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use tpbench_datasets::Timing;
use tpbench_datasets::text_file::{self, MOST_TOML_KIB};

use crate::defaults::number;
use crate::overheads::Entry;
use crate::port::Port;
use crate::scenario::Written;
use crate::{Channel, Error, Scenario, Sources, board, extends};
pub(crate) use check::{MAX_SLICE_US, plain_name, within};

const HELP: &str = "docs/targets.md describes target files, and docs/boards.md their [board] table";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetFile {
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub(crate) port: Port,
    /// Where the timing comes from, for a target that the file's own commands start.
    pub(crate) timing: Option<Timing>,
    pub(crate) samples: u64,
    pub(crate) batch: u64,
    /// The length of a turn, for channels that name none.
    pub(crate) slice_us: Option<u64>,
    /// How long a job may print nothing before it counts as stalled.
    #[serde(default = "number::<u32, 60>")]
    pub(crate) stall_seconds: u32,
    #[serde(rename = "scenario")]
    pub scenarios: Vec<Scenario>,
    /// The same, with the keys that only a plan reads.
    #[serde(skip)]
    written: Vec<Written>,
    #[serde(default, rename = "channel")]
    channels: BTreeMap<String, ChannelSettings>,
    /// How many independent runs or boots an overhead gets, where runs differ.
    #[serde(default = "default_runs")]
    pub(crate) runs: u64,
    #[serde(default, rename = "benchmark")]
    pub(crate) benchmarks: Vec<Entry>,
    pub(crate) guests: Option<crate::guests::Settings>,
    pub(crate) device: Option<crate::device::Settings>,
    pub(crate) board: Option<board::Settings>,
    pub(crate) vm: Option<crate::vm::Settings>,
    pub(crate) outside: Option<crate::outside::Settings>,
    #[serde(default, rename = "own_channel")]
    pub(crate) own_channels: Vec<crate::outside::OwnChannel>,
    /// The same, as jobs refer to them.
    #[serde(skip)]
    pub(crate) declared: Vec<&'static Channel>,
    /// Only in a file that has not yet been laid over the one that it names.
    extends: Option<String>,
    /// The file as it was written, with what it inherits.
    #[serde(skip)]
    pub(crate) text: String,
}

fn default_runs() -> u64 {
    tpbench_datasets::LEAST_RUNS as u64
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChannelSettings {
    /// Whether it runs when the user names no channel. The channels of single defences do not.
    pub default: Option<bool>,
    pub samples: Option<u64>,
    pub batch: Option<u64>,
    pub slice_us: Option<u64>,
    /// The most that a scenario's `least_slice_us` may lengthen its slice to.
    pub most_slice_us: Option<u64>,
    baseline: Option<String>,
    /// Whether each result also gets a picture of cache sets over time.
    #[serde(default)]
    pub trace: bool,
    /// Handed to the port with this channel's jobs.
    #[serde(default)]
    pub params: BTreeMap<String, u64>,
}

impl ChannelSettings {
    /// The scenario in which the channel should be open.
    pub fn baseline(&self) -> &str {
        self.baseline.as_deref().unwrap_or("raw")
    }
}

impl TargetFile {
    pub fn built_in(sources: &Sources) -> Result<Vec<Self>, Error> {
        let files = sources.under("targets");
        files.map(|(path, text)| Self::parse(path, text)).collect()
    }

    /// Takes the value of `--target`: a built-in name, or else a path.
    pub fn find(name: &str, sources: &Sources) -> Result<Self, Error> {
        Self::read(name, sources)?.located(name)
    }

    fn read(name: &str, sources: &Sources) -> Result<Self, Error> {
        let built_in = Self::built_in(sources)?;
        if let Some(target) = built_in.iter().find(|target| target.name == name) {
            return Ok(target.clone());
        }
        if !name.contains(['/', '.']) && !Path::new(name).exists() {
            let names = built_in.iter().map(|target| &*target.name);
            return Err(Error::unknown(
                "target",
                name,
                names.chain(["or a target file"]),
            ));
        }
        let text = read_text(name)?;
        let Some(whole) = extends::flatten(&text, &built_in)? else {
            return Self::parse(name, &text);
        };
        let Err(error) = toml::from_str::<Self>(&whole) else {
            return Self::parse(name, &whole);
        };
        // The user's own text has the line number, if the same fault shows in it alone.
        Err(match toml::from_str::<Self>(&text) {
            Err(own)
                if !own.message().starts_with("missing") || own.message() == error.message() =>
            {
                malformed(name, &text, &own)
            }
            _ => Error::usage(format!("{name}: {}", error.message()), HELP),
        })
    }

    /// `origin` names the file in messages.
    pub fn parse(origin: &str, text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Scenarios {
            scenario: Vec<Written>,
        }
        let malformed = |error| malformed(origin, text, &error);
        let mut file: Self = toml::from_str(text).map_err(malformed)?;
        file.written = toml::from_str::<Scenarios>(text)
            .map_err(malformed)?
            .scenario;
        (file.declare_channels().and_then(|()| file.check()))
            .map_err(|fault| Error::usage(format!("{origin}: {fault}"), HELP))?;
        file.text = text.to_owned();
        Ok(file)
    }

    pub fn scenario(&self, name: &str) -> Result<&Scenario, Error> {
        let found = self.scenarios.iter().find(|scenario| scenario.name == name);
        found.ok_or_else(|| {
            let kind = format!("scenario of {} called", self.name);
            Error::unknown(&kind, name, self.scenarios.iter().map(|s| &*s.name))
        })
    }

    fn written(&self, scenario: &str) -> Option<&Written> {
        self.written.iter().find(|written| written.name == scenario)
    }

    /// The channels that this scenario claims to close.
    pub fn claims(&self, scenario: &str) -> &[String] {
        self.written(scenario)
            .map_or(&[], |written| &written.claims)
    }

    /// Whether this scenario is in the comparison of defences.
    pub fn is_compared(&self, scenario: &str) -> bool {
        self.written(scenario).is_some_and(Written::is_compared)
    }

    /// Whether channels run in this scenario, and not benchmarks alone.
    pub fn has_channels(&self, scenario: &Scenario) -> bool {
        let written = self.written(&scenario.name);
        !scenario.alone && !written.is_some_and(|written| written.benchmarks_only)
    }

    /// Whether this channel runs when the user names none.
    pub fn is_default(&self, channel: &Channel) -> bool {
        let own = self.declared.iter().any(|own| own.name == channel.name);
        (self.settings(channel).default).unwrap_or(own || !channel.is_optional())
    }

    pub(crate) fn settings(&self, channel: &Channel) -> ChannelSettings {
        self.channels.get(channel.name).cloned().unwrap_or_default()
    }
}

fn read_text(path: &str) -> Result<String, Error> {
    text_file::read(Path::new(path), MOST_TOML_KIB).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => {
            Error::usage(format!("{path} is larger than 1 MiB"), "give a target file")
        }
        _ => Error::usage(
            format!("cannot read the target file {path}: {error}"),
            "give a TOML file in UTF-8, or a name from `tpbench list targets`",
        ),
    })
}

fn malformed(origin: &str, text: &str, error: &toml::de::Error) -> Error {
    Error::usage(text_file::toml_fault(origin, text, error), HELP)
}
