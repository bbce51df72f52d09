//! The default settings must catch each broken kernel in `protected-reset`, in the right channel, and
//! name its cause.

#[path = "../common/mod.rs"]
mod common;
mod faults;

use std::time::Instant;

use common::{Unwatched, list, run_plan, sources_with};
use faults::{FAULTS, Fault};
use mi_estimator::Verdict;
use tpbench_datasets::{Cell, ChannelResult, Choices, Plan, Sources, TargetFile};
use tpbench_runners::{SearchRequest, explain, open_target, search};

const SCENARIO: &str = "protected-reset";

fn target() -> TargetFile {
    TargetFile::parse("test", include_str!("../../targets/ref-sabre.toml")).unwrap()
}

fn choices(channels: &str) -> Choices {
    Choices {
        channels: list(channels),
        scenarios: list(SCENARIO),
        ..Choices::default()
    }
}

fn sources(fault: &Fault) -> Sources {
    let path = format!("kernels/sabre/{}", fault.file);
    sources_with(&path, fault.from, fault.to)
}

/// A job's seed does not depend on the rest of its run, so one channel gives the default run's samples.
fn measure(fault: &Fault, change: impl Fn(&mut Plan)) -> ChannelResult {
    let mut plan = Plan::new(target(), &choices(fault.channel)).unwrap();
    change(&mut plan);
    let folder = tempfile::tempdir().unwrap();
    let mut results = run_plan(folder.path(), &plan, &sources(fault)).unwrap();
    results.channels.remove(0)
}

fn names(faults: impl Fn(&&'static Fault) -> bool + Sync + Send) -> Vec<&'static str> {
    let found = Vec::from_iter(FAULTS.iter().filter(faults).map(|fault| fault.name));
    println!("{} of {}: {found:#?}", found.len(), FAULTS.len());
    found
}

fn leaks_by_its_cause(faults: impl Iterator<Item = &'static Fault>) {
    assert!(FAULTS.len() >= 15);
    for fault in faults {
        let result = measure(fault, |_| {});
        assert_eq!(result.estimate.verdict, Verdict::Leak, "{}", fault.name);
        assert_eq!(result.cause.as_deref(), Some(fault.cause), "{}", fault.name);
    }
}

#[test]
fn half_of_the_broken_kernels_leak_in_their_channels() {
    leaks_by_its_cause(FAULTS.iter().step_by(2));
}

#[test]
fn so_does_the_other_half() {
    leaks_by_its_cause(FAULTS.iter().skip(1).step_by(2));
}

#[test]
#[ignore = "it takes minutes"]
fn the_papers_pairs_without_twins_miss_some() {
    let missed = names(|fault| {
        let result = measure(fault, |plan| {
            plan.settings.twins = false;
            plan.settings.further_pairs.clear();
        });
        result.estimate.verdict != Verdict::Leak
    });
    assert!(!missed.is_empty() && missed.len() < FAULTS.len());
}

#[test]
#[ignore = "it takes minutes"]
fn explain_names_each_cause_first() {
    let wrong = names(|fault| {
        let (began, cell) = (Instant::now(), Cell::new(fault.channel, SCENARIO));
        let plan = Plan::new(target(), &choices(fault.channel)).unwrap();
        let backend = open_target(&plan, &sources(fault)).unwrap();
        let found = explain(&plan, &backend, &cell, &Unwatched).unwrap();
        println!("{} ({:.0?})", fault.name, began.elapsed());
        for cause in &found.causes {
            let pad = cause.switch.as_ref().map(|times| times.pad);
            let (state, share) = (&cause.state, cause.share);
            println!("  {state} {share:.2} {pad:?}: {}", cause.differs);
        }
        found
            .causes
            .first()
            .is_none_or(|one| one.state != fault.cause)
    });
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "it takes minutes"]
fn search_finds_most() {
    let missed = names(|fault| {
        let folder = tempfile::tempdir().unwrap();
        let found = search(&SearchRequest {
            file: &target(),
            choices: &choices(""),
            sources: &sources(fault),
            time: None,
            tries: Some(1000),
            out: folder.path(),
            progress: &|_| {},
        });
        let found = found.unwrap();
        let causes = found
            .findings
            .iter()
            .map(|one| one.causes.first().map(|one| &one.state));
        let causes = Vec::from_iter(causes);
        println!(
            "{}: {causes:?}, {:?} unconfirmed, {:.0} s",
            fault.name, found.unconfirmed, found.seconds
        );
        causes.is_empty()
    });
    assert!(15 * missed.len() <= 2 * FAULTS.len());
}
