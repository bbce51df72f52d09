//! Refuses a flag of `--resume` that asks for another run than the stored one.

use std::path::{Path, PathBuf};

use tpbench_datasets::Results;
use tpbench_runners::{Choices, Plan, Scope};

use crate::failure::Failure;
use crate::plan_flags::PlanFlags;

/// All but `--target` and `--kernel`, whose files may have moved.
pub fn check(flags: &PlanFlags, plan: &Plan, results: &Results, run: &Path) -> Result<(), Failure> {
    let asked = flags.choices(plan.choices());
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
        let compared = (flags.policy.is_none())
            .then(|| Plan::scoped(plan.file.clone(), choices, Scope::Defences).ok());
        let flagged = flags.plan(&plan.file, choices).ok();
        flagged.into_iter().chain(compared.flatten()).any(|other| {
            let now = other.settings;
            now.cells == then.cells
                && (flags.policy.is_none() || now.budgets == then.budgets)
                && (!rows_too || now.overheads.rows == then.overheads.rows)
        })
    };
    // The flags may be those that began the run, or a part of them.
    let names_rows = !flags.benchmark.is_empty() || flags.only.is_some();
    let same_cells = !flags.selects()
        || gives_same(&flags.choices(unnamed), true)
        || gives_same(&asked, names_rows)
        || gives_same(&flags.choices(any_scenario), names_rows);
    let absolute = |path: &Option<PathBuf>| {
        path.as_ref()
            .map(|path| path.canonicalize().unwrap_or(path.clone()))
    };
    let stored = plan.choices();
    let differences = [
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
            flags
                .label
                .as_ref()
                .is_some_and(|label| *label != results.target.label),
        ),
    ];
    if let Some((flag, _)) = differences.iter().find(|(_, differs)| *differs) {
        return Err(Failure::usage(
            format!("{flag} differs from the run in {}", run.display()),
            "leave it out to go on as that run began, or start a new run without --resume",
        ));
    }
    Ok(())
}
