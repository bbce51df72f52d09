//! `tpbench run`: starts or resumes a run, and prints what it found.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use tpbench_datasets::{RESULTS, Results, RunDir};
use tpbench_reports::terminal::run_table;
use tpbench_runners::{Backend, Choices, Plan, Scope, TargetFile, open_target, reopen, run};

use crate::failure::Failure;
use crate::plan_flags::PlanFlags;
use crate::progress::{self, Progress};
use crate::sources::sources;
use crate::{checked, output, policy};

/// Where runs go without `--out`.
const RUNS: &str = "runs";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanFlags,
    /// The run directory, new or empty [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the run in --out, or with the latest one under runs/
    #[arg(long)]
    resume: bool,
    /// A baseline of the gate, so that a benchmark takes more rounds only until it is decided
    #[arg(long, value_name = "RUN", requires = "policy")]
    baseline: Vec<PathBuf>,
    /// Print results.json in place of the table
    #[arg(long)]
    json: bool,
}

struct Started {
    plan: Plan,
    backend: Box<dyn Backend>,
    directory: RunDir,
    results: Results,
}

pub fn main(args: Args) -> Result<(), Failure> {
    let outcome = measure(&args);
    progress::show("");
    let (directory, results) = outcome?;
    print(&results, &directory, args.json)
}

pub fn print(results: &Results, directory: &RunDir, json: bool) -> Result<(), Failure> {
    if json {
        return output::print_json(results);
    }
    let table = run_table(results, output::colour());
    output::print(&format!(
        "{table}\nReport: {}\n",
        directory.report_path().display()
    ))
}

fn measure(args: &Args) -> Result<(RunDir, Results), Failure> {
    let baselines = args.baseline.iter().map(|path| checked::baseline(path));
    let baselines = baselines.collect::<Result<Vec<_>, _>>()?;
    let policy = args
        .plan
        .policy
        .as_deref()
        .filter(|_| !baselines.is_empty());
    let policy = policy.map(policy::read).transpose()?;
    progress::show("Building the probes and surveying the target");
    let Started {
        plan,
        backend,
        directory,
        mut results,
    } = if args.resume {
        resume(args)?
    } else {
        begin(args)?
    };
    progress::show(&format!(
        "Storing in {}. After Ctrl-C, --resume goes on.\n",
        directory.path().display()
    ));
    let mut progress = Progress::new(&results);
    progress.gate = policy.map(|policy| (policy, baselines));
    let second_ends = Instant::now() + rest_of_this_second();
    run(&plan, &*backend, &directory, &mut results, &progress)?;
    // On a model only the second in which it began tells a run from the next, which may be gated by it.
    thread::sleep(second_ends.saturating_duration_since(Instant::now()));
    Ok((directory, results))
}

fn rest_of_this_second() -> Duration {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    Duration::from_secs(now.as_secs() + 1) - now
}

fn begin(args: &Args) -> Result<Started, Failure> {
    let (sources, choices) = (sources(), args.plan.choices(Choices::default()));
    let plan = args
        .plan
        .plan(&TargetFile::find(&choices.target, &sources)?, &choices)?
        .settle(&sources)?;
    if let Some(why) = plan.fallback() {
        progress::show("");
        output::warn(why);
    }
    let backend = open_target(&plan, &sources)?;
    let mut results = plan.begin(backend.target());
    results.target.label = args.plan.label.clone().unwrap_or_default();
    let fresh = || fresh_path(&results.started, &plan.file.name);
    let path = args.out.clone().unwrap_or_else(fresh);
    let directory = RunDir::create(path, &results)?;
    Ok(Started {
        plan,
        backend,
        directory,
        results,
    })
}

/// Named by its time first, so that the latest sorts last.
fn fresh_path(started: &str, target: &str) -> PathBuf {
    let name = format!("{}-{target}", started.replace(':', ""));
    let mut path = Path::new(RUNS).join(&name);
    for repeat in 2.. {
        if !path.exists() {
            break;
        }
        path.set_file_name(format!("{name}-{repeat}"));
    }
    path
}

fn latest_run() -> Result<PathBuf, Failure> {
    let paths = fs::read_dir(RUNS)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    // By the file's age, so that a damaged run is named and not passed over.
    let changed = |path: &Path| path.join(RESULTS).metadata()?.modified();
    let runs = paths.filter_map(|path| Some((changed(&path).ok()?, path)));
    runs.max().map(|(_, path)| path).ok_or_else(|| {
        Failure::usage(
            format!("there is no run under {RUNS}/ to resume"),
            "name its directory with --out",
        )
    })
}

fn resume(args: &Args) -> Result<Started, Failure> {
    let (directory, mut results) = RunDir::open(args.out.clone().map_or_else(latest_run, Ok)?)?;
    if results.settings.image {
        return Err(Failure::usage(
            format!(
                "the run in {} was imported, and cannot be resumed",
                directory.path().display()
            ),
            "import a whole log into a new directory",
        ));
    }
    // The kernel may have moved. Its hash says whether it is still the same.
    if let Some(path) = args
        .plan
        .kernel
        .as_ref()
        .filter(|_| results.settings.kernel.is_some())
    {
        results.settings.kernel = Some(
            std::path::absolute(path)
                .unwrap_or(path.clone())
                .display()
                .to_string(),
        );
    }
    let plan = Plan::stored(results.settings.clone(), results.seed)?;
    let asked = args.plan.choices(plan.choices());
    let unnamed = Choices {
        channels: Vec::new(),
        scenarios: Vec::new(),
        benchmarks: Vec::new(),
        only: None,
        ..plan.choices()
    };
    let any_scenario = Choices {
        scenarios: Vec::new(),
        ..plan.choices()
    };
    let then = &plan.settings;
    let gives_same = |choices: &Choices, rows_too: bool| {
        // The run may have begun with --defences, which need not be repeated.
        let compared = (args.plan.policy.is_none())
            .then(|| Plan::scoped(plan.file.clone(), choices, Scope::Defences).ok());
        let flagged = args.plan.plan(&plan.file, choices).ok();
        flagged.into_iter().chain(compared.flatten()).any(|other| {
            let now = other.settings;
            now.cells == then.cells
                && (args.plan.policy.is_none() || now.budgets == then.budgets)
                && (!rows_too || now.overheads.rows == then.overheads.rows)
        })
    };
    // The flags may be those that began the run, or a part of them.
    let names_rows = !args.plan.benchmark.is_empty() || args.plan.only.is_some();
    let same_cells = !args.plan.selects()
        || gives_same(&args.plan.choices(unnamed), true)
        || gives_same(&asked, names_rows)
        || gives_same(&args.plan.choices(any_scenario), names_rows);
    let absolute = |path: &Option<PathBuf>| {
        path.as_ref()
            .map(|path| path.canonicalize().unwrap_or(path.clone()))
    };
    let stored = plan.choices();
    let differences = [
        ("--target", asked.target != stored.target),
        ("--on", asked.on != stored.on),
        ("--model or --noise", asked.model != stored.model),
        ("--samples", asked.samples != stored.samples),
        ("--all-samples", asked.all_samples != stored.all_samples),
        ("--alpha", asked.alpha != stored.alpha),
        (
            "--resolution",
            asked.resolution_bits != stored.resolution_bits,
        ),
        ("--seed", asked.seed != stored.seed),
        ("--shard", asked.shard != stored.shard),
        ("--runs", asked.runs != stored.runs),
        ("--full-size", asked.full_size != stored.full_size),
        (
            "--mastik",
            absolute(&asked.mastik) != absolute(&stored.mastik),
        ),
        (
            "--programs",
            absolute(&asked.programs) != absolute(&stored.programs),
        ),
        (
            "--channel, --scenario, --benchmark, --only, --policy, --defences or --ablate",
            !same_cells,
        ),
        (
            "--label",
            args.plan
                .label
                .as_ref()
                .is_some_and(|label| *label != results.target.label),
        ),
    ];
    if let Some((flag, _)) = differences.iter().find(|(_, differs)| *differs) {
        return Err(Failure::usage(
            format!(
                "{flag} differs from the run in {}",
                directory.path().display()
            ),
            "leave it out to go on as that run began, or start a new run without --resume",
        ));
    }
    if results.tool_version != VERSION {
        progress::show("");
        output::warn(&format!(
            "tpbench {} began this run, and {VERSION} goes on with it",
            results.tool_version
        ));
    }
    let mut backend = open_target(&plan, &sources())?;
    backend.resume(&results.target)?;
    for reason in reopen(&mut results, &directory) {
        progress::show("");
        output::warn(&reason);
    }
    Ok(Started {
        plan,
        backend,
        directory,
        results,
    })
}
