//! On hardware a leak passes a budget only beside the undefended channel.

use tpbench_datasets::ControlKind::Repeat;
use tpbench_datasets::{Job, Results, Role, Timing};

use crate::lab::{Lab, control, mock, plan};
use crate::mock::Output;

const BUDGET: &str = "[[channel]]\nname = 'bhb'\nmax_bits = 0.5\n";

/// About 0.1 bits.
fn faint(symbol: u64, random: u64) -> u64 {
    if random.is_multiple_of(8) {
        symbol
    } else {
        random / 8 % 8
    }
}

fn residue(job: &Job, symbol: u64, random: u64) -> u64 {
    control(job, symbol).unwrap_or(match &*job.scenario.name {
        "raw" => symbol,
        _ => faint(symbol, random),
    })
}

fn for_policy(policy: &str, scenario: &str, output: Output) -> (Lab, Results) {
    let lab = Lab::new(policy);
    let plan = lab.for_policy(plan("bhb", scenario, ""));
    let results = lab.run("run", &plan, &mock(Timing::Hardware, output));
    lab.expect("verify run", 0, "agrees");
    (lab, results)
}

fn controls(results: &Results) -> String {
    let controls = results.channels[0].controls.iter();
    let names: Vec<_> = controls.map(|own| own.kind.to_string()).collect();
    names.join(" ")
}

#[test]
fn a_defence_that_leaves_a_residue_passes_in_turns_with_its_baseline() {
    let (lab, results) = for_policy(BUDGET, "defended", residue);
    let turns = ["repeat baseline"; 4].join(" ");
    assert_eq!(controls(&results), format!("planted silent {turns}"));
    lab.gate("run", 0, "Leaks let through\n- bhb in defended: 0.0");

    let apart = plan("bhb", "raw,defended", "");
    lab.run("apart", &apart, &mock(Timing::Hardware, residue));
    let policy = format!("{BUDGET}scenario = 'defended'");
    std::fs::write(lab.path("policy.toml"), policy).unwrap();
    lab.gate("apart", 3, "did not measure `raw` in turns with it");
}

#[test]
fn a_small_reading_passes_neither_with_no_defence_nor_with_an_idle_one() {
    let always_faint: Output =
        |job, symbol, random| control(job, symbol).unwrap_or(faint(symbol, random));
    let (lab, _) = for_policy(BUDGET, "raw", always_faint);
    lab.gate("run", 3, "no undefended scenario");
    let (lab, results) = for_policy(BUDGET, "defended", always_faint);
    assert_eq!(controls(&results), "planted silent repeat baseline");
    lab.gate("run", 3, "help: waive it");
}

#[test]
fn one_small_reading_among_large_ones_does_not_pass() {
    let (lab, results) = for_policy(BUDGET, "defended", |job, symbol, random| match job.role {
        Role::Control(Repeat) => symbol,
        _ => residue(job, symbol, random),
    });
    assert_eq!(controls(&results), "planted silent repeat");
    lab.gate("run", 3, "a second measurement");
}

#[test]
fn with_no_baseline_a_good_kernel_is_sampled_until_it_closes() {
    let quiet: Output = |job, symbol, random| control(job, symbol).unwrap_or(random % 4);
    for policy in [BUDGET, "[[channel]]\nname = 'bhb'\nverdict = 'closed'"] {
        let (lab, results) = for_policy(policy, "raw", quiet);
        assert!(results.channels[0].estimate.samples > 2000);
        lab.gate("run", 0, "Gate PASSED");
    }
}

#[test]
fn a_silent_scenario_passes_nothing_under_any_name() {
    let (lab, _) = for_policy(BUDGET, "hush", residue);
    lab.gate("run", 3, "nothing is sent");
    lab.expect("policy run", 2, "no channel in which anything was sent");
    let policy = format!("{BUDGET}scenario = 'silent'");
    std::fs::write(lab.path("policy.toml"), policy).unwrap();
    lab.expect("run --policy policy.toml", 2, "nothing is sent in `silent`");
}

#[test]
fn a_closed_reading_that_leaks_a_little_again_still_gets_its_turns() {
    let (lab, results) = for_policy(BUDGET, "defended", |job, symbol, random| match job.role {
        Role::Measurement => 0,
        _ => residue(job, symbol, random),
    });
    assert!(controls(&results).ends_with("repeat baseline"));
    lab.gate("run", 0, "Gate PASSED");
}
