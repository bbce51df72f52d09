//! What the paper's pairs, `explain` and `search` make of the broken kernels. It takes many minutes, and so
//! runs only by name.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod kernel;

use std::time::Instant;

use common::Unwatched;
use faults::{FAULTS, Fault};
use kernel::{SCENARIO, choices, measure, sources, target};
use mi_estimator::Verdict;
use tpbench_datasets::{Cell, Plan};
use tpbench_runners::{SearchRequest, explain, open_target, search};

fn names(faults: impl Fn(&&'static Fault) -> bool) -> Vec<&'static str> {
    let found = Vec::from_iter(FAULTS.iter().filter(faults).map(|fault| fault.name));
    println!("{} of {}: {found:#?}", found.len(), FAULTS.len());
    found
}

#[test]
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
