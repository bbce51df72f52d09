//! `run --shard`, `merge` and `run --policy`, on the model.

mod common;

use std::fs;
use std::path::Path;

use common::host::tpbench_in;
use tpbench_datasets::{Results, RunDir};

const PLAN: &str = "run --target ref-sabre --channel l1i,bhb --scenario raw,protected --benchmark ipc,clone --resolution 0.1";

/// Returns what it printed.
#[track_caller]
fn tpbench(folder: &Path, words: &str, code: i32) -> String {
    let output = tpbench_in(folder, words).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{words}: {text}");
    text
}

fn load(folder: &Path, name: &str) -> Results {
    let (directory, results) = RunDir::load(folder.join(name)).unwrap();
    assert!(
        results
            .sample_files()
            .all(|(file, hash)| directory.is_intact(file, hash))
    );
    Results {
        started: String::new(),
        ..results
    }
}

#[test]
#[ignore = "runs many jobs on a model"]
fn three_merged_shards_are_the_run_itself() {
    let folder = tempfile::tempdir().unwrap();
    let here = |words: &str, code| tpbench(folder.path(), words, code);
    here(&format!("{PLAN} --out whole"), 0);
    for index in 1..=3 {
        here(&format!("{PLAN} --shard {index}/3 --out {index}"), 0);
        assert!(load(folder.path(), &index.to_string()).channels.len() < 4);
    }
    here("merge 3 1 2 --out merged", 0);
    assert_eq!(load(folder.path(), "merged"), load(folder.path(), "whole"));

    here("policy whole --out policy.toml", 0);
    here("policy whole --out policy.toml", 2);
    here("gate merged --policy policy.toml --baseline whole", 0);
    here("gate 1 --policy policy.toml --baseline whole", 3);
    assert!(here("merge 1 2 --out part", 0).contains("missing"));
    here("gate part --policy policy.toml --baseline whole", 3);
    here("run --resume --out part", 0);
    assert_eq!(load(folder.path(), "part"), load(folder.path(), "whole"));

    assert!(here("merge 1 2 1 --out bad", 2).contains("both hold shard 1/3"));
    assert!(here("merge 1 whole --out bad", 2).contains("both hold"));
    let json = fs::read_to_string(folder.path().join("2/results.json")).unwrap();
    for (from, to, what) in [
        ("\"seed\": 1", "\"seed\": 2", "seed"),
        ("reference kernel 0", "reference kernel 9", "kernel"),
        (
            "\"timing\": \"model\"",
            "\"timing\": \"hardware\"",
            "timing source",
        ),
        (
            "\"resolution_bits\": 0.1",
            "\"resolution_bits\": 0.2",
            "plan",
        ),
    ] {
        fs::write(folder.path().join("2/results.json"), json.replace(from, to)).unwrap();
        assert!(here("merge 1 2 3 --out bad", 2).contains(&format!("differ in their {what}")));
    }
    assert!(!folder.path().join("bad").exists());
    for shard in ["0/3", "4/3", "1", "1/0"] {
        assert!(here(&format!("{PLAN} --shard {shard}"), 2).contains("I/N"));
    }
}

#[test]
fn a_policy_measures_only_what_it_names_and_stops_once_it_is_decided() {
    let folder = tempfile::tempdir().unwrap();
    let here = |words: &str, code| tpbench(folder.path(), words, code);
    let policy = "require_timing = ['model']\nchannel = [{ name = 'bhb', scenario = 'protected', max_bits = 0.2 }]\n";
    let overhead =
        "overhead = [{ benchmark = 'ipc', variant = 'inter-colour', max_regression = 0 }]";
    fs::write(folder.path().join("p.toml"), format!("{policy}{overhead}")).unwrap();
    here("run --target ref-sabre --policy p.toml --out good", 0);
    let good = load(folder.path(), "good");
    assert_eq!(
        (
            good.channels.len(),
            good.overheads.len(),
            good.channels[0].estimate.samples
        ),
        (1, 1, 2000)
    );
    here(
        "run --target ref-sabre --policy p.toml --out good --resume",
        0,
    );
    here("gate good --policy p.toml --baseline good", 3);
    here("run --target ref-sabre --policy p.toml --out again", 0);
    here("gate again --policy p.toml --baseline good", 0);

    let broken =
        "extends = 'ref-sabre'\nscenario = [{ name = 'protected', params = { colour = 1 } }]";
    fs::write(folder.path().join("t.toml"), broken).unwrap();
    here(
        "run --target t.toml --policy p.toml --only channels --out bad",
        0,
    );
    assert!(here("gate bad --policy p.toml", 1).contains("bhb in protected"));
    here("gate bad --policy p.toml --advisory", 0);

    fs::write(folder.path().join("p.toml"), policy.replace("bhb", "bhp")).unwrap();
    assert!(here("gate good --policy p.toml", 2).contains("no channel `bhp`"));
}
