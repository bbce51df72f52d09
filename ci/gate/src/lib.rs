//! Judges a run's bounds against a [`Policy`]. Nothing passes for want of evidence.

mod baseline;
mod case;
mod counts;
mod day;
mod decision;
mod leakage;
mod let_through;
pub mod output;
mod policy;
mod regression;
mod slowdown;
mod starter;
mod waivers;

pub use day::Day;
pub use decision::{Check, Decision, Figure, Leak, Outcome};
pub use policy::{ANY, ChannelRule, OverheadRule, Policy, PolicyError, RequiredVerdict, Waiver};
pub use starter::first_policy;

use case::{Case, Findings};
use decision::Subject;
use tpbench_datasets::{ChannelResult, Results, Row, Timing};
use tpbench_reports::{assumed_reset, views::coverage};

/// The rows of a run in progress that more rounds might decide.
pub fn undecided_rows(policy: &Policy, run: &Results, baselines: &[Results]) -> Vec<Row> {
    regression::undecided_rows(&Case::new(policy, run, baselines, Day::today()))
}

/// `run` holds the figures that its samples give, and `edit` names a stored one that differed.
/// `baselines` are earlier runs of the same plan on the same hardware. Several show how much runs vary.
pub fn judge(
    policy: &Policy,
    run: &Results,
    edit: Option<&str>,
    baselines: &[Results],
    today: Day,
) -> Decision {
    let case = Case::new(policy, run, baselines, today);
    let mut findings = Findings::default();
    if baselines.iter().any(|baseline| baseline.is_copy_of(run)) {
        let warning = "the run is not its own baseline, so that --baseline was left out";
        findings.warnings.push(warning.to_owned());
    }
    if run.channels.iter().any(|one| one.stopped_by_plain_view) {
        findings.warnings.push(format!(
            "tpbench {} began this run, and stopped each job by the plain view alone; its samples are judged by today's method, which may need more",
            run.tool_version
        ));
    }
    let is_unwatched =
        |result: &ChannelResult| result.controls.iter().any(|own| own.pairing.is_none());
    if run.target.timing == Timing::Hardware && run.channels.iter().any(is_unwatched) {
        let warning = "this run did not record how its controls ran, and noticed only a neighbour that made turns late; measure it again";
        findings.warnings.push(warning.to_owned());
    }
    findings.warnings.extend(assumed_reset(run));
    findings.checks.extend(edit.map(|edit| {
        whole_run("samples").undecided(
            format!("its stored results do not follow from its samples: {edit}"),
            "`tpbench verify` names each difference; gate an unchanged copy, or measure again",
        )
    }));
    // Figures from a source that may not pass may not fail either.
    match refused_timing(policy, run) {
        Some(check) => findings.checks.push(check),
        None => {
            findings.checks.extend(unfinished(run));
            leakage::judge(&case, &mut findings);
            regression::judge(&case, &mut findings);
            waivers::warn(&case, &mut findings);
        }
    }
    let mut checks = findings.checks;
    if checks.iter().all(|check| check.outcome == Outcome::Waived) {
        checks.push(whole_run("waiver").undecided(
            "every result is waived, so nothing was shown",
            "add a rule for a result that has no waiver",
        ));
    }
    checks.sort_by_key(|check| check.outcome);
    Decision {
        outcome: match checks[0].outcome {
            Outcome::Waived => Outcome::Passed,
            worst => worst,
        },
        advisory: policy.advisory,
        target: run.target.name.clone(),
        label: run.target.label.clone(),
        timing: run.target.timing,
        let_through: let_through::leaks(&case, &checks),
        checks,
        warnings: findings.warnings,
        coverage: coverage(run.channels.iter().map(|result| &result.estimate)),
    }
}

fn whole_run(rule: &'static str) -> Subject<'static> {
    Subject {
        kind: "run",
        name: "the run".to_owned(),
        rule,
        key: [""; 3],
    }
}

fn refused_timing(policy: &Policy, run: &Results) -> Option<Check> {
    let (subject, timing) = (whole_run("require_timing"), run.target.timing);
    if timing == Timing::Untimed {
        return Some(subject.undecided(
            "it is untimed, and shows only that the plumbing works",
            "run on hardware or on the model",
        ));
    }
    (!policy.require_timing.contains(&timing)).then(|| {
        subject.undecided(
            format!("its timing is `{timing}`, which the policy does not allow"),
            format!("run on a source that it allows, or add \"{timing}\" to `require_timing`"),
        )
    })
}

fn unfinished(run: &Results) -> Option<Check> {
    let subject = whole_run("complete");
    match run.settings.shard {
        Some(shard) if shard.count > 1 => Some(subject.undecided(
            format!("it is only shard {shard}"),
            "join the shards with `tpbench merge`",
        )),
        _ if run.complete && run.unfinished() == 0 => None,
        _ => Some(subject.undecided(
            "it is unfinished",
            "finish it with `tpbench run --resume`, or merge its missing shards",
        )),
    }
}
