//! The rule for an overhead that is a count or a spread. It may be zero, so it is held to a bound
//! and not to a ratio.

use tpbench_datasets::Overhead;

use crate::decision::{Check, Subject};
use crate::slowdown::typical;

pub(crate) fn compare(
    subject: &Subject,
    max_regression: f64,
    count: &Overhead,
    earlier: &[&Overhead],
) -> Check {
    let each = |of: fn(&Overhead) -> f64| typical(earlier, of);
    let (before, room) = (each(|e| e.median), 1.0 + max_regression);
    // Lines are a guarantee, so there it is fewer that are worse.
    let (within, beyond) = match &*count.unit {
        "lines" => (
            count.median * room >= before,
            count.upper * room < each(|e| e.lower),
        ),
        _ => (
            count.median <= before * room,
            count.lower > each(|e| e.upper) * room,
        ),
    };
    let unit = &count.unit;
    let rounded = |figure: f64| match count.is_spread() {
        true => (figure * 1e3).round() / 1e3,
        false => figure,
    };
    let found = format!(
        "it is {} {unit}, and the baseline's is {} {unit}",
        rounded(count.median),
        rounded(before)
    );
    // A doubtful baseline may be so bad that anything is within it.
    let doubt =
        doubt(earlier).or_else(|| doubt(&[count]).filter(|&found| !within || found == FEW_RUNS));
    if let Some((doubt, remedy)) = doubt {
        subject.undecided(format!("{found}, but {doubt}"), remedy)
    } else if within {
        subject.passed(found)
    } else if beyond {
        subject.failed(
            found,
            "mend the regression, or make this run the new baseline",
        )
    } else {
        Check {
            more_samples: Some(count.runs),
            ..subject.undecided(
                format!("{found}, but their intervals do not tell them apart"),
                "measure both on an idle machine, with more --runs",
            )
        }
    }
}

/// What is doubtful, and its remedy.
type Doubt = (&'static str, &'static str);

const FEW_RUNS: Doubt = (
    "too few runs show how runs vary",
    "measure both with --runs 10 or more",
);

/// Why these figures may show nothing: one interruption is enough to multiply a spread.
fn doubt(figures: &[&Overhead]) -> Option<Doubt> {
    let warns_of = |one: &Overhead, code: &str| one.warnings.iter().any(|w| w.code == code);
    let any = |holds: &dyn Fn(&Overhead) -> bool| figures.iter().any(|one| holds(one));
    if any(&|one| warns_of(one, "few-runs")) {
        Some(FEW_RUNS)
    } else if any(&|one| one.is_spread() && one.yardstick_ticks.contains(&0)) {
        Some((
            "other programs took the core",
            "run it and its baseline on a machine that does nothing else",
        ))
    } else if any(&|one| !one.yardstick_ticks.is_empty() && warns_of(one, "noisy")) {
        Some((
            "a host's noise moves such a figure as far",
            "use an idle machine, or leave this benchmark out of the rule",
        ))
    } else {
        None
    }
}
