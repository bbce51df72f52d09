//! The default settings must catch each broken kernel in `protected-reset`, in the right channel.

#[path = "../common/mod.rs"]
mod common;
mod faults;

use common::{list, run_plan, sources_with};
use faults::{FAULTS, Fault};
use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, Choices, Plan, TargetFile};

const TARGET: &str = include_str!("../../targets/ref-sabre.toml");

/// A job's seed does not depend on the rest of its run, so one channel gives the default run's samples.
fn measure(fault: &Fault, change: impl Fn(&mut Plan)) -> ChannelResult {
    let choices = Choices {
        channels: list(fault.channel),
        scenarios: list("protected-reset"),
        ..Choices::default()
    };
    let mut plan = Plan::new(TargetFile::parse("test", TARGET).unwrap(), &choices).unwrap();
    change(&mut plan);
    let sources = sources_with(
        &format!("kernels/sabre/{}", fault.file),
        fault.from,
        fault.to,
    );
    let folder = tempfile::tempdir().unwrap();
    let result = run_plan(folder.path(), &plan, &sources)
        .unwrap()
        .channels
        .remove(0);
    let pairs = result.pairs.iter().map(|pair| {
        let estimate = &pair.result.estimate;
        format!("{} {} {:.3}", pair.name, estimate.verdict, estimate.mi_bits)
    });
    println!("{}: {}", fault.name, Vec::from_iter(pairs).join(", "));
    result
}

fn missed(change: impl Fn(&mut Plan)) -> Vec<&'static str> {
    let is_missed = |fault: &&Fault| measure(fault, &change).estimate.verdict != Verdict::Leak;
    FAULTS
        .iter()
        .filter(is_missed)
        .map(|fault| fault.name)
        .collect()
}

#[test]
fn every_broken_kernel_leaks_in_its_channel() {
    assert!(FAULTS.len() >= 15);
    assert_eq!(missed(|_| {}), [""; 0]);
}

#[test]
#[ignore = "it takes minutes"]
fn the_papers_pairs_without_twins_miss_some() {
    let missed = missed(|plan| {
        plan.settings.twins = false;
        plan.settings.further_pairs.clear();
    });
    println!(
        "They miss {} of {}: {missed:#?}",
        missed.len(),
        FAULTS.len()
    );
    assert!(!missed.is_empty() && missed.len() < FAULTS.len());
}
