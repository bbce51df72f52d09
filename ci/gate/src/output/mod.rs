//! A decision as people and CI services read it, and a run's figures for trackers.

mod junit;
mod markdown;
mod metrics;
mod terminal;

pub use junit::junit;
pub use markdown::markdown;
pub use metrics::Metrics;
pub use terminal::summary;

use mi_estimator::Estimate;
use tpbench_datasets::Timing;

use crate::decision::{Check, Decision, Leak, Outcome, UNKNOWN_AMOUNT};

const OUTCOMES: [Outcome; 4] = [
    Outcome::Failed,
    Outcome::Undecided,
    Outcome::Waived,
    Outcome::Passed,
];

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Failed => "failed",
        Outcome::Undecided => "undecided",
        Outcome::Waived => "waived",
        Outcome::Passed => "passed",
    }
}

fn heading(outcome: Outcome) -> String {
    let (first, rest) = word(outcome).split_at(1);
    first.to_uppercase() + rest
}

fn with_outcome(decision: &Decision, outcome: Outcome) -> Vec<&Check> {
    let checks = decision.checks.iter();
    checks.filter(|check| check.outcome == outcome).collect()
}

/// Such as `1 failed, 11 passed`.
fn tally(decision: &Decision) -> String {
    let counts = OUTCOMES.into_iter().filter_map(|outcome| {
        let count = with_outcome(decision, outcome).len();
        (count > 0).then(|| format!("{count} {}", word(outcome)))
    });
    counts.collect::<Vec<_>>().join(", ")
}

fn timing_source(timing: Timing) -> String {
    match timing {
        Timing::Hardware => "hardware timing".to_owned(),
        Timing::Untimed => "untimed".to_owned(),
        simulated => format!("{simulated} timing, not hardware"),
    }
}

/// What the outcome's word alone would leave a reader to guess.
fn caveat(decision: &Decision) -> Option<&'static str> {
    match (decision.advisory, decision.outcome) {
        (true, _) => Some("Advisory: the exit code is 0 whatever is found."),
        (false, Outcome::Undecided) => Some("An undecided gate has not passed."),
        _ => None,
    }
}

/// What follows a check's finding, each with its label.
fn notes(check: &Check) -> impl Iterator<Item = (&'static str, &String)> {
    // A waived check's remedy would advise waiving it.
    let remedy = check.remedy.iter().filter(|_| check.waiver.is_none());
    let waiver = check.waiver.iter().map(|text| ("waiver", text));
    waiver.chain(remedy.map(|text| ("help", text)))
}

const LET_THROUGH: &str = "Leaks let through";
const CLOSED: &str = "Closed channels";

/// What follows a leak's subject.
fn leak_text(leak: &Leak) -> String {
    let view = match &*leak.view {
        Estimate::PLAIN_VIEW => String::new(),
        _ => format!(" (seen in {})", leak.view_description),
    };
    let size = leak.mi_bits.map_or(UNKNOWN_AMOUNT.to_owned(), |bits| {
        format!("{bits:.4} bits{view}")
    });
    format!("{size}; {}", leak.reason)
}
