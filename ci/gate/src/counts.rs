//! The rule for an overhead that is a count or a spread. It may be zero, so it is held to a bound
//! and not to a ratio.

use tpbench_datasets::{Overhead, median};

use crate::decision::{Check, Subject};

pub(crate) fn compare(
    subject: &Subject,
    max_regression: f64,
    count: &Overhead,
    earlier: &[&Overhead],
) -> Check {
    let each =
        |of: fn(&Overhead) -> f64| median(&earlier.iter().map(|&e| of(e)).collect::<Vec<_>>());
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
    if within {
        subject.passed(found)
    } else if let Some((doubt, remedy)) = doubt(count, earlier) {
        subject.undecided(format!("{found}, but {doubt}"), remedy)
    } else if beyond {
        subject.failed(
            found,
            "mend the regression, or make this run the new baseline",
        )
    } else {
        subject.undecided(
            format!("{found}, but their intervals do not tell them apart"),
            "measure both on an idle machine, with more --runs",
        )
    }
}

/// Why a greater spread shows no regression: one interruption is enough to multiply it.
fn doubt(spread: &Overhead, earlier: &[&Overhead]) -> Option<(&'static str, &'static str)> {
    let all = || earlier.iter().copied().chain([spread]);
    let warns_of = |code: &str| all().flat_map(|one| &one.warnings).any(|w| w.code == code);
    if !spread.is_spread() {
        None
    } else if warns_of("few-runs") {
        let doubt = "too few runs show how runs vary";
        Some((doubt, "measure both with --runs 10 or more"))
    } else if all().any(|overhead| overhead.yardstick_ticks.contains(&0)) {
        let doubt = "other programs took the core";
        Some((
            doubt,
            "run it and its baseline on a machine that does nothing else",
        ))
    } else if !spread.yardstick_ticks.is_empty() && warns_of("noisy") {
        let doubt = "a host's noise moves such a figure as far";
        Some((
            doubt,
            "use an idle machine, or leave jitter out of the rule",
        ))
    } else {
        None
    }
}
