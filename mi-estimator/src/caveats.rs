//! What a reader should know about any verdict.

use crate::order::Order;
use crate::verdict::{Doubt, Evidence};
use crate::{Estimate, Lag, Verdict, Warning};

/// Inputs whose counts differ by less than this factor widen the bounds too little to mention.
const NOTABLE_IMBALANCE: f64 = 1.5;

/// The gravest comes first.
pub(crate) fn list(estimate: &Estimate, evidence: &Evidence, may_be_blind: bool) -> Vec<Warning> {
    let warnings = [
        may_be_blind.then(constant),
        estimate.lag.map(lagged),
        arrangement(estimate, evidence),
        evidence.period.map(|period| cyclic(period, evidence.doubt)),
        (evidence.imbalance > NOTABLE_IMBALANCE).then(|| unequal(evidence.imbalance)),
        high_capacity(estimate),
        seen_once(estimate),
    ];
    warnings.into_iter().flatten().collect()
}

fn lagged(lag: Lag) -> Warning {
    let distance = lag.samples.unsigned_abs();
    let noun = if distance == 1 { "sample" } else { "samples" };
    let side = if lag.samples > 0 { "later" } else { "earlier" };
    let message = format!(
        "each input leaks {:.4} bits into the output {distance} {noun} {side}; unless the effect \
         comes late, the log pairs inputs with the wrong outputs",
        lag.mi_bits
    );
    Warning::new("lagged-leak", message)
}

fn arrangement(estimate: &Estimate, evidence: &Evidence) -> Option<Warning> {
    const REMEDY: &str = "draw the input afresh for every sample";
    let (code, message) = match evidence.order {
        Order::Unknown | Order::Independent | Order::Dependent => return None,
        Order::Runs(runs) => (
            "input-runs",
            format!(
                "the inputs come in {runs} runs, which were shuffled whole; for a sharper test, {REMEDY}"
            ),
        ),
        Order::Sorted => (
            "grouped-inputs",
            "the samples are sorted by input and output, so they were read as a histogram and \
             drift would pass for a leak; supply them in the order of measurement"
                .to_owned(),
        ),
        Order::Groups(groups) => {
            let finding = match (estimate.verdict, evidence.doubt) {
                (Verdict::Leak, _) => "they differ by clearly more than the drift within them",
                (_, Some(Doubt::Drift)) => {
                    "they differ, but not by clearly more than the drift within them"
                }
                _ => "drift could imitate or cancel a leak",
            };
            let inputs = estimate.inputs;
            let message =
                format!("the {inputs} inputs come in {groups} groups, and {finding}; {REMEDY}");
            ("grouped-inputs", message)
        }
    };
    Some(Warning::new(code, message))
}

fn cyclic(period: usize, doubt: Option<Doubt>) -> Warning {
    let message = match doubt {
        Some(Doubt::ColumnsDrift) => format!(
            "the inputs repeat every {period} samples, and their outputs drift against each other, as \
             if each class was measured at another time; measure them together, in random order"
        ),
        _ => format!(
            "the inputs repeat every {period} samples, so noise with that rhythm would pass for a \
             leak, unless they were measured in random order and only stored in this one"
        ),
    };
    Warning::new("cyclic-inputs", message)
}

fn constant() -> Warning {
    let message = "every output is the same, and nothing shows that the timer can see; supply its own \
                   counts, unrounded";
    Warning::new("constant-outputs", message)
}

fn unequal(ratio: f64) -> Warning {
    let message = format!(
        "one input has {ratio:.1} times the samples of another; the figures are for uniform \
         inputs, and the rarest input sets the width of the bounds; draw the inputs evenly"
    );
    Warning::new("unequal-inputs", message)
}

fn seen_once(estimate: &Estimate) -> Option<Warning> {
    // Below the resolution's share of samples, even a total leak there would hardly matter.
    let hidden_bits = estimate.seen_once_share * libm::log2(estimate.inputs as f64);
    let is_assumed = estimate.verdict == Verdict::Closed && estimate.outputs == 1;
    (is_assumed && hidden_bits > estimate.resolution_bits).then(|| {
        let message = format!(
            "{:.1}% of the samples have an output seen only once, and `closed` assumes that they \
             leak no more than the rest; more samples shrink that share",
            100.0 * estimate.seen_once_share
        );
        Warning::new("outputs-seen-once", message)
    })
}

fn high_capacity(estimate: &Estimate) -> Option<Warning> {
    let high = estimate.capacity_bits > estimate.resolution_bits;
    (estimate.verdict == Verdict::Closed && high).then(|| {
        let message = format!(
            "`closed` speaks of uniform inputs, and a sender who favours some of them may pass \
             {:.3} bits; measure those inputs alone",
            estimate.capacity_bits
        );
        Warning::new("high-capacity", message)
    })
}
