//! Whether a result's figures can all be true together, which needs no samples.

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, ControlKind, Twins, has_unknown_size};

use super::audit::Audit;
use crate::measure::faults::schedule_faults;

/// A bound that is cut off at the most that the symbols carry may differ in its last bits.
const ROUNDING_BITS: f64 = 1e-9;

fn is_interval([lower, value, upper]: [f64; 3], symbols: u32) -> bool {
    let ladder = [0.0, lower, value, upper, f64::from(symbols).log2()];
    ladder.is_sorted_by(|one, next| *one <= next + ROUNDING_BITS)
}

pub fn check(
    subject: &str,
    result: &ChannelResult,
    symbols: u32,
    least_twin_samples: u64,
    audit: &mut Audit,
) {
    let estimate = &result.estimate;
    let mut require = |holds: bool, figure: &str, message: &str| {
        if !holds {
            audit.differ(subject, figure, message);
        }
    };
    let disorder = "the figure does not lie between its bounds, or they are not possible";
    let bounds = [
        estimate.mi_lower_bits,
        estimate.mi_bits,
        estimate.mi_upper_bits,
    ];
    require(is_interval(bounds, symbols), "estimate", disorder);
    for control in &result.controls {
        let upper = control.mi_upper_bits.unwrap_or(control.mi_bits);
        let bounds = [control.mi_lower_bits, control.mi_bits, upper];
        let figure = format!("controls[{}]", control.kind);
        require(is_interval(bounds, symbols), &figure, disorder);
    }
    let twins = result.twins.as_ref();
    let leaks = estimate.p_value <= estimate.alpha;
    let by_chance =
        twins.is_some_and(|twins| twins.samples >= estimate.samples.max(least_twin_samples));
    let differ = twins.is_some_and(|twins| twins.different > 0);
    let follows = match estimate.verdict {
        Verdict::Inconclusive => true,
        _ if estimate.samples == 0 => false,
        Verdict::Leak => leaks || differ && has_unknown_size(estimate),
        Verdict::Closed => {
            let mut controls = result.controls.iter();
            (!leaks || by_chance)
                && twins.is_none_or(Twins::are_identical)
                && schedule_faults(&result.pairing).is_empty()
                && estimate.closing_bits.max(estimate.mi_bits) <= estimate.resolution_bits
                && controls.all(|control| control.passed || control.kind == ControlKind::Baseline)
        }
    };
    let message = "it does not follow from the figures, the pairing and the controls";
    require(follows, "estimate.verdict", message);
    let is_a_rate = result.samples_per_second > 0.0 || estimate.samples == 0;
    require(is_a_rate, "samples_per_second", "it is not above zero");

    let rate = estimate.mi_bits * result.samples_per_second;
    audit.compare(subject, "bits_per_second", &result.bits_per_second, &rate);
    let paired = &result.pairing.paired;
    audit.compare(subject, "pairing.paired", paired, &estimate.samples);
}
