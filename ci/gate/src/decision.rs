//! What the gate found. This is what `gate --json` prints.

use schemars::JsonSchema;
use serde::Serialize;
use tpbench_datasets::Timing;

/// In the order of how much a reader needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Undecided,
    /// It failed or was undecided, and a waiver covers it.
    Waived,
    Passed,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Decision {
    /// Never `waived`.
    pub outcome: Outcome,
    /// Whether the exit code is 0 whatever the outcome.
    pub advisory: bool,
    pub target: String,
    pub label: String,
    pub timing: Timing,
    /// Failed ones first, then undecided, waived and passed.
    pub checks: Vec<Check>,
    /// Every leak in the run that does not keep the gate from passing.
    pub let_through: Vec<Leak>,
    pub warnings: Vec<String>,
    /// What the bounds of the run's closed results cover, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<String>,
}

pub(crate) const UNKNOWN_AMOUNT: &str = "an unknown amount, as its twins differ";

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Leak {
    /// Such as `l1d in raw`.
    pub subject: String,
    /// Null where only twins show the leak, so that its size is unknown.
    pub mi_bits: Option<f64>,
    /// The name of the strongest view, which `mi_bits` is of.
    pub view: String,
    /// That view in plain words.
    pub view_description: String,
    /// Why it was let through.
    pub reason: String,
}

/// One rule, applied to one result.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Check {
    pub outcome: Outcome,
    /// `run`, `channel` or `overhead`.
    pub kind: &'static str,
    /// Such as `l1d in protected`.
    pub subject: String,
    /// The policy's key, such as `max_bits`.
    pub rule: &'static str,
    /// What was found, as a sentence.
    pub finding: String,
    /// What to do, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figure: Option<Figure>,
    /// Roughly how many more samples, or runs of an overhead, would decide it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_samples: Option<u64>,
    /// The reason and the last day of the waiver that covers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
}

/// A value with its interval, and the limit that it was held to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Figure {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
    pub limit: f64,
    /// `bits`, `bits/s`, or `fraction` for a slowdown.
    pub unit: &'static str,
}

impl Decision {
    pub fn exit_code(&self) -> u8 {
        match self.outcome {
            Outcome::Failed if !self.advisory => 1,
            Outcome::Undecided if !self.advisory => 3,
            _ => 0,
        }
    }
}

/// What a check is about.
pub(crate) struct Subject<'a> {
    pub kind: &'static str,
    pub name: String,
    pub rule: &'static str,
    /// A channel or a benchmark, the benchmark's variant, and a scenario. Waivers go by these.
    pub key: [&'a str; 3],
}

impl Subject<'_> {
    fn check(&self, outcome: Outcome, finding: String, remedy: Option<String>) -> Check {
        Check {
            outcome,
            kind: self.kind,
            subject: self.name.clone(),
            rule: self.rule,
            finding,
            remedy,
            figure: None,
            more_samples: None,
            waiver: None,
        }
    }

    pub fn passed(&self, finding: impl Into<String>) -> Check {
        self.check(Outcome::Passed, finding.into(), None)
    }

    pub fn failed(&self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        self.check(Outcome::Failed, finding.into(), Some(remedy.into()))
    }

    pub fn undecided(&self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        self.check(Outcome::Undecided, finding.into(), Some(remedy.into()))
    }
}
