//! What a verdict rests on, beside its own samples: the pairing and the controls.

use std::collections::BTreeMap;
use std::fmt;

use mi_estimator::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The evidence that a sender's slot came just before each sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pairing {
    /// Probe slots that followed exactly one completed sender slot, both on the intended cores.
    pub paired: u64,
    /// Probe slots that did not, or whose records were lost. They give no sample.
    pub unpaired: u64,
    /// Paired slots with so long a gap that something else may have run between them.
    pub late: u64,
    /// Turns whose work outlasted the slice.
    pub overruns: u64,
    /// Record lines that were missing or garbled.
    pub lost_lines: u64,
    /// Those of them that may have held facts. Where this is absent, any of them may have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_reports: Option<u64>,
    /// Paired slots during which another program probably had the sender's or the probe's core.
    #[serde(default)]
    pub disturbed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ControlKind {
    /// The probe's own domain causes the effect, and a leak must show.
    Planted,
    /// The sender ignores its input, and no leak may show.
    Silent,
    /// The probe's domain times a known delay, and a leak must show.
    Timer,
    /// The channel is measured afresh, and its bound must be within the resolution or the budget.
    Repeat,
    /// The channel is measured with no defence, and must leak more than the budget.
    Baseline,
}

/// The outcome of one control job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    pub kind: ControlKind,
    /// Where it ran: the result's own scenario, or the channel's baseline.
    pub scenario: String,
    pub passed: bool,
    pub verdict: Verdict,
    pub samples: u64,
    pub mi_bits: f64,
    pub mi_lower_bits: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mi_upper_bits: Option<f64>,
    /// Absent where it was not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Pairing>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, u64>,
    /// As that of a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    /// Why it did not run to its end, if it did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub samples_file: String,
    pub samples_sha256: String,
}

impl Pairing {
    /// How much of the job's budget is spent.
    pub fn drawn(&self) -> u64 {
        self.paired.saturating_add(self.unpaired)
    }

    /// Of all the slots drawn.
    pub fn share(&self, count: u64) -> f64 {
        count as f64 / self.drawn().max(1) as f64
    }
}

impl Control {
    /// Whether its upper bound is known, and at most this.
    pub fn is_within(&self, bits: f64) -> bool {
        self.mi_upper_bits.is_some_and(|upper| upper <= bits)
    }

    /// Whether it shows no leak, and bounds any within this resolution.
    pub fn closes(&self, resolution_bits: f64) -> bool {
        self.verdict != Verdict::Leak && self.is_within(resolution_bits)
    }
}

impl fmt::Display for ControlKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Planted => "planted",
            Self::Silent => "silent",
            Self::Timer => "timer",
            Self::Repeat => "repeat",
            Self::Baseline => "baseline",
        })
    }
}
