//! Bad target files, and connections that end in the middle of a job.

use std::fs;
use std::process::Stdio;

use tpbench_datasets::TargetFile;

use crate::{Bench, HOST, common, wait_until};

const COPY: &str = "copy = ['cp', '{local}', '{remote}']";
const LOCALLY: &str = "run = ['{local}']";

#[test]
fn the_examples_are_target_files() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/devices");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().flatten().collect();
    assert_eq!(paths.len(), 4);
    for path in paths {
        TargetFile::find(path.path().to_str().unwrap(), &common::sources()).unwrap();
    }
}

#[test]
fn bad_tables_name_their_fault() {
    let bench = Bench::new();
    for (keys, expected) in [
        ("", "needs either `run`"),
        ("run = []", "names no program"),
        ("run = ['ssh', 'device', '{remote}']", "must start {local}"),
        ("run = ['sh', '-c', 'exec {local}']", "whole argument"),
        (
            "run = ['{local}']\ncounter = 'sundial'",
            "no counter `sundial`",
        ),
        ("run = ['{local}']\nrounds = 0", "not between 1 and"),
    ] {
        bench.refuses(&bench.file(keys), expected);
    }
    let file = bench.file(LOCALLY);
    bench.refuses(
        &file.replace("/device\"", "/a b\""),
        "reaches the device's shell",
    );
    bench.refuses(&file.replace("l1d_ways", "l1_ways"), "no key `l1_ways`");
}

#[test]
fn a_missing_compiler_names_its_package() {
    let bench = Bench::new();
    let file = bench.file(&format!("{LOCALLY}\ncompiler = ['./absent-gcc']"));
    let file = file.replace(&format!("'{HOST}'"), "'riscv64'");
    bench.refuses(&file, "gcc-riscv64-linux-gnu");
}

#[test]
fn what_the_device_lacks_is_an_error() {
    let bench = Bench::new();
    let foreign = if HOST == "riscv64" {
        "cntvct"
    } else {
        "rdtime"
    };
    for (keys, expected) in [
        ("core = 4000".to_owned(), "no core 4000"),
        (format!("counter = '{foreign}'"), "the chosen counter"),
    ] {
        let keys = format!("{COPY}\nrun = ['{{remote}}']\n{keys}");
        bench.refuses(&bench.file(&keys), expected);
        bench.await_clean_device();
    }
    let file = bench.file("run = ['sh', '-c', 'echo no route', '{local}']");
    bench.refuses(&file, "no route");
}

#[test]
fn a_job_ends_when_the_connection_drops() {
    let bench = Bench::new();
    // As with ssh, the program is no child of the host's command, and only sees its input end.
    let run = r#"run = ['sh', '-c', 'cat | "$0" "$1"', '{remote}']"#;
    let file = bench.file(&format!("{COPY}\n{run}"));
    // One batch would take hours.
    let file = file + "[channel.l1d]\nslice_us = 1000000\n";
    let mut command = bench.command(&file, &["--channel", "l1d"]);
    let mut host = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until("the measurement has begun", || {
        let senders = || bench.processes().concat().contains("tpbench-sender");
        bench.path("run").exists() && senders()
    });
    host.kill().unwrap();
    host.wait().unwrap();
    bench.await_clean_device();
}
