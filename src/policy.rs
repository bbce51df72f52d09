//! `tpbench policy`, and the plan that a policy asks for.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use tpbench_datasets::{GEOMETRIC_MEAN, Row, RowLimit, Settings};
use tpbench_gate::{ANY, Day, Policy, first_policy};
use tpbench_runners::{BENCHMARKS, Benchmark, Channel, Choices, Only, Plan, Scope, TargetFile};

use crate::failure::Failure;
use crate::{checked, output};

const HELP: &str = "docs/gate.md describes policies, and `tpbench policy RUN` writes a first one";

#[derive(clap::Args)]
pub struct Args {
    /// A run of the kernel as it is today
    run: PathBuf,
    /// A new file for the policy [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<(), Failure> {
    let results = checked::baseline(&args.run)?;
    let text = first_policy(&results, Day::today()).map_err(|why| {
        Failure::usage(
            why,
            "start from a whole, timed run that has channels or overheads",
        )
    })?;
    let Some(path) = args.out else {
        return output::print(&text);
    };
    let file = OpenOptions::new().write(true).create_new(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| {
            Failure::usage(
                format!("cannot write {}: {error}", path.display()),
                "name a new file in a folder that exists",
            )
        })
}

/// Refuses a channel that is neither built in nor declared by the target file.
pub fn check_channels(policy: &Policy, file: Option<&TargetFile>) -> Result<(), Failure> {
    let channels = (policy.channels.iter().map(|rule| &rule.name))
        .chain(policy.waivers.iter().flat_map(|waiver| &waiver.channel));
    for name in channels
        .chain(&policy.require_channels)
        .filter(|name| *name != ANY)
    {
        file.map_or_else(|| Channel::named(name), |file| file.channel(name))?;
    }
    Ok(())
}

/// Also refuses a benchmark that no run could have.
pub fn read(path: &Path) -> Result<Policy, Failure> {
    let policy = Policy::read(path).map_err(|error| Failure::usage(error, HELP))?;
    let waived = policy.waivers.iter();
    let benchmarks = policy.overheads.iter().map(|rule| &rule.benchmark);
    for name in benchmarks
        .chain(waived.flat_map(|waiver| &waiver.benchmark))
        .filter(|name| *name != ANY)
    {
        Benchmark::named(name)?;
    }
    Ok(policy)
}

fn named(pattern: &str) -> Vec<String> {
    (pattern != ANY)
        .then(|| pattern.to_owned())
        .into_iter()
        .collect()
}

fn mean_of(row: &Row) -> Row {
    Row {
        variant: GEOMETRIC_MEAN.to_owned(),
        ..row.clone()
    }
}

/// `*` is the target's default channels, and any others that the policy requires.
fn channels(file: &TargetFile, policy: &Policy, pattern: &str) -> Vec<String> {
    if pattern != ANY {
        return vec![pattern.to_owned()];
    }
    let is_required = |channel: &Channel| {
        policy
            .require_channels
            .iter()
            .any(|name| name == channel.name)
    };
    let wanted =
        (file.all_channels()).filter(|channel| file.is_default(channel) || is_required(channel));
    wanted.map(|channel| channel.name.to_owned()).collect()
}

/// What the policy's rules name, with each channel's budget.
pub fn plan(file: &TargetFile, choices: &Choices, policy: &Policy) -> Result<Plan, Failure> {
    check_channels(policy, Some(file))?;
    let part = |choices: &Choices, scope| {
        Plan::scoped(file.clone(), choices, scope).map(|plan| plan.settings)
    };
    let (mut cells, mut rows, mut latest) = (Vec::new(), Vec::new(), None::<Settings>);
    for rule in policy
        .channels
        .iter()
        .filter(|_| choices.only != Some(Only::Overheads))
    {
        if file.scenario(&rule.scenario).is_ok_and(|own| own.silent) {
            return Err(Failure::usage(
                format!(
                    "nothing is sent in `{}`, so it can satisfy no rule",
                    rule.scenario
                ),
                "give the rule another scenario",
            ));
        }
        let choices = Choices {
            channels: channels(file, policy, &rule.name),
            scenarios: named(&rule.scenario),
            only: Some(Only::Channels),
            runs: None,
            full_size: false,
            programs: None,
            ..choices.clone()
        };
        let settings = part(&choices, Scope::Defaults)?;
        let new: Vec<_> = settings
            .cells
            .iter()
            .filter(|cell| !cells.contains(*cell))
            .cloned()
            .collect();
        cells.extend(new);
        latest = Some(settings);
    }
    for rule in policy
        .overheads
        .iter()
        .filter(|_| choices.only != Some(Only::Channels))
    {
        let has_programs = [ANY, "splash"].contains(&&*rule.benchmark);
        let choices = Choices {
            benchmarks: named(&rule.benchmark),
            scenarios: named(&rule.scenario),
            only: Some(Only::Overheads),
            programs: choices.programs.clone().filter(|_| has_programs),
            ..choices.clone()
        };
        let covers =
            |row: &Row| rule.covers(row) || row.benchmark == "splash" && rule.covers(&mean_of(row));
        // A rule reaches beyond the default entries only if they have nothing for it.
        let mut settings = match part(&choices, Scope::Defaults) {
            Ok(settings) if settings.overheads.rows.iter().any(covers) => settings,
            _ => part(&choices, Scope::Usual)?,
        };
        let wanted = settings.overheads.rows.iter().filter(|row| covers(row));
        let wanted: Vec<_> = wanted.cloned().collect();
        if wanted.is_empty() {
            return Err(Failure::usage(
                format!(
                    "{} has no variant `{}` of {}",
                    file.name, rule.variant, rule.benchmark
                ),
                "`tpbench run --only overheads` shows the rows that it has",
            ));
        }
        let new: Vec<_> = wanted
            .into_iter()
            .filter(|row| !rows.contains(row))
            .collect();
        rows.extend(new);
        let earlier = latest.take().and_then(|earlier| earlier.overheads.programs);
        settings.overheads.programs = settings.overheads.programs.or(earlier);
        latest = Some(settings);
    }
    let mut settings = latest.ok_or_else(|| {
        Failure::usage(
            "the policy has no rule for that half of a run",
            "leave out --only",
        )
    })?;
    rows.sort_by_key(|row| {
        BENCHMARKS
            .iter()
            .position(|benchmark| benchmark.name == row.benchmark)
    });
    settings.budgets = cells
        .iter()
        .filter_map(|cell| policy.budget(cell))
        .collect();
    (settings.cells, settings.overheads.rows) = (cells, rows);
    let mut plan = Plan::stored(settings, choices.seed)?;
    if plan.may_add_rounds() {
        let limit = |row: &Row| {
            let rule = (policy.overhead_rule(row)).or(policy.overhead_rule(&mean_of(row)))?;
            Some(RowLimit {
                row: row.clone(),
                max_regression: rule.max_regression,
            })
        };
        let overheads = &mut plan.settings.overheads;
        overheads.limits = overheads.rows.iter().filter_map(limit).collect();
    }
    Ok(plan)
}
