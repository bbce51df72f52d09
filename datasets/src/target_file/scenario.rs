//! The `[[scenario]]` entries of a target file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::Params;

/// The scenario that adds no defence.
pub const RAW: &str = "raw";

/// Where the sender runs, seen from the probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    #[default]
    SameCore,
    SeparateCores,
    SiblingThreads,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    #[serde(default)]
    pub about: String,
    /// Whether it runs when the user names no scenario.
    #[serde(default)]
    pub default: bool,
    /// Whether its sender ignores its input.
    #[serde(default)]
    pub silent: bool,
    /// Whether the probe's domain has the core to itself. Only benchmarks run in it.
    #[serde(default)]
    pub alone: bool,
    /// Whether only benchmarks run in it, though the domains share the core as usual.
    #[serde(default)]
    pub benchmarks_only: bool,
    /// The channels that this defence claims to close. Any claim puts it in the comparison.
    #[serde(default)]
    pub claims: Vec<String>,
    /// Stored files may have it. A run now finds the causes that it stated.
    #[serde(default, rename = "remains")]
    pub(crate) _remains: BTreeMap<String, String>,
    /// Whether it is in the comparison of defences even with no claim.
    #[serde(default)]
    pub compared: bool,
    /// Whether the model's flushes also reset its replacement state and its prefetcher. It runs only
    /// on the model of the Sabre.
    #[serde(default)]
    pub assumes_reset: bool,
    #[serde(default)]
    pub placement: Placement,
    /// What `linux-vm` boots its kernel with.
    #[serde(default)]
    pub command_line: String,
    /// Channels whose very effect this defence removes, so that planting it here shows nothing.
    #[serde(default)]
    pub removes: Vec<String>,
    /// Lengthens shorter slices, where this defence makes the switch itself long.
    pub least_slice_us: Option<u64>,
    /// Lowers larger budgets, where this defence makes each sample dear.
    pub most_samples: Option<u64>,
    /// Handed to the port with each job.
    #[serde(default)]
    pub params: Params,
}

impl Scenario {
    pub fn is_compared(&self) -> bool {
        self.compared || !self.claims.is_empty()
    }

    /// All that makes its defence, and nothing that only describes it.
    pub fn definition(&self) -> String {
        let how = (self.placement, self.silent, self.assumes_reset);
        format!("{:?} {how:?} {:?}", self.params, self.command_line)
    }

    pub fn has_channels(&self) -> bool {
        !self.alone && !self.benchmarks_only
    }

    /// Refuses a claim that no run could test, and a column that would flatter a defence.
    pub(super) fn check_claims(&self) -> Result<(), String> {
        let name = &self.name;
        if self.is_compared() && (self.silent || name == RAW) {
            return Err(format!(
                "`{name}` is no defence, so it takes neither `claims` nor `compared`"
            ));
        }
        if !self.claims.is_empty() && !self.has_channels() {
            return Err(format!(
                "no channel runs in `{name}`, so nothing could test its `claims`; \
                 `compared = true` compares its costs"
            ));
        }
        for (at, claim) in self.claims.iter().enumerate() {
            if self.claims[..at].contains(claim) {
                return Err(format!("`{name}` claims `{claim}` twice"));
            }
        }
        Ok(())
    }
}
