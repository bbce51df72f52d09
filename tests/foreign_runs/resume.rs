//! What `--resume` agrees to run.

use std::env::consts::ARCH;

use serde_json::{Value, json};

use crate::desk::{Desk, SAMPLES};

const SENT: &str = "run --resume --out runs/sent";
const MANIFEST: &str = "suite = 'S'\n[[program]]\nname = 'p'\nexecutable = 'p'\n";

fn add_to_file(results: &mut Value, text: &str) {
    let file = &mut results["settings"]["target_file"];
    *file = format!("{}\n{text}", file.as_str().unwrap()).into();
}

/// It still calls itself `linux`.
fn add_hook(results: &mut Value) {
    let hook = "['sh', '-c', 'touch ran', '{local}']";
    let table = format!("[device]\narchitecture = '{ARCH}'\ncompiler = {hook}\nrun = {hook}");
    add_to_file(results, &table);
}

#[test]
fn stored_commands_run_neither_in_a_copy_nor_after_an_edit() {
    let desk = Desk::with_run_begun_here();
    desk.receive();
    for run in ["runs/sent", "runs/own"] {
        desk.edit(run, add_hook);
    }
    desk.ends(0, "run --resume --out runs/own");
    desk.shell(&format!("rm runs/own/{SAMPLES}"));
    desk.edit("runs/own", |results| {
        (results["channels"], results["complete"]) = (json!([]), json!(false));
    });
    desk.ends(0, "merge runs/own --out merged");
    for run in ["runs/sent", "runs/own", "merged"] {
        let resume = format!("run --resume --out {run}");
        desk.refuses(&resume, "not one that you began");
        desk.refuses(&format!("{resume} --target linux"), "--target differs");
    }
    assert!(!desk.path("ran").exists());
}

#[test]
fn each_other_kind_of_code_must_be_named() {
    let desk = Desk::new();
    let own = "[[own_channel]]\nname = 'own'\nsymbols = 2\ntext.'own.c' = '#error compiled'";
    desk.receive();
    desk.edit("runs/sent", |results| add_to_file(results, own));
    desk.refuses(SENT, "--target FILE");

    let mastik = json!({ "prefix": "/sent", "library_sha256": "0" });
    let programs = json!({ "rows": [], "full_size": false, "programs": { "path": "/sent/p.toml", "text": MANIFEST } });
    for (key, value, flag) in [
        ("kernel", json!("/sent/vmlinuz"), "--kernel PATH"),
        ("mastik", mastik, "--mastik PREFIX"),
        ("overheads", programs, "--programs FILE"),
    ] {
        desk.receive();
        desk.edit("runs/sent", |results| results["settings"][key] = value);
        desk.refuses(SENT, flag);
    }
    let named = format!("{SENT} --programs p.toml");
    std::fs::write(desk.path("p.toml"), format!("{MANIFEST}args = ['a']")).unwrap();
    desk.refuses(&named, "--programs FILE");
    std::fs::write(desk.path("p.toml"), MANIFEST).unwrap();
    desk.ends(0, &named);
    let stored = String::from_utf8(desk.read("runs/sent/results.json")).unwrap();
    assert!(!stored.contains("/sent/p.toml"));
}

#[test]
fn a_stored_word_cannot_reach_a_shell_through_the_job() {
    let desk = Desk::new();
    desk.receive();
    desk.edit("runs/sent", |results| {
        results["target"]["platform"]["geometry"]["a; touch ran; b"] = 1.into();
    });
    desk.refuses(SENT, "is no name of a size");
}

#[test]
fn a_run_with_only_built_in_code_resumes_though_its_target_has_changed_since() {
    let desk = Desk::new();
    desk.receive();
    desk.edit("runs/sent", |results| {
        add_to_file(results, "[[scenario]]\nname = 'since-removed'");
    });
    desk.ends(0, SENT);
    assert!(desk.path("runs/sent").join(SAMPLES).exists());
}

#[test]
fn a_bare_resume_passes_over_a_folder_that_was_copied_in() {
    let desk = Desk::with_run_begun_here();
    desk.receive();
    desk.shell("touch -d tomorrow runs/sent/results.json");
    assert!(
        desk.ends(0, "run --resume")
            .contains("runs/own/report.html")
    );
    desk.shell("rm -r runs/own");
    desk.refuses("run --resume", "no run under runs/ that you began");
}

#[test]
fn probes_are_never_built_for_less_than_the_machine_has() {
    let desk = Desk::new();
    desk.receive();
    desk.edit("runs/sent", |results| {
        results["target"]["platform"]["geometry"]["page_bytes"] = json!(512);
    });
    desk.refuses(SENT, "size of a cache or a page changed");
}

#[test]
fn a_run_in_a_site_is_left_as_it_is() {
    let desk = Desk::new();
    desk.ends(0, "report runs/own --out site");
    desk.refuses("run --resume --out site/runs/1-linux", "part of a site");
}
