//! What a board's target file may say, and how its values travel.

use std::fs;

use crate::common::host::tpbench_in;
use crate::lab::{BY_HOOK, Lab, SOUND};
use crate::wire::Kind;

const CONSOLE: &str = "{ command = ['true'] }";

#[test]
fn values_reach_hooks_as_they_were_written() {
    let value = "a b; touch made $(touch made)";
    let lines = format!(
        "env.PLACE = '{value}'\n\
         acquire.run = ['sh', '-c', 'echo \"$1|$PLACE\" > seen; false', 'sh', '{value}']"
    );
    let lab = Lab::without_board(CONSOLE, BY_HOOK).set("acquire", &lines);
    lab.run("--channel l1d", 4);
    assert_eq!(lab.read("seen"), format!("{value}|{value}\n"));
    assert!(!lab.folder.path().join("made").exists());
}

#[test]
fn a_bad_file_is_refused_before_any_hook_runs() {
    let uboot = |line: &str| Lab::without_board(CONSOLE, &format!("[board.uboot]\n{line}"));
    let with = |key, line| Lab::without_board(CONSOLE, BY_HOOK).set(key, line);
    for (lab, words) in [
        (uboot("tftp.file = 'a; reset'"), "typed into U-Boot"),
        (uboot("tftp.file = \"a\\nreset\""), "typed into U-Boot"),
        (uboot("tftp.file = '${bootcmd}'"), "typed into U-Boot"),
        (uboot("stop_word = 'a;b'"), "typed into U-Boot"),
        (
            uboot("tftp = { file = 'a', server_ip = '192.0.2.1; reset' }"),
            "board.toml:16: invalid IPv4",
        ),
        (uboot("address = 0x10008000"), "clear of the kernel"),
        (uboot("address = 0x1f800000"), "clear of the kernel"),
        (uboot("prompt = ''"), "`prompt` is empty"),
        (
            with("upload", "upload.run = ['sh', '-c', 'cp {image} x']"),
            "whole argument",
        ),
        (
            with("power", "power.run = 'relay on'"),
            "board.toml:12: invalid type",
        ),
        (with("power", "power.run = []"), "names no program"),
        (
            with("power", "powr.run = ['true']"),
            "board.toml:12: unknown field `powr`",
        ),
        (with("console", "console.tcp = 'lab'"), "HOST:PORT"),
        (with("console", ""), "missing field `console`"),
        (
            with("timing", "timing = 'rtl'"),
            "`hardware`, `model` or `untimed`",
        ),
        (with("extends", "extends = 'sabre'"), "ref-sabre"),
        (with("extends", "extends = 'linux'"), "take a [board]"),
    ] {
        let said = lab.run("--channel l1d", 2);
        assert!(said.contains(words), "no {words:?} in {said}");
        assert_eq!(lab.read("hooks"), "");
    }
}

#[test]
fn a_run_stores_what_its_file_inherits() {
    let scenarios = "[[scenario]]\nname = 'raw'\nabout = 'my own'\nsilent = true\n\
                     [channel.kernel]\nbatch = 7";
    let lab = Lab::new(Kind::Tcp, BY_HOOK, SOUND).set("stall_seconds", scenarios);
    lab.run("--channel l1d --on model", 0);
    assert_eq!(lab.read("hooks"), "");
    let results = lab.results();
    assert_ne!(results["channels"][0]["estimate"]["verdict"], "leak");
    let stored = results["settings"]["target_file"].as_str().unwrap();
    for kept in ["my own", "protected-no-pad", "batch = 7", "set_stride = 4"] {
        assert!(stored.contains(kept), "no {kept:?} in {stored}");
    }
    assert!(!stored.contains("extends") && !stored.contains("\"no defence\""));
}

#[test]
fn the_examples_are_valid() {
    let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/boards")).unwrap();
    let paths = examples.map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths
        .filter(|path| path.extension() == Some("toml".as_ref()))
        .collect();
    assert!(files.len() >= 3);
    for path in files {
        // Listing reads the file, and runs none of its hooks.
        let output = tpbench_in(".", "list scenarios --target")
            .arg(path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
