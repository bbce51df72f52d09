//! Runs a plan in this process, on sources that a test may have changed.

// Each test program uses a part of this.
#![allow(dead_code)]

#[path = "../../src/sources.rs"]
mod embedded;

use std::path::Path;

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, Results, RunDir};
use tpbench_runners::{Choices, Error, Observer, Plan, Sources, TargetFile, open_target, run};

pub use embedded::sources;

struct Unwatched;
impl Observer for Unwatched {}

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
    let backend = open_target(&plan, sources)?;
    let mut results = plan.begin(backend.target());
    let directory = RunDir::create(folder, &results).unwrap();
    run(&plan, &*backend, &directory, &mut results, &Unwatched)?;
    Ok(results)
}

pub fn measure(target: &str, choices: &Choices, sources: &Sources) -> Vec<ChannelResult> {
    let results = try_run(target, choices, sources).unwrap();
    assert_eq!(results.skipped, []);
    results.channels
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
