//! What a run's target file says of its scenarios, for all that read a finished run.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Cell, Settings};

/// The scenario that adds no defence.
pub const RAW: &str = "raw";

/// Which scenarios send nothing, and in which each channel should be open.
#[derive(Debug, Default, Deserialize)]
pub struct Scenarios {
    #[serde(default)]
    scenario: Vec<Scenario>,
    #[serde(default)]
    channel: BTreeMap<String, Channel>,
}

#[derive(Debug, Deserialize)]
struct Scenario {
    name: String,
    #[serde(default)]
    silent: bool,
}

#[derive(Debug, Deserialize)]
struct Channel {
    baseline: Option<String>,
}

impl Settings {
    pub fn scenarios(&self) -> Scenarios {
        toml::from_str(&self.target_file).unwrap_or_default()
    }
}

impl Scenarios {
    /// Whether its sender ignores its input, so that no result in it says anything of a channel.
    pub fn is_silent(&self, scenario: &str) -> bool {
        (self.scenario.iter()).any(|own| own.name == scenario && own.silent)
    }

    /// The scenario in which this channel should be open.
    pub fn baseline(&self, channel: &str) -> &str {
        let stated = self.channel.get(channel);
        (stated.and_then(|channel| channel.baseline.as_deref())).unwrap_or(RAW)
    }

    /// That baseline, if the target has it and this cell is not in it.
    pub fn undefended(&self, cell: &Cell) -> Option<&str> {
        let baseline = self.baseline(&cell.channel);
        let exists = (self.scenario.iter()).any(|own| own.name == baseline && !own.silent);
        (exists && baseline != cell.scenario).then_some(baseline)
    }
}
