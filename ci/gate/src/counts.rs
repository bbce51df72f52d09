//! The rule for an overhead that is a count. It may be zero, so it is held to a bound and not to a
//! ratio, and the core's speed has no bearing on it.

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
    let found = format!(
        "it is {} {unit}, and the baseline's is {before} {unit}",
        count.median
    );
    if within {
        subject.passed(found)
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
