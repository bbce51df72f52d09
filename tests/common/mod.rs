//! Runs a plan in this process, on sources that a test may have changed.

// Each test program uses a part of this.
#![allow(dead_code)]

#[path = "../../src/sources.rs"]
mod embedded;
pub mod host;
mod skip;

use std::fs;
use std::path::Path;

use mi_estimator::Verdict;
use serde_json::Value;
use tpbench_datasets::{
    ChannelResult, Choices, Error, Overhead, Plan, Results, RunDir, Sources, TargetFile,
};
use tpbench_runners::{Observer, open_target, run};

pub use embedded::sources;

pub struct Unwatched;
impl Observer for Unwatched {}

/// Splits at commas or spaces.
pub fn list(names: &str) -> Vec<String> {
    let names = names.split([',', ' ']).filter(|name| !name.is_empty());
    names.map(str::to_owned).collect()
}

/// A coarse resolution closes with few samples. The tests' leaks are over five times as large.
pub fn coarse(channels: &str, scenarios: &str, samples: u64) -> Choices {
    Choices {
        channels: list(channels),
        scenarios: list(scenarios),
        samples: Some(samples),
        resolution_bits: Some(0.1),
        ..Choices::default()
    }
}

pub fn costs(benchmarks: &str, scenarios: &str) -> Choices {
    Choices {
        benchmarks: list(benchmarks),
        scenarios: list(scenarios),
        ..Choices::default()
    }
}

/// Fails if there is nothing to replace, since the test would then try the unchanged text.
#[track_caller]
pub fn changed(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from} to replace");
    text.replace(from, to)
}

/// The sources, with one piece of one file replaced.
#[track_caller]
pub fn sources_with(path: &str, from: &str, to: &str) -> Sources {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    sources().with(path, &changed(&text, from, to))
}

pub fn try_run(target: &str, choices: &Choices, sources: &Sources) -> Result<Results, Error> {
    run_in(
        tempfile::tempdir().unwrap().path(),
        target,
        choices,
        sources,
    )
}

pub fn run_in(
    folder: &Path,
    target: &str,
    choices: &Choices,
    sources: &Sources,
) -> Result<Results, Error> {
    let plan = Plan::new(TargetFile::parse("test", target)?, choices)?;
    run_plan(folder, &plan, sources)
}

/// For a test that puts its own code in the place of a channel's first pair.
pub fn run_first_pair(
    folder: &Path,
    target: &str,
    choices: &Choices,
    sources: &Sources,
) -> Results {
    let mut plan = Plan::new(TargetFile::parse("test", target).unwrap(), choices).unwrap();
    plan.settings.further_pairs.clear();
    run_plan(folder, &plan, sources).unwrap()
}

pub fn first_pair(target: &str, choices: &Choices, sources: &Sources) -> Results {
    run_first_pair(
        tempfile::tempdir().unwrap().path(),
        target,
        choices,
        sources,
    )
}

/// Changes a `results.json` as a careful forger would: a channel's only pair changes with it.
pub fn forge(results: &mut Value, change: impl FnOnce(&mut Value)) {
    change(results);
    for result in results["channels"].as_array_mut().into_iter().flatten() {
        if result["pairs"]
            .as_array()
            .is_some_and(|pairs| pairs.len() == 1)
        {
            let mut pair = result.as_object().unwrap().clone();
            pair.retain(|key, _| !["pairs", "pair", "trace", "cause"].contains(&&**key));
            pair.insert("name".to_owned(), result["pair"].clone());
            result["pairs"][0] = pair.into();
        }
    }
}

pub fn run_plan(folder: &Path, plan: &Plan, sources: &Sources) -> Result<Results, Error> {
    let backend = open_target(plan, sources)?;
    let mut results = plan.begin(&backend.target);
    let directory = RunDir::create(folder, &results).unwrap();
    run(plan, &backend, &directory, &mut results, &Unwatched)?;
    Ok(results)
}

pub fn measure(target: &str, choices: &Choices, sources: &Sources) -> Vec<ChannelResult> {
    let results = try_run(target, choices, sources).unwrap();
    assert_eq!(results.skipped, []);
    results.channels
}

#[track_caller]
pub fn row<'a>(results: &'a Results, name: &str) -> &'a Overhead {
    let mut overheads = results.overheads.iter();
    let found = overheads.find(|overhead| overhead.row().to_string() == name);
    found.unwrap_or_else(|| panic!("no {name} in {results:#?}"))
}

/// There are results, and each has this verdict with all its controls passing.
#[track_caller]
pub fn assert_verdicts(results: &[ChannelResult], verdict: Verdict) {
    assert!(!results.is_empty());
    for result in results {
        assert_eq!(result.estimate.verdict, verdict, "{result:#?}");
        assert!(
            result.controls.iter().all(|control| control.passed),
            "{result:#?}"
        );
    }
}

/// Returns the message of the warning with this code.
#[track_caller]
pub fn assert_inconclusive<'a>(result: &'a ChannelResult, code: &str) -> &'a str {
    assert_eq!(
        result.estimate.verdict,
        Verdict::Inconclusive,
        "{result:#?}"
    );
    let warning = result
        .estimate
        .warnings
        .iter()
        .find(|warning| warning.code == code);
    &warning
        .unwrap_or_else(|| panic!("no {code} in {result:#?}"))
        .message
}
