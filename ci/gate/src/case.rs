//! What the rules are judged on, and what they have found.

use tpbench_datasets::Results;

use crate::baseline::Baselines;
use crate::day::Day;
use crate::decision::{Check, Subject};
use crate::policy::Policy;

/// What every rule is judged on.
pub struct Case<'a> {
    pub policy: &'a Policy,
    pub run: &'a Results,
    pub baselines: Baselines<'a>,
    pub today: Day,
}

/// What the rules have found so far.
#[derive(Default)]
pub struct Findings {
    pub checks: Vec<Check>,
    pub warnings: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(policy: &'a Policy, run: &'a Results, baselines: &'a [Results], today: Day) -> Self {
        Self {
            policy,
            run,
            baselines: Baselines::of(run, baselines),
            today,
        }
    }

    /// Why the run has no result for something that it planned.
    pub fn absence(&self, subject: &Subject) -> Check {
        let mut skipped = self.run.skipped.iter();
        match skipped.find(|s| [&s.what, &s.variant, &s.scenario] == subject.key) {
            Some(skipped) => subject.undecided(
                format!("it was skipped: {}", skipped.reason),
                "run where the target can measure it, or waive it",
            ),
            None => subject.undecided(
                "it has not been measured yet",
                "finish the run with `tpbench run --resume`",
            ),
        }
    }
}

impl Subject<'_> {
    pub fn unmatched(&self) -> Check {
        self.undecided(
            "the run has no such result",
            "check the names, and measure it with `tpbench run --policy`",
        )
    }
}
