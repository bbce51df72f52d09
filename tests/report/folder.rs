//! The site's folder: what it carries, what it replaces, and how it is checked.

use std::fs;
use std::process::Command;

use crate::common::host::{BINARY, STATE, has, tpbench_in};
use crate::made::{HOSTILE, Lab, results};

/// A lab with a short real run in `real`.
fn measured(flags: &[&str]) -> Lab {
    let lab = Lab::of(&[]);
    let mut run = tpbench_in(
        ".",
        "run --target ref-sabre --channel fpu --scenario raw --samples 300 --out",
    );
    let output = run.arg(lab.path("real")).args(flags).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    lab
}

#[test]
fn the_command_on_the_page_repeats_the_run_and_verify_finds_every_change() {
    if !has("clang") {
        return;
    }
    let lab = measured(&["--seed", "5", "--noise", "--label", HOSTILE]);
    lab.succeeds("report real --out site");
    let page = lab.read("site/index.html");
    let command = page
        .split_once("<pre>")
        .unwrap()
        .1
        .split_once("</pre>")
        .unwrap()
        .0;
    let script = format!(
        "tpbench() {{ \"$0\" \"$@\"; }}; {} --out ../again",
        command.replace("&#39;", "'")
    );
    let mut shell = Command::new("bash");
    shell
        .current_dir(lab.path("site"))
        .envs([STATE])
        .args(["-c", &script, BINARY]);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    let [first, mut second] =
        ["real", "again"].map(|run| tpbench_datasets::RunDir::load(lab.path(run)).unwrap().1);
    second.started.clone_from(&first.started);
    assert_eq!(first, second);

    lab.succeeds("verify site");
    fs::write(lab.path("site/index.html"), page.replace("leak", "closed")).unwrap();
    fs::remove_file(lab.path("site/tables/verdicts.csv")).unwrap();
    fs::write(lab.path("site/more.html"), "").unwrap();
    let output = lab.tpbench("verify site");
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success());
    for words in [
        "index.html: differs",
        "index.html: does not match",
        "verdicts.csv: is missing",
        "more.html: is extra",
    ] {
        assert!(said.contains(words), "no `{words}` in {said}");
    }
}

#[test]
fn a_site_is_a_function_of_the_runs_that_it_carries() {
    let lab = Lab::with_site(
        &[results("a"), results("b")],
        &["paper:time-protection-sabre"],
    );
    let mut check = Command::new("sha256sum");
    check
        .args(["--quiet", "--strict", "-c", "SHA256SUMS"])
        .current_dir(lab.path("site"));
    assert!(check.status().unwrap().success());
    lab.succeeds(
        "report site/runs/1-example site/runs/2-example paper:time-protection-sabre --out again",
    );
    assert_eq!(lab.read("site/SHA256SUMS"), lab.read("again/SHA256SUMS"));
    assert!(
        lab.read("site/index.html")
            .contains("--target runs/1-example/target.toml")
    );
    assert_eq!(
        lab.read("site/runs/1-example/target.toml"),
        results("a").settings.target_file
    );
}

#[test]
fn only_our_own_unchanged_files_are_replaced() {
    let lab = Lab::with_site(&[results("a"), results("b")], &[]);
    lab.refuses("report 0 --out 1", "neither empty nor an earlier site");

    // Checksums that name a file outside must not get it removed.
    let outside = Command::new("sha256sum")
        .arg("../1/results.json")
        .current_dir(lab.path("site"))
        .output();
    let sums = lab.read("site/SHA256SUMS") + &String::from_utf8(outside.unwrap().stdout).unwrap();
    fs::write(lab.path("site/SHA256SUMS"), sums).unwrap();
    fs::write(lab.path("site/plots/mine.svg"), "mine").unwrap();
    fs::remove_dir_all(lab.path("site/runs/2-example")).unwrap();
    lab.succeeds("report site/runs/1-example --out site");
    assert!(!lab.path("site/trend.html").exists());
    assert!(lab.path("1/results.json").exists());
    assert_eq!(lab.read("site/plots/mine.svg"), "mine");

    fs::write(lab.path("site/tables/verdicts.tex"), "edited").unwrap();
    lab.refuses("report 0 1 --out site", "tables/verdicts.tex");
    assert_eq!(lab.read("site/tables/verdicts.tex"), "edited");
}

#[test]
fn damaged_samples_are_refused_before_anything_is_written() {
    let lab = Lab::of(&[results("a"), results("b")]);
    fs::copy(
        lab.path("1/samples/all.csv.zst"),
        lab.path("0/samples/all.csv.zst"),
    )
    .unwrap();
    lab.refuses(
        "report 1 0 --out site",
        "samples/all.csv.zst of 0 is missing or damaged",
    );
    assert!(!lab.path("site").exists());
}

#[test]
fn neither_a_name_nor_a_link_leads_out_of_a_site() {
    let lab = Lab::with_site(&[results("a")], &[]);
    let manifest = lab.read("site/site.json");
    for column in [
        "../0",
        "runs/../../0",
        "runs/..",
        lab.path("0").to_str().unwrap(),
    ] {
        fs::write(
            lab.path("site/site.json"),
            manifest.replace("runs/1-example", column),
        )
        .unwrap();
        lab.refuses("verify site", "is not runs/NAME");
    }
    fs::write(lab.path("site/site.json"), manifest).unwrap();
    fs::remove_dir_all(lab.path("site/runs/1-example")).unwrap();
    std::os::unix::fs::symlink(lab.path("0"), lab.path("site/runs/1-example")).unwrap();
    lab.refuses("verify site", "is a link");
    lab.refuses("report 0 --out site", "would be lost");
}
