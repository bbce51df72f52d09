//! No command acts on figures that the samples do not give.

use std::fs;

use serde_json::{Value, json};
use tpbench_datasets::{Shard, Timing};

use crate::lab::{Lab, control, mock, plan};

const BUDGET: &str = "[[channel]]\nname = 'bhb'\nmax_bits = 0.01\n";
const NO_WORSE: &str = "channel = [{ name = 'bhb', max_increase_bits = 0.1 }]\n\
                        overhead = [{ benchmark = 'ipc', max_regression = 0.05 }]\n";

/// With a run called `run`, in which `bhb` leaks 3 bits.
fn leaking(policy: &str) -> Lab {
    let lab = Lab::new(&format!("require_timing = ['model']\n{policy}"));
    let open = mock(Timing::Model, |job, symbol, _| {
        control(job, symbol).unwrap_or(symbol)
    });
    for name in ["run", "earlier"] {
        lab.run(name, &plan("bhb", "raw", "ipc"), &open);
    }
    lab
}

fn bounds(results: &mut Value, [lower, upper]: [f64; 2]) {
    let estimate = &mut results["channels"][0]["estimate"];
    (estimate["mi_lower_bits"], estimate["mi_upper_bits"]) = (json!(lower), json!(upper));
}

const EDITS: [fn(&mut Value); 5] = [
    |results| bounds(results, [0.0, 0.001]),
    |results| bounds(results, [-2.0, -1.0]),
    |results| {
        let mut twin = results["channels"][0].clone();
        twin["estimate"]["verdict"] = json!("closed");
        results["channels"].as_array_mut().unwrap().insert(0, twin);
    },
    |results| results["channels"][0]["estimate"]["samples"] = json!(0),
    |results| results["overheads"][0]["median"] = json!(9e9),
];

#[test]
fn the_gate_judges_the_samples_and_the_others_refuse_an_edit() {
    let lab = leaking(BUDGET);
    lab.edit("run", "kept", |_| {});
    for edit in EDITS {
        lab.edit("kept", "run", edit);
        lab.gate("run", 1, "it leaks 3.0000 bits");
        lab.gate("run", 1, "do not follow from its samples");
        for words in [
            "report run --out site",
            "merge run --out merged",
            "policy run",
        ] {
            lab.expect(words, 2, "do not follow from its samples");
        }
        assert!(!lab.path("site").exists() && !lab.path("merged").exists());
    }
}

#[test]
fn a_run_with_no_samples_is_refused() {
    let lab = leaking(&BUDGET.replace("0.01", "4"));
    lab.gate("run", 0, "PASSED");
    fs::remove_dir_all(lab.path("run/samples")).unwrap();
    lab.gate("run", 2, "is missing or has changed");
    lab.expect("report run --out site", 2, "is missing or has changed");
}

#[test]
fn a_baseline_needs_no_samples_but_figures_that_agree() {
    let lab = leaking(NO_WORSE);
    lab.edit("earlier", "baseline", |_| {});
    lab.gate("run --baseline baseline", 0, "2 passed");
    for edit in EDITS {
        lab.edit("earlier", "baseline", edit);
        lab.gate("run --baseline baseline", 2, "contradict each other");
    }
}

#[test]
fn a_run_is_not_its_own_baseline() {
    let lab = leaking(NO_WORSE);
    lab.edit("run", "copy", |results| {
        results["target"]["label"] = json!("other")
    });
    for name in ["run", "copy"] {
        lab.gate(&format!("run --baseline {name}"), 3, "not its own baseline");
    }
    lab.gate("run --baseline copy --baseline earlier", 0, "2 passed");
}

#[test]
fn a_controls_pairing_is_verified() {
    let lab = leaking(BUDGET);
    lab.edit("run", "run", |results| {
        results["channels"][0]["controls"][1]["pairing"]["overruns"] = json!(400);
    });
    lab.expect("verify run", 1, "controls[silent].passed: stored true");
}

#[test]
fn a_shard_is_no_baseline_of_its_whole_and_gives_no_policy() {
    let lab = leaking(NO_WORSE);
    let open = mock(Timing::Model, |job, symbol, _| {
        control(job, symbol).unwrap_or(symbol)
    });
    for index in [1, 2] {
        let mut plan = plan("bhb", "raw", "ipc");
        plan.settings.shard = Some(Shard { index, count: 2 });
        lab.run(&index.to_string(), &plan, &open);
    }
    lab.expect("merge 1 2 --out whole", 0, "");
    lab.gate("whole --baseline 1 --baseline 2", 3, "2 undecided");
    lab.expect("policy 1", 2, "merge its shards");
}

#[test]
fn the_stored_plan_cannot_hide_a_leak() {
    let lab = Lab::new("require_timing = ['model']\n[[channel]]\nname = '*'\nmax_bits = 0.01\n");
    let mock = mock(Timing::Model, |job, symbol, _| {
        control(job, symbol).unwrap_or(symbol * u64::from(job.scenario.name == "raw"))
    });
    lab.run("run", &plan("bhb", "raw,defended", ""), &mock);
    lab.edit("run", "run", |results| {
        results["plan"]["scenarios"][0]["silent"] = json!(true);
    });
    lab.gate("run", 1, "it leaks 3.0000 bits");
    lab.expect("verify run", 1, "plan.scenarios[0].silent");
}

#[test]
fn an_attempt_that_the_plan_does_not_allow_chooses_no_seed() {
    let lab = leaking(BUDGET);
    lab.edit("run", "run", |results| {
        results["channels"][0]["attempt"] = json!(1);
    });
    lab.expect("verify run", 1, "attempt: stored 1, recomputed 0");
}
