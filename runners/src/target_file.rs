//! Target files: what a target is called, which scenarios it has, and how much to sample.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use tpbench_datasets::Timing;
use tpbench_datasets::text_file::{self, MOST_TOML_KIB};

use crate::overheads::{Entry, MAX_RUNS};
use crate::port::Port;
use crate::scenario::Written;
use crate::{Channel, Error, MAX_SAMPLES, Scenario, Sources, board, extends};

const HELP: &str = "docs/targets.md describes target files, and docs/boards.md their [board] table";
const MAX_BATCH: u64 = 100_000;
pub(crate) const MAX_SLICE_US: u64 = 1_000_000;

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
    #[serde(default = "default_stall_seconds")]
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

fn default_stall_seconds() -> u32 {
    60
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

    fn check(&self) -> Result<(), String> {
        plain_name(&self.name)?;
        self.check_outside()?;
        if self.extends.is_some() {
            return Err("only a file that --target names may have `extends`".to_owned());
        }
        match (&self.board, self.port) {
            (Some(_), port) if !port.is_for_sabre() => {
                return Err("only the ref and sel4 ports take a [board]".to_owned());
            }
            (_, port) if port.is_for_sabre() && self.timing.is_some() => {
                return Err("on the Sabre, `timing` belongs under [board]".to_owned());
            }
            (Some(board), _) => board.check()?,
            (None, _) => {}
        }
        match (&self.guests, self.port) {
            (Some(guests), Port::Guests) => {
                guests.check().and(self.check_params(&guests.params))?
            }
            (Some(_), _) => return Err("only the guests port takes [guests]".to_owned()),
            (None, _) => {}
        }
        match (&self.device, self.port) {
            (Some(device), Port::Linux) => device.check()?,
            (Some(_), _) => return Err("only the linux port takes a [device]".to_owned()),
            (None, _) => {}
        }
        crate::vm::check_file(self)?;
        within("samples", Some(self.samples), MAX_SAMPLES)?;
        within("batch", Some(self.batch), MAX_BATCH)?;
        within("slice_us", self.slice_us, MAX_SLICE_US)?;
        within("runs", Some(self.runs), MAX_RUNS)?;
        self.benchmarks
            .iter()
            .try_for_each(|entry| entry.check(self))?;
        within("stall_seconds", Some(self.stall_seconds.into()), 86_400)?;
        if !self.scenarios.iter().any(|scenario| scenario.default) {
            return Err("no scenario has `default = true`".to_owned());
        }
        for (at, scenario) in self.scenarios.iter().enumerate() {
            plain_name(&scenario.name)?;
            within("most_samples", scenario.most_samples, MAX_SAMPLES)?;
            within("least_slice_us", scenario.least_slice_us, MAX_SLICE_US)?;
            self.check_params(&scenario.params)?;
            if scenario.params.contains_key("alone") {
                return Err("a scenario takes `alone = true` beside its `params`".to_owned());
            }
            if self.scenarios[..at]
                .iter()
                .any(|earlier| earlier.name == scenario.name)
            {
                return Err(format!(
                    "there are two scenarios called `{}`",
                    scenario.name
                ));
            }
            for name in &scenario.removes {
                let channel = self.channel(name).map_err(|error| error.to_string())?;
                let baseline = self.scenario(self.settings(channel).baseline());
                baseline.map_err(|error| error.to_string())?;
            }
        }
        (self.written.iter()).try_for_each(|written| written.check_claims(self))?;
        for (name, settings) in &self.channels {
            self.channel(name).map_err(|error| error.to_string())?;
            self.check_params(&settings.params)?;
            within("samples", settings.samples, MAX_SAMPLES)?;
            within("batch", settings.batch, MAX_BATCH)?;
            within("slice_us", settings.slice_us, MAX_SLICE_US)?;
            within("most_slice_us", settings.most_slice_us, MAX_SLICE_US)?;
            if let Some(baseline) = &settings.baseline {
                self.scenario(baseline).map_err(|error| error.to_string())?;
            }
        }
        Ok(())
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

/// Names end up in file names.
pub(crate) fn plain_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if (1..=64).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    Err(format!(
        "the name `{name}` must be 1 to 64 letters, digits, `-` or `_`"
    ))
}

pub(crate) fn within(key: &str, value: Option<u64>, most: u64) -> Result<(), String> {
    match value {
        Some(value) if !(1..=most).contains(&value) => {
            Err(format!("`{key} = {value}` is not between 1 and {most}"))
        }
        _ => Ok(()),
    }
}
