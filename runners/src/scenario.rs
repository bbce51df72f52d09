//! The `[[scenario]]` entries of a target file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// What a job needs to know of a scenario.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Written")]
pub struct Scenario {
    pub name: String,
    pub about: String,
    pub default: bool,
    pub silent: bool,
    pub alone: bool,
    pub placement: Placement,
    pub command_line: String,
    pub removes: Vec<String>,
    pub least_slice_us: Option<u64>,
    pub most_samples: Option<u64>,
    pub params: BTreeMap<String, u64>,
}

/// Where the sender runs, seen from the probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    #[default]
    SameCore,
    SeparateCores,
    SiblingThreads,
}

// Other crates build a `Scenario` by literal, so keys that only a plan reads stay here.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    pub name: String,
    #[serde(default)]
    about: String,
    /// Whether it runs when the user names no scenario.
    #[serde(default)]
    default: bool,
    /// Whether its sender ignores its input.
    #[serde(default)]
    silent: bool,
    /// Whether the probe's domain has the core to itself. Only benchmarks run in it.
    #[serde(default)]
    alone: bool,
    /// Whether only benchmarks run in it, though the domains share the core as usual.
    #[serde(default)]
    pub benchmarks_only: bool,
    /// The channels that this defence claims to close. Any claim puts it in the comparison.
    #[serde(default)]
    pub claims: Vec<String>,
    /// By claimed channel, why a leak is known to remain. A report says so beside that leak.
    #[serde(default)]
    remains: BTreeMap<String, String>,
    /// Whether it is in the comparison of defences even with no claim.
    #[serde(default)]
    compared: bool,
    #[serde(default)]
    placement: Placement,
    /// What `linux-vm` boots its kernel with.
    #[serde(default)]
    command_line: String,
    /// Channels whose very effect this defence removes, so that planting it here shows nothing.
    #[serde(default)]
    removes: Vec<String>,
    /// Lengthens shorter slices, where this defence makes the switch itself long.
    least_slice_us: Option<u64>,
    /// Lowers larger budgets, where this defence makes each sample dear.
    most_samples: Option<u64>,
    /// Handed to the port with each job.
    #[serde(default)]
    params: BTreeMap<String, u64>,
}

impl From<Written> for Scenario {
    fn from(written: Written) -> Self {
        Self {
            name: written.name,
            about: written.about,
            default: written.default,
            silent: written.silent,
            alone: written.alone,
            placement: written.placement,
            command_line: written.command_line,
            removes: written.removes,
            least_slice_us: written.least_slice_us,
            most_samples: written.most_samples,
            params: written.params,
        }
    }
}

impl Written {
    pub fn is_compared(&self) -> bool {
        self.compared || !self.claims.is_empty()
    }

    /// Refuses a claim that no run could test, and a column that would flatter a defence.
    pub fn check_claims(&self, file: &crate::TargetFile) -> Result<(), String> {
        let name = &self.name;
        if self.is_compared() && (self.silent || name == "raw") {
            return Err(format!(
                "`{name}` is no defence, so it takes neither `claims` nor `compared`"
            ));
        }
        if !self.claims.is_empty() && (self.alone || self.benchmarks_only) {
            return Err(format!(
                "no channel runs in `{name}`, so nothing could test its `claims`; \
                 `compared = true` compares its costs"
            ));
        }
        for (at, claim) in self.claims.iter().enumerate() {
            (file.channel(claim))
                .map_err(|error| format!("in the `claims` of `{name}`, {error}"))?;
            if self.claims[..at].contains(claim) {
                return Err(format!("`{name}` claims `{claim}` twice"));
            }
        }
        if let Some(channel) = self.remains.keys().find(|key| !self.claims.contains(key)) {
            return Err(format!(
                "`{name}` has `remains` for `{channel}`, which is not among its `claims`"
            ));
        }
        Ok(())
    }
}
