//! What the target file came to, for the stages that read a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cell, RAW};

/// With the cells and rows of the settings, all that reports and the gate know of a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredPlan {
    /// Those that the run measures, and any others of the user's own.
    pub channels: Vec<PlannedChannel>,
    /// All that the target has.
    pub scenarios: Vec<PlannedScenario>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlannedChannel {
    pub name: String,
    /// Whether it is the user's own.
    pub own: bool,
    /// The scenario in which it should be open.
    pub baseline: String,
    /// The length of a turn, where turns have one.
    pub slice_us: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlannedScenario {
    pub name: String,
    pub about: String,
    /// Whether its sender ignores its input, so that no result in it says anything of a channel.
    pub silent: bool,
    /// Whether it is in the comparison of defences.
    pub compared: bool,
    /// The channels that it claims to close.
    pub claims: Vec<String>,
    /// Whether it assumes that the hardware resets what no instruction is known to.
    #[serde(default)]
    pub assumes_reset: bool,
    pub least_slice_us: Option<u64>,
    /// What each switch is padded to, in ticks of the run's timer.
    pub pad_ticks: u64,
    /// Whether another scenario differs from it in its pad alone.
    pub varies_pad: bool,
}

impl StoredPlan {
    pub fn channel(&self, name: &str) -> Option<&PlannedChannel> {
        self.channels.iter().find(|channel| channel.name == name)
    }

    pub fn scenario(&self, name: &str) -> Option<&PlannedScenario> {
        self.scenarios.iter().find(|scenario| scenario.name == name)
    }

    pub fn is_own(&self, channel: &str) -> bool {
        self.channel(channel).is_some_and(|channel| channel.own)
    }

    pub fn is_silent(&self, scenario: &str) -> bool {
        self.scenario(scenario).is_some_and(|one| one.silent)
    }

    pub fn baseline(&self, channel: &str) -> &str {
        self.channel(channel).map_or(RAW, |one| &one.baseline)
    }

    /// The cell's baseline, if the target has it and the cell is not in it.
    pub fn undefended(&self, cell: &Cell) -> Option<&str> {
        let baseline = self.scenario(self.baseline(&cell.channel))?;
        (!baseline.silent && baseline.name != cell.scenario).then_some(&baseline.name)
    }
}
