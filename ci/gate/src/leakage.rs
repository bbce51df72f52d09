//! The rules for channels: `closed`, a budget, or no worse than the baseline.

mod alternation;
mod bound;

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{Cell, ChannelResult, Results, Timing};

use crate::decision::{Check, Outcome, Subject};
use crate::policy::{ANY, ChannelRule, fits};
use crate::{Case, Findings};
pub(crate) use bound::{doubt, view_words};
use bound::{figure, hold_to, planted_bits, require_closed};

/// One baseline shows nothing of how runs vary, and two show little.
const ENOUGH_BASELINES: usize = 3;

/// How far a baseline's upper bound may lie above twice its estimate.
const WIDEST_BASELINE_BITS: f64 = 0.1;

const VERDICT: &str = "verdict";

type Kind = (&'static str, fn(&ChannelRule) -> Option<f64>);
const KINDS: [Kind; 3] = [
    ("max_bits", |rule| rule.max_bits),
    ("max_bits_per_second", |rule| rule.max_bits_per_second),
    ("max_increase_bits", |rule| rule.max_increase_bits),
];

fn subject(channel: &str, scenario: &str, rule: &'static str) -> Subject {
    Subject {
        kind: "channel",
        name: format!("{channel} in {scenario}"),
        rule,
    }
}

/// The cells that can satisfy a rule: our own probe's, where the sender sent something.
pub(crate) fn judged_cells(run: &Results) -> Vec<Cell> {
    let mut cells = run.settings.cells.clone();
    cells.retain(|cell| {
        !run.settings.is_mastik(&cell.scenario) && !run.plan.is_silent(&cell.scenario)
    });
    cells
}

pub(crate) fn judge(case: &Case, findings: &mut Findings) {
    let cells = judged_cells(case.run);
    hear_mastik(case, findings);
    for cell in &cells {
        let limits = KINDS.map(|(rule, kind)| Some((rule, Some(case.policy.limit(cell, kind)?))));
        let verdict = case.policy.requires_closed(cell).then_some((VERDICT, None));
        for (rule, limit) in verdict.into_iter().chain(limits.into_iter().flatten()) {
            let subject = subject(&cell.channel, &cell.scenario, rule);
            let warnings = &mut findings.warnings;
            let check = match (case.run.channel(cell), limit) {
                (Some(result), Some(limit)) => {
                    judge_result(case, &subject, result, limit, warnings)
                }
                (Some(result), None) => require_closed(&subject, result, warnings),
                (None, _) => case.absence(&subject, &cell.channel, "", &cell.scenario),
            };
            findings
                .checks
                .push(case.waived(check, &cell.channel, None, &cell.scenario));
        }
    }
    for rule in &case.policy.channels {
        let required = case
            .policy
            .require_channels
            .iter()
            .filter(|_| rule.name == ANY);
        let own = KINDS
            .iter()
            .find(|(_, kind)| kind(rule).is_some())
            .map_or(VERDICT, |(key, _)| key);
        for (name, key) in required
            .map(|name| (name, "require_channels"))
            .chain([(&rule.name, own)])
        {
            if !cells
                .iter()
                .any(|cell| rule.covers(cell) && fits(name, &cell.channel))
            {
                let subject = subject(name, &rule.scenario, key);
                let is_silent = |cell: &Cell| {
                    rule.covers(cell)
                        && fits(name, &cell.channel)
                        && case.run.plan.is_silent(&cell.scenario)
                };
                let check = match case.run.settings.cells.iter().any(is_silent) {
                    true => subject.undecided(
                        "the run has it only in a scenario in which nothing is sent",
                        "measure it in a scenario that is not silent",
                    ),
                    false => subject.unmatched(),
                };
                findings
                    .checks
                    .push(case.waived(check, name, None, &rule.scenario));
            }
        }
    }
}

/// Mastik's probes cannot pass a rule. But a leak that they find in `raw` is real, and can fail one.
fn hear_mastik(case: &Case, findings: &mut Findings) {
    let results = case.run.channels.iter();
    for result in results.filter(|result| case.run.settings.is_mastik(&result.scenario)) {
        let raw = Cell {
            scenario: "raw".to_owned(),
            ..result.cell()
        };
        // A baseline's limit comes from our probe, so only the budgets apply.
        let subject = |rule| subject(&raw.channel, "raw, by Mastik's probe", rule);
        let by_budget = KINDS[..2].iter().filter_map(|&(rule, kind)| {
            let rate = (rule == "max_bits_per_second").then_some(result.samples_per_second);
            let figure = figure(result, case.policy.limit(&raw, kind)?, rate);
            Some(hold_to(&subject(rule), result, figure, "the budget"))
        });
        let by_verdict = (case.policy.requires_closed(&raw))
            .then(|| require_closed(&subject(VERDICT), result, &mut Vec::new()));
        for check in by_budget.chain(by_verdict) {
            if check.outcome == Outcome::Failed {
                let check = case.waived(check, &raw.channel, None, &raw.scenario);
                findings.checks.push(check);
            }
        }
    }
}

fn judge_result(
    case: &Case,
    subject: &Subject,
    result: &ChannelResult,
    limit: f64,
    warnings: &mut Vec<String>,
) -> Check {
    if subject.rule == "max_increase_bits" {
        return match case.baselines.each(subject, |run| {
            run.channel(&result.cell())
                .filter(|result| is_settled(result))
        }) {
            Ok(earlier) => {
                let leaks = earlier
                    .iter()
                    .any(|result| result.estimate.verdict == Verdict::Leak);
                if leaks
                    && earlier.len() < ENOUGH_BASELINES
                    && case.run.target.timing == Timing::Hardware
                {
                    warnings.push(format!("{}: a leak's size varies from run to run, so give {ENOUGH_BASELINES} or more baselines", subject.name));
                }
                if leaks
                    && earlier
                        .iter()
                        .any(|result| result.estimate.verdict == Verdict::Closed)
                {
                    warnings.push(format!("{}: it is closed in one baseline and leaks in another, which sets the limit", subject.name));
                }
                let most_bits = ceiling_bits(&earlier) + limit;
                let figure = figure(result, most_bits, None);
                let check = hold_to(subject, result, figure, "the baseline's limit");
                earned(case, subject, result, most_bits, check)
            }
            Err(check) => *check,
        };
    }
    let per_second = subject.rule == "max_bits_per_second";
    let figure_of = |result: &ChannelResult| {
        figure(
            result,
            limit,
            per_second.then_some(result.samples_per_second),
        )
    };
    let own = figure_of(result);
    let undefended = match undefended(case, result) {
        Some(other) => Some(figure_of(other).upper),
        None => planted_bits(result).map(|bits| {
            if per_second {
                bits * result.samples_per_second
            } else {
                bits
            }
        }),
    };
    if undefended.is_some_and(|most| most <= limit) {
        warnings.push(format!("{}: the undefended channel also meets `{} = {limit}`, so passing shows no defence; lower it", subject.name, subject.rule));
    }
    let check = hold_to(subject, result, own, "the budget");
    earned(case, subject, result, f64::INFINITY, check)
}

/// Withdraws a pass on hardware that rests on one small reading. The undefended channel must be
/// beyond the tightest limit, which is a budget or else `most_bits`.
fn earned(
    case: &Case,
    subject: &Subject,
    result: &ChannelResult,
    most_bits: f64,
    check: Check,
) -> Check {
    if check.outcome != Outcome::Passed
        || case.run.target.timing != Timing::Hardware
        || result.estimate.verdict == Verdict::Closed
    {
        return check;
    }
    let limit = |kind| case.policy.limit(&result.cell(), kind);
    let by_rate = limit(KINDS[1].1).map(|most| most / result.samples_per_second);
    let budgets = limit(KINDS[0].1).into_iter().chain(by_rate);
    let bits = budgets.fold(most_bits, f64::min);
    match alternation::objection(case, subject, result, bits, &check.finding) {
        Some(objection) => Check {
            figure: check.figure,
            ..objection
        },
        None => check,
    }
}

/// An open interval would let anything through.
fn is_settled(result: &ChannelResult) -> bool {
    let estimate = &result.estimate;
    let is_narrow = estimate.mi_upper_bits <= 2.0 * estimate.mi_bits + WIDEST_BASELINE_BITS;
    estimate.verdict != Verdict::Inconclusive && is_narrow && doubt(result).is_none()
}

/// The highest bound of the baselines, and more as they differ.
fn ceiling_bits(baselines: &[&ChannelResult]) -> f64 {
    let highest = |of: fn(&Estimate) -> f64| {
        baselines
            .iter()
            .map(|result| of(&result.estimate))
            .fold(f64::MIN, f64::max)
    };
    // A channel that is closed again is no worse, however many samples each run took.
    let bound = highest(|estimate| match estimate.verdict {
        Verdict::Closed => estimate.resolution_bits,
        _ => estimate.mi_upper_bits,
    });
    let range = highest(|estimate| estimate.mi_bits) + highest(|estimate| -estimate.mi_bits);
    // Uncapped, one bad baseline would double the limit.
    bound + range.min(bound / 4.0)
}

fn undefended<'a>(case: &Case<'a>, result: &ChannelResult) -> Option<&'a ChannelResult> {
    case.run.channel(&Cell {
        channel: result.channel.clone(),
        scenario: case.run.plan.baseline(&result.channel).to_owned(),
    })
}
