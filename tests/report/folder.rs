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
    lab.report(
        "site/runs/1-example site/runs/2-example paper:time-protection-sabre",
        "again",
    )
    .unwrap();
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
    lab.report_refuses("0", "1", "neither empty nor an earlier site");

    // Checksums that name a file outside must not get it removed.
    let outside = Command::new("sha256sum")
        .arg("../1/results.json")
        .current_dir(lab.path("site"))
        .output();
    let sums = lab.read("site/SHA256SUMS") + &String::from_utf8(outside.unwrap().stdout).unwrap();
    fs::write(lab.path("site/SHA256SUMS"), sums).unwrap();
    fs::write(lab.path("site/plots/mine.svg"), "mine").unwrap();
    fs::remove_dir_all(lab.path("site/runs/2-example")).unwrap();
    lab.report("site/runs/1-example", "site").unwrap();
    assert!(!lab.path("site/trend.html").exists());
    assert!(lab.path("1/results.json").exists());
    assert_eq!(lab.read("site/plots/mine.svg"), "mine");

    fs::write(lab.path("site/tables/verdicts.tex"), "edited").unwrap();
    lab.report_refuses("0 1", "site", "tables/verdicts.tex");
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
    lab.report_refuses("1 0", "site", "/0 is missing or damaged");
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
    lab.report_refuses("0", "site", "would be lost");
}

#[test]
fn the_pages_of_another_release_are_held_to_their_checksums_and_not_said_to_agree() {
    let lab = Lab::of(&[]);
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gate/release-0.1.1");
    std::os::unix::fs::symlink(stored, lab.path("run")).unwrap();
    lab.succeeds("report run --out site");
    let manifest = lab.read("site/site.json");
    let earlier = manifest.replace(env!("CARGO_PKG_VERSION"), "0.1.1");
    fs::write(lab.path("site/site.json"), earlier).unwrap();
    let sum_again = "s=$(cut -c67- SHA256SUMS | xargs sha256sum) && echo \"$s\" >SHA256SUMS";
    let mut shell = Command::new("sh");
    shell.args(["-c", sum_again]).current_dir(lab.path("site"));
    assert!(shell.status().unwrap().success());

    let output = lab.tpbench("verify site");
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && said.contains("not checked: its pages"),
        "{said}"
    );
    fs::write(lab.path("site/index.html"), "closed").unwrap();
    assert_eq!(lab.tpbench("verify site").status.code(), Some(1));
}
