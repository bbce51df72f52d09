//! `tpbench explain` names a leak's cause, and no bystander.

mod common;

use common::host::tpbench_in;
use common::{Unwatched, coarse, sources, sources_with};
use serde_json::{Value, json};
use tpbench_datasets::{Cell, Explanation, PadFault, Plan, Sources, TargetFile};
use tpbench_runners::{explain, open_target};

const SABRE: &str = include_str!("../targets/ref-sabre.toml");
const RISCV: &str = include_str!("../targets/ref-riscv.toml");

/// By the channel's first pair, and for `l2` by its strongest too.
fn explained(target: &str, channel: &str, scenario: &str, sources: &Sources) -> Explanation {
    let file = TargetFile::parse("test", target).unwrap();
    let mut plan = Plan::new(file, &coarse(channel, scenario, 250)).unwrap();
    for pairs in plan.settings.further_pairs.values_mut() {
        pairs.retain(|name| channel == "l2" && name == "sets");
    }
    let backend = open_target(&plan, sources).unwrap();
    explain(&plan, &backend, &Cell::new(channel, scenario), &Unwatched).unwrap()
}

fn states(found: &Explanation) -> Vec<&str> {
    found.causes.iter().map(|cause| &*cause.state).collect()
}

#[test]
fn a_missing_mechanism_is_the_only_cause() {
    for (channel, scenario, state) in [
        ("interrupt", "protected-no-irq", "interrupt"),
        ("bhb", "protected-no-flush", "predictor.contents"),
        ("fpu", "protected-no-flush", "fpu"),
        ("llc", "protected-no-colour", "l2.contents"),
    ] {
        let found = explained(SABRE, channel, scenario, &sources());
        assert!(found.interferes && found.causes[0].software_can_close);
        assert_eq!(states(&found)[0], state);
        assert!(found.causes[0].share > 0.8, "{found:#?}");
        // The sender's own colours differ in each of these, and only the kernel's lines are shared.
        let mut large = found.causes.iter().filter(|cause| cause.share > 0.01);
        assert_eq!(
            large.any(|cause| cause.state == "l2.contents"),
            channel == "llc"
        );
    }
}

#[test]
fn a_shared_kernel_is_named_by_its_symbols() {
    let found = explained(SABRE, "kernel", "protected-no-clone", &sources());
    assert_eq!(states(&found), ["l2.contents"]);
    let cause = &found.causes[0];
    assert!(
        cause
            .differs
            .contains("the kernel that both domains use (`"),
        "{cause:#?}"
    );
    assert!(cause.remedy.starts_with("Give each domain its own copy"));
}

#[test]
fn the_residue_in_l2_is_the_tlbs_and_rests_on_an_assumption() {
    let found = explained(SABRE, "l2", "protected", &sources());
    let cause = &found.causes[0];
    assert_eq!(cause.state, "main_tlb.replacement");
    assert_eq!(cause.rests_on_assumed, ["main_tlb.policy"]);
    assert!(!cause.software_can_close);
    assert!(
        states(&found)
            .iter()
            .all(|state| state.ends_with(".replacement"))
    );
}

#[test]
fn a_pad_is_missing_too_short_or_inexact() {
    let times = |target: &str, scenario, sources: &Sources| {
        let mut found = explained(target, "flush-offline", scenario, sources);
        assert_eq!(states(&found)[0], "switch-time");
        found.causes.remove(0).switch.unwrap()
    };
    let missing = times(SABRE, "protected-no-pad", &sources());
    assert_eq!(missing.pad, PadFault::Missing);
    assert!(missing.by_symbol.is_sorted_by_key(|one| one.most_cycles));
    for pad_ns in [1000, missing.needed_pad_ns * 3 / 4] {
        let target = SABRE.replace("pad_ns = 62500", &format!("pad_ns = {pad_ns}"));
        assert_eq!(
            times(&target, "protected-reset", &sources()).pad,
            PadFault::TooShort
        );
    }
    let polling = sources_with(
        "kernels/sabre/defences/pad.c",
        "if (settings.cycle_counter_counts)",
        "if (0)",
    );
    let inexact = times(SABRE, "protected-reset", &polling);
    assert_eq!(inexact.pad, PadFault::Inexact);
    assert!(
        inexact
            .needed_pad_cycles
            .abs_diff(missing.needed_pad_cycles)
            < 1000
    );
    assert_eq!(
        times(RISCV, "protected-no-pad", &sources()).pad,
        PadFault::Missing
    );
}

#[test]
fn the_command_gives_the_contracts_json_and_exits_with_0() {
    let folder = tempfile::tempdir().unwrap();
    let said = |words: &str| {
        tpbench_in(folder.path(), &format!("explain {words}"))
            .output()
            .unwrap()
    };
    for (scenario, causes) in [
        ("raw", json!("predictor.contents")),
        ("protected", Value::Null),
    ] {
        let output = said(&format!(
            "--target ref-riscv --channel bhb --scenario {scenario} --json"
        ));
        assert!(output.status.success(), "{output:?}");
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(found["interferes"], scenario == "raw");
        assert_eq!(found["causes"][0]["state"], causes);
    }
    for (words, cause) in [
        ("--channel l1d", "one channel in one scenario"),
        (
            "--channel l1d --scenario raw --ablate",
            "no use for --ablate",
        ),
        ("--target ref-riscv --channel tlb --scenario raw", "no TLB"),
    ] {
        let output = said(words);
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}
