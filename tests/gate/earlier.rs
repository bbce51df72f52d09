//! Runs of a release that had no views, and runs of today that are dressed up as one.

use std::cell::Cell;
use std::path::Path;

use serde_json::{Value, json};
use tpbench_datasets::ControlKind::{Baseline, Repeat};
use tpbench_datasets::{Job, Role, RunDir, Shard, Timing};

use crate::lab::{Lab, control, mock, plan};

const CLOSED: &str =
    "require_timing = ['model', 'hardware']\n[[channel]]\nname = 'bhb'\nverdict = 'closed'\n";

fn each_result(results: &mut Value) -> &mut Vec<Value> {
    results["channels"].as_array_mut().unwrap()
}

fn strip_views(results: &mut Value) {
    for result in each_result(results) {
        let estimate = result["estimate"].as_object_mut().unwrap();
        let fields = "outputs view view_description bound_covers paired_mi_bits lag";
        estimate.retain(|key, _| !fields.split(' ').any(|field| field == key));
    }
}

fn backdate(results: &mut Value) {
    strip_views(results);
    (results["format"], results["tool_version"]) = (json!(1), json!("0.1.1"));
    results.as_object_mut().unwrap().remove("plan");
    (results["settings"].as_object_mut().unwrap()).remove("further_pairs");
    for result in each_result(results) {
        (result.as_object_mut().unwrap())
            .retain(|key, _| !key.starts_with("pair") || key == "pairing");
    }
}

/// With figures that bear it out.
fn call_closed(results: &mut Value) {
    let result = &mut results["channels"][0];
    (result["bits_per_second"], result["doubts"]) = (json!(0.0), json!([]));
    let estimate = &mut result["estimate"];
    (estimate["verdict"], estimate["p_value"]) = (json!("closed"), json!(0.5));
    estimate["warnings"] = json!([]);
    for field in ["mi_bits", "mi_lower_bits", "mi_upper_bits", "closing_bits"] {
        estimate[field] = json!(0.0);
    }
}

fn quiet(job: &Job, symbol: u64, _: u64) -> u64 {
    control(job, symbol).unwrap_or(0)
}

/// Each symbol shows in the next sample.
fn late(job: &Job, symbol: u64, _: u64) -> u64 {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    control(job, symbol).unwrap_or_else(|| LAST.replace(symbol))
}

#[track_caller]
fn not_checked(lab: &Lab, path: &str) -> Value {
    let (code, text, _) = lab.tpbench(&format!("verify {path}"));
    assert!(code == 0 && text.starts_with("NOT CHECKED"), "{text}");
    assert!(!text.contains("agrees"), "{text}");
    let (code, json, _) = lab.tpbench(&format!("verify {path} --json"));
    let findings: Value = serde_json::from_str(&json).unwrap();
    assert!(code == 0 && findings["agrees"] == false, "{json}");
    assert_eq!(findings["outcome"], "not-checked");
    findings["runs"][0].clone()
}

#[test]
fn a_run_of_the_first_release_opens_reports_and_gates_but_never_agrees() {
    let lab = Lab::new("[[channel]]\nname = 'fpu'\nmax_bits = 0.5\n");
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gate/release-0.1.1");
    std::os::unix::fs::symlink(stored, lab.path("run")).unwrap();
    lab.expect("report run --out site", 0, "Site");
    lab.expect("merge run --out merged", 0, "by the plain view alone");
    for path in ["run", "site", "merged"] {
        let run = not_checked(&lab, path);
        assert_eq!(run["not_checked"][0]["subject"], "fpu in raw");
        assert_eq!(
            (&run["files"], &run["differences"]),
            (&json!(6), &json!([]))
        );
    }
    let (code, said, _) = lab.tpbench("gate run --policy policy.toml");
    assert!(code == 0 && !said.contains("do not follow"), "{said}");
    assert!(said.contains("judged by today's method"), "{said}");

    lab.edit("merged", "kept", |_| {});
    for (pointer, value, figure) in [
        ("/channels/0/estimate/samples", json!(9), "estimate.samples"),
        ("/channels/0/estimate/inputs", json!(9), "estimate.inputs"),
        (
            "/channels/0/estimate/mi_bits",
            json!(0.9),
            "between its bounds",
        ),
        (
            "/channels/0/estimate/resolution_bits",
            json!(0.2),
            "resolution_bits",
        ),
        (
            "/channels/0/controls/1/samples",
            json!(9),
            "controls[silent].samples",
        ),
        ("/channels/0/pairing/late", json!(900), "estimate.verdict"),
        ("/channels/0/samples_sha256", json!("0"), "samples_sha256"),
        ("/overheads/0/median", json!(1), "median"),
    ] {
        lab.edit("kept", "merged", |run| {
            *run.pointer_mut(pointer).unwrap() = value
        });
        lab.expect("verify merged", 1, figure);
    }
}

#[test]
fn a_closed_that_missed_a_late_leak_is_named_everywhere_and_fails_the_gate() {
    let lab = Lab::new(CLOSED);
    lab.run("run", &plan("bhb", "raw", ""), &mock(Timing::Model, late));
    lab.edit("run", "run", |results| {
        call_closed(results);
        backdate(results);
    });
    let change = &not_checked(&lab, "run")["verdict_changes"][0];
    assert_eq!([&change["stored"], &change["today"]], ["closed", "leak"]);
    let said = "bhb in raw is stored as `closed`, and is `leak` by today's method";
    for words in [
        "verify run",
        "report run --out site",
        "merge run --out merged",
    ] {
        lab.expect(words, 0, said);
    }
    lab.gate("run", 1, "it leaks");
}

#[test]
fn neither_fewer_fields_nor_another_version_hides_an_edit() {
    let lab = Lab::new(CLOSED);
    lab.run("run", &plan("bhb", "raw", ""), &mock(Timing::Model, quiet));
    lab.gate("run", 0, "PASSED");
    lab.edit("run", "kept", |_| {});
    let edits: [fn(&mut Value); 4] = [
        strip_views,
        |results| results["channels"][0]["doubts"] = Value::Null,
        |results| {
            strip_views(results);
            results["tool_version"] = json!("9.0.0");
        },
        |results| {
            call_closed(results);
            results["tool_version"] = json!("0.1.1");
        },
    ];
    for edit in edits {
        lab.edit("kept", "run", edit);
        lab.expect("verify run", 1, "DIFFERS");
        lab.gate("run", 3, "do not follow from its samples");
    }
    lab.edit("kept", "run", |run| run["tool_version"] = json!("0.1.1"));
    assert_eq!(
        not_checked(&lab, "run")["not_checked"][0]["subject"],
        "report.html"
    );
}

#[test]
fn the_first_releases_unearned_closed_is_named_and_does_not_pass() {
    let lab = Lab::new(CLOSED);
    let leaks_again = mock(Timing::Hardware, |job, symbol, _| match job.role {
        Role::Control(Repeat) => symbol / 2,
        _ => quiet(job, symbol, 0),
    });
    lab.run("run", &plan("bhb", "raw", ""), &leaks_again);
    lab.edit("run", "run", |results| {
        call_closed(results);
        backdate(results);
        for control in results["channels"][0]["controls"].as_array_mut().unwrap() {
            (control["passed"], control["pairing"]) = (json!(true), Value::Null);
        }
    });
    lab.expect("verify run", 0, "`inconclusive` by today's method");
    lab.gate("run", 3, "a second measurement");
}

#[test]
fn what_closes_only_today_lacks_its_repeat_and_does_not_pass() {
    let lab = Lab::new(CLOSED);
    lab.run(
        "run",
        &plan("bhb", "raw", ""),
        &mock(Timing::Hardware, quiet),
    );
    lab.edit("run", "run", backdate);
    lab.gate("run", 0, "PASSED");
    lab.edit("run", "run", |results| {
        drop(
            results["channels"][0]["controls"]
                .as_array_mut()
                .unwrap()
                .pop(),
        )
    });
    lab.expect("verify run", 1, "bhb in raw: controls");
    lab.edit("run", "run", |results| {
        results["channels"][0]["estimate"]["verdict"] = json!("inconclusive")
    });
    assert_eq!(not_checked(&lab, "run")["verdict_changes"], json!([]));
    lab.gate("run", 3, "a repeat control that the run lacks");
}

#[test]
fn turns_with_the_baseline_cannot_be_cut_short() {
    let lab = Lab::new("[[channel]]\nname = 'bhb'\nscenario = 'defended'\nmax_bits = 2\n");
    let halved = mock(Timing::Hardware, |job, symbol, _| match job.role {
        Role::Control(Baseline) => symbol,
        Role::Control(Repeat) => symbol % 2,
        _ => control(job, symbol).unwrap_or(symbol % 3),
    });
    lab.run("run", &lab.for_policy(plan("bhb", "defended", "")), &halved);
    lab.edit("run", "run", backdate);
    lab.gate("run", 0, "PASSED");
    lab.edit("run", "run", |results| {
        results["channels"][0]["controls"]
            .as_array_mut()
            .unwrap()
            .truncate(4);
        // The repeats meet this budget and the measurement does not, so it asks for no turns.
        results["settings"]["budgets"][0]["max_bits"] = json!(1.2);
    });
    lab.gate("run", 3, "control that the run lacks");
}

#[test]
fn a_look_that_another_method_chose_gives_only_the_bound_that_holds_at_every_look() {
    let lab = Lab::new("require_timing = ['model']\n[[channel]]\nname = 'bhb'\nmax_bits = 1\n");
    let noisy = mock(Timing::Model, |job, symbol, random| {
        control(job, symbol).unwrap_or(random % 64)
    });
    // The budget stops it at the first look, before it has a verdict.
    let results = lab.run("run", &lab.for_policy(plan("bhb", "raw", "")), &noisy);
    let estimate = &results.channels[0].estimate;
    assert!(estimate.mi_upper_bits < estimate.closing_bits);
    lab.edit("run", "run", |results| {
        backdate(results);
        results["settings"]["budgets"] = json!([]);
    });
    let (_, json, _) = lab.tpbench("gate run --policy policy.toml --json");
    let decision: Value = serde_json::from_str(&json).unwrap();
    let upper = decision["checks"][0]["figure"]["upper"].as_f64().unwrap();
    assert!((upper - estimate.closing_bits).abs() < 1e-9, "{json}");
}

#[test]
fn a_baseline_of_the_plain_view_alone_sets_no_limit_without_its_samples() {
    let lab = Lab::new(
        "require_timing = ['model']\n[[channel]]\nname = 'bhb'\nmax_increase_bits = 0.1\n",
    );
    for name in ["run", "earlier"] {
        lab.run(name, &plan("bhb", "raw", ""), &mock(Timing::Model, quiet));
    }
    lab.edit("earlier", "figures", strip_views);
    lab.gate("run --baseline figures", 2, "paired_mi_bits");
    for (from, to) in [
        ("run", "run"),
        ("earlier", "earlier"),
        ("earlier", "figures"),
    ] {
        lab.edit(from, to, backdate);
    }
    lab.gate("run --baseline earlier", 0, "PASSED");
    lab.gate(
        "run --baseline figures",
        3,
        "no baseline has a sound result",
    );
}

#[test]
fn a_resumed_run_has_each_result_checked_and_shown_by_its_own_method() {
    let lab = Lab::new(CLOSED);
    let (plan, target) = (plan("bhb,kernel", "raw", ""), mock(Timing::Model, quiet));
    lab.run("run", &plan, &target);
    lab.edit("run", "run", |results| {
        backdate(results);
        each_result(results).pop();
        results["complete"] = json!(false);
    });
    let (directory, mut results) = RunDir::open(lab.path("run")).unwrap();
    tpbench_runners::run(
        &plan,
        &target.backend(),
        &directory,
        &mut results,
        &crate::lab::Unwatched,
    )
    .unwrap();
    drop(directory);
    let unchecked = &not_checked(&lab, "run")["not_checked"];
    let subjects = [0, 1].map(|at| &unchecked[at]["subject"]);
    assert_eq!(subjects, ["bhb in raw", "report.html"]);
    lab.expect(
        "merge run --out merged",
        0,
        "judged bhb by the plain view alone",
    );
    lab.edit("run", "run", |results| {
        results["channels"][1]["estimate"]["p_value"] = json!(0.123)
    });
    lab.expect("verify run", 1, "kernel in raw: estimate.p_value");
}

#[test]
fn a_shard_of_the_first_release_is_not_merged_with_one_of_today() {
    let lab = Lab::new(CLOSED);
    for index in [1, 2] {
        let mut plan = plan("bhb,kernel", "raw", "");
        plan.settings.shard = Some(Shard { index, count: 2 });
        lab.run(&index.to_string(), &plan, &mock(Timing::Model, quiet));
    }
    lab.edit("1", "1", backdate);
    lab.expect("merge 1 2 --out whole", 2, "differ in their release");
}

#[test]
fn a_run_that_lacks_todays_pairs_opens_and_does_not_pass() {
    let lab = Lab::new(&CLOSED.replace("bhb", "l1d"));
    let mut plan = plan("l1d", "raw", "");
    plan.settings.further_pairs.clear();
    lab.run("run", &plan, &mock(Timing::Model, quiet));
    lab.edit("run", "run", backdate);
    lab.expect("merge run --out merged", 0, "lacks today's stronger pairs");
    lab.gate("run", 3, "without the pair `sets`");
}
