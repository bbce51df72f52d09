//! Why a channel leaks, as `tpbench explain` and `tpbench search` print it.

use mi_estimator::{Estimate, Verdict};
use serde::{Deserialize, Serialize};

use crate::Timing;

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub channel: String,
    pub scenario: String,
    pub timing: Timing,
    pub verdict: Verdict,
    /// Whether the sender was shown to reach the probe.
    pub interferes: bool,
    /// The strongest first. Empty unless the target is deterministic.
    pub causes: Vec<Cause>,
    pub pairs: Vec<PairExplanation>,
    pub notes: Vec<String>,
}

/// A part of the machine's state that the probe follows when it is copied from one twin to the other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cause {
    pub state: String,
    /// Those that follow it. The rest is of the first of them.
    pub pairs: Vec<String>,
    /// How much of the difference between the twins' outputs it makes by itself, from 0 to 1.
    pub share: f64,
    pub differs: String,
    pub remedy: String,
    pub software_can_close: bool,
    /// Keys of the model's data file.
    pub rests_on_assumed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub switch: Option<SwitchTimes>,
}

/// The switches to the probe, in cycles from the timer's interrupt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SwitchTimes {
    pub pad: PadFault,
    /// What the target file gives as `pad_ns`, or 0.
    pub declared_pad_cycles: u64,
    /// The longest that one took without its wait.
    pub needed_pad_cycles: u64,
    pub needed_pad_ns: u64,
    pub by_symbol: Vec<SymbolTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PadFault {
    Missing,
    TooShort,
    Inexact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolTimes {
    pub symbol: u64,
    pub least_cycles: u64,
    pub most_cycles: u64,
    /// The longest without the wait.
    pub work_cycles: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PairExplanation {
    pub name: String,
    pub estimate: Estimate,
    /// Of a vector, those outputs that leak by themselves. The strongest is first.
    pub outputs: Vec<LeakingOutput>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeakingOutput {
    /// Its place in the vector: for the built-in pairs, a group of sets.
    pub output: usize,
    pub mi_bits: f64,
}
