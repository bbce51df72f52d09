//! Links and special files in a run, and outputs that would land on one.

use std::fs;
use std::io::Write;

use crate::desk::{Desk, SAMPLES};

const SENT: &str = "run --resume --out runs/sent";

#[test]
fn resuming_writes_through_no_link() {
    let desk = Desk::new();
    desk.shell("echo mine > mine; mkdir other; cp runs/own/samples/* other");
    let theirs = SAMPLES.replace("samples", "other");
    let before = desk.read(&theirs);
    for link in [
        "rm -r samples; ln -s ../../other samples",
        "ln -sf ../../mine console.log",
        "ln -sf ../../absent console.log",
        "rm console.log; mkfifo console.log",
    ] {
        desk.receive();
        desk.shell(&format!("cd runs/sent; {link}"));
        desk.refuses(SENT, "is a link or a special file");
    }
    desk.receive();
    desk.shell(&format!(
        "cd runs/sent; ln -f ../../mine console.log; ln -f ../../mine {SAMPLES}
         ln -sf ../../mine report.html; ln -s ../../mine .tpbench-partial"
    ));
    desk.ends(0, SENT);
    assert!(
        desk.read("runs/sent/console.log")
            .starts_with(b"mine\n@tp1 ")
    );
    assert_eq!(desk.read("mine"), b"mine\n");
    assert_eq!(desk.read(&theirs), before);
}

#[test]
fn no_output_lands_on_a_run_a_site_or_an_input() {
    let desk = Desk::new();
    desk.ends(0, "report runs/own --out site");
    desk.shell(&format!(
        "cp -r runs kept; cp runs/own/{SAMPLES} trace; ln -s runs/own/results.json soft
         ln -s runs/own/samples/new dangling; ln runs/own/console.log hard
         echo 'extends = \"ref-sabre\"' > t.toml
         printf '[[channel]]\\nname = \"l1d\"\\nscenario = \"raw\"\\nmax_bits = 1' > p.toml"
    ));
    let samples = format!("runs/own/{SAMPLES}");
    let image = "image --target t.toml --channel fpu --scenario raw --out";
    for command in [
        "estimate trace --report",
        "estimate trace --heat-map",
        "gate kept/own --policy p.toml --junit",
        image,
    ] {
        for part in [
            "runs/own/results.json",
            "runs/own/console.log",
            "runs/own/report.html",
            &samples,
            "soft",
            "dangling",
            "site/site.json",
            "site/SHA256SUMS",
        ] {
            desk.refuses(&format!("{command} {part}"), "part of a run");
        }
    }
    desk.refuses(&format!("{image} t.toml"), "other than an image");
    desk.ends(0, "estimate trace --report hard");
    desk.shell("diff -r runs kept");
    desk.ends(0, "estimate trace --report runs/own/mine.html");
    desk.ends(0, "verify site");
}

#[test]
fn a_pipe_a_device_or_a_huge_file_is_refused_at_once() {
    let desk = Desk::new();
    desk.shell(
        "printf '[[channel]]\\nname = \"l1d\"\\nscenario = \"raw\"\\nmax_bits = 1' > p.toml",
    );
    desk.shell("mkfifo pipe");
    desk.refuses("run --resume --out pipe", "holds no run");
    for (make, why) in [
        ("mkfifo", "not an ordinary file"),
        ("truncate -s 2G", "larger than"),
        ("ln -s /dev/zero", "not an ordinary file"),
    ] {
        desk.receive();
        desk.shell(&format!("cd runs/sent; {make} {SAMPLES}"));
        let said = desk.ends(1, "verify runs/sent");
        assert!(
            said.contains(why) || said.contains("lies outside"),
            "{said}"
        );
        desk.refuses("report runs/sent --out site", "missing or has changed");
        desk.refuses("merge runs/sent --out merged", "missing or has changed");

        desk.shell(&format!(
            "cd runs/sent; rm results.json; {make} results.json"
        ));
        for command in [
            "verify runs/sent",
            "policy runs/sent",
            "gate runs/own --policy p.toml --baseline runs/sent",
            SENT,
        ] {
            desk.refuses(command, why);
        }
    }
}

#[test]
fn samples_that_expand_beyond_reason_are_refused() {
    let desk = Desk::new();
    let file = fs::File::create(desk.path("runs/own").join(SAMPLES)).unwrap();
    let mut bomb = zstd::Encoder::new(file, 1).unwrap();
    let lines = format!("0,1.{}\n", "0".repeat(500)).repeat(2000);
    (0..100).for_each(|_| bomb.write_all(lines.as_bytes()).unwrap());
    bomb.finish().unwrap();
    let said = desk.ends(1, "verify runs/own");
    assert!(said.contains("expands far more"), "{said}");
}
