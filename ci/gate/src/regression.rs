//! The rule for overheads: no slower than the baseline.

use tpbench_datasets::{Overhead, Results, Row, Timing, distinct};

use crate::case::{Case, Findings};
use crate::counts;
use crate::decision::{Check, Figure, Outcome, Subject};
use crate::policy::OverheadRule;
use crate::slowdown::{Doubt, slowdown, variation};

fn subject(row: &Row) -> Subject<'_> {
    Subject {
        kind: "overhead",
        name: row.to_string(),
        rule: "max_regression",
        key: [&row.benchmark, &row.variant, &row.scenario],
    }
}

fn find<'a>(run: &'a Results, row: &Row) -> Option<&'a Overhead> {
    run.overheads.iter().find(|overhead| overhead.row() == *row)
}

/// Those that were timed, and then those that were only planned.
fn rows(run: &Results) -> Vec<Row> {
    let timed = run.overheads.iter().map(Overhead::row);
    distinct(timed.chain(run.settings.overheads.rows.clone()))
}

/// Only a row that has a figure can gain from more runs, and a waived one has no need to.
pub(crate) fn undecided_rows(case: &Case) -> Vec<Row> {
    let mut findings = Findings::default();
    judge(case, &mut findings);
    let is_undecided = |row: &Row| {
        let mut checks = findings.checks.iter();
        checks.any(|check| {
            check.outcome == Outcome::Undecided
                && check.more_samples.is_some()
                && check.subject == row.to_string()
        })
    };
    rows(case.run).into_iter().filter(is_undecided).collect()
}

pub(crate) fn judge(case: &Case, findings: &mut Findings) {
    let rows = rows(case.run);
    let ruled: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row, case.policy.overhead_rule(row)?)))
        .collect();
    for &(row, rule) in &ruled {
        let subject = subject(row);
        let check = match find(case.run, row) {
            None => case.absence(&subject),
            Some(overhead) => match case.baselines.each(&subject, |run| {
                find(run, row).filter(|other| {
                    (&other.unit, &other.suite) == (&overhead.unit, &overhead.suite)
                })
            }) {
                Ok(earlier) => {
                    if earlier
                        .iter()
                        .any(|other| other.program_sha256 != overhead.program_sha256)
                    {
                        findings.warnings.push(format!(
                            "{row}: the program's files differ from the baseline's"
                        ));
                    }
                    compare(case, &subject, rule, overhead, &earlier, ruled.len())
                }
                Err(check) => *check,
            },
        };
        findings.checks.push(case.waived(&subject, check));
    }
    for rule in &case.policy.overheads {
        if !rows.iter().any(|row| rule.covers(row)) {
            let row = Row {
                benchmark: rule.benchmark.clone(),
                variant: rule.variant.clone(),
                scenario: rule.scenario.clone(),
            };
            let check = subject(&row).unmatched();
            findings.checks.push(case.waived(&subject(&row), check));
        }
    }
}

fn percent(fraction: f64) -> String {
    format!("{:+.1}%", 100.0 * fraction)
}

fn compare(
    case: &Case,
    subject: &Subject,
    rule: &OverheadRule,
    overhead: &Overhead,
    earlier: &[&Overhead],
    rows: usize,
) -> Check {
    if overhead.is_count() || overhead.is_spread() {
        return counts::compare(subject, rule.max_regression, overhead, earlier);
    }
    let is_exact = case.run.target.timing != Timing::Hardware
        && overhead.warnings.is_empty()
        && overhead.runs == 1;
    let looks = case.run.settings.overheads.looks();
    let ([median, lower, upper], doubt) = slowdown(overhead, earlier, is_exact, rows, looks);
    // What the baselines differ by among themselves fails nothing, up to a point. Nor does it pass anything.
    let limit = rule.max_regression + variation(earlier).min(rule.max_noise);
    let [middle, from, to] = [median, lower, upper].map(percent);
    let found = format!("{middle} [{from}, {to}] against the baseline");
    let allowed = percent(rule.max_regression);

    let mut check = if doubt == Some(Doubt::FewRuns) {
        return subject.undecided(
            "it or its baseline has too few runs to show how runs vary",
            "measure both with --runs 10 or more",
        );
    } else if !(lower.is_finite() && upper.is_finite()) {
        return subject.undecided(
            "its cost or the baseline's is not above zero",
            "leave it out of the rule",
        );
    } else if lower > limit {
        subject.failed(
            format!("it costs {found}, beyond {}", percent(limit)),
            "mend the regression, or make this run the new baseline",
        )
    } else if doubt == Some(Doubt::DisturbedBaseline) {
        subject.undecided(
            format!("{found}: other programs took the baseline's core, so it may be slow itself"),
            "measure the baseline on a machine that does nothing else",
        )
    } else if median <= rule.max_regression && upper <= rule.max_regression + rule.max_noise {
        subject.passed(format!("{found} is within {allowed}"))
    } else {
        let excess = (upper - lower) / rule.max_noise.max(0.01);
        let runs = (overhead.runs as f64 * (excess * excess).max(2.0)).min(1000.0) as u64;
        let more_runs = format!("use an idle machine, or measure both with about --runs {runs}");
        let (finding, remedy) = match doubt {
            Some(Doubt::Disturbed) => (
                format!("{found}: other programs took the core, or the workload slept"),
                "run it on a machine that does nothing else",
            ),
            Some(Doubt::OtherSpeed) => (
                format!(
                    "{found}: the core ran at another speed than in the baseline, as when a neighbour shares it"
                ),
                "run again when the machine is as quiet, or add baselines from such a time",
            ),
            _ if median > rule.max_regression => (
                format!("{found} seems beyond {allowed}, and its interval does not settle that"),
                &*more_runs,
            ),
            _ => (
                format!("{found} is too noisy to hold to {}", percent(limit)),
                &*more_runs,
            ),
        };
        Check {
            more_samples: Some(runs.saturating_sub(overhead.runs)),
            ..subject.undecided(finding, remedy)
        }
    };
    check.figure = Some(Figure {
        value: median,
        lower,
        upper,
        limit: match check.outcome {
            Outcome::Failed => limit,
            _ => rule.max_regression,
        },
        unit: "fraction",
    });
    check
}
