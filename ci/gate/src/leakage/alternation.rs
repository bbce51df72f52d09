//! On hardware a leak's size varies a hundredfold from job to job, so one small reading proves
//! nothing. It counts only if the undefended channel, in turns with it, stayed beyond the limit.

use tpbench_datasets::{ChannelResult, ControlKind};

use crate::case::Case;
use crate::decision::{Check, Subject};

const WAIVE: &str = "waive it with a reason and an expiry date";

/// Why a result that is not `closed` cannot pass by its bound alone, if it cannot. The undefended
/// channel must leak more than `budget_bits` each time.
pub(super) fn objection(
    case: &Case,
    subject: &Subject,
    result: &ChannelResult,
    budget_bits: f64,
    found: &str,
) -> Option<Check> {
    let baselines: Vec<_> = (result.controls.iter())
        .filter(|control| control.kind == ControlKind::Baseline)
        .collect();
    let short = (baselines.iter()).find(|own| !own.passed || own.mi_lower_bits <= budget_bits);
    let (why, remedy) = match (case.run.plan.undefended(&result.cell()), short) {
        (None, _) => (
            "it has no undefended scenario to be set against".to_owned(),
            WAIVE.to_owned(),
        ),
        (Some(scenario), _) if baselines.is_empty() => (
            format!("the run did not measure `{scenario}` in turns with it"),
            format!("measure with `tpbench run --policy`, or {WAIVE}"),
        ),
        (Some(scenario), Some(short)) => (
            format!(
                "`{scenario}`, in turns with it, was not soundly beyond that (at least {:.4} bits)",
                short.mi_lower_bits
            ),
            WAIVE.to_owned(),
        ),
        (Some(_), None) => return None,
    };
    let finding = format!(
        "{found}, but on hardware a small reading proves nothing, since it is not closed and {why}"
    );
    Some(subject.undecided(finding, remedy))
}
