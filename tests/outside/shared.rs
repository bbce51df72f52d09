//! A run of a port with hooks, once it has left the place where it began.

use std::fs;
use std::process::Command;

use crate::lab::{CONSOLE, Lab};

const RUN: &str = "run --target t.toml --channel my-echo --out run";

#[test]
fn its_hooks_run_only_for_one_who_names_the_same() {
    let lab = Lab::new(&[], &[]);
    lab.run(RUN, 0);
    fs::rename(lab.path("run"), lab.path("moved")).unwrap();
    fs::remove_file(lab.path("program")).unwrap();
    lab.run("run --resume --out moved", 0);

    fs::remove_file(lab.path("moved/samples/my-echo.raw.csv.zst")).unwrap();
    let said = lab.run("run --resume --out moved", 2).err;
    assert!(said.contains("--target FILE"), "{said}");
    let (file, source) = (lab.read("t.toml"), lab.read("echo.c"));
    for (name, text, what) in [
        ("t.toml", file.replace("\"cc\"", "\"gcc\""), "its commands"),
        ("echo.c", source.clone() + "int more;", "its own channels"),
    ] {
        lab.write(name, &text);
        let said = lab.run("run --resume --out moved --target t.toml", 2).err;
        assert!(said.contains(what), "{said}");
        lab.write("t.toml", &file);
        lab.write("echo.c", &source);
    }
    assert!(!lab.path("program").exists());

    lab.run("run --resume --out moved --target moved/../t.toml", 0);
    lab.run("verify moved", 0);
}

#[test]
fn its_site_verifies_without_its_hooks_or_what_they_said() {
    for role in ["measure", "planted"] {
        stall_and_publish(role);
    }
}

fn stall_and_publish(role: &str) {
    let script = format!(r#"case $0 in *role={role}*) echo $TOKEN;; *) ./program "$0";; esac"#);
    let console =
        format!("env.TOKEN = 'hunter2'\nconsole.command = ['sh', '-c', '{script}', '{{job}}']");
    let lab = Lab::new(&[], &[[CONSOLE, &console]]);
    lab.run(RUN, 0);
    let stalled = lab.results("run")["channels"][0].to_string();
    assert!(stalled.contains("hunter2"), "{stalled}");

    lab.run("report run --out site", 0);
    let mut search = Command::new("grep");
    search.args(["-rlF", "-e", "hunter2", "-e"]);
    let found = search.arg(lab.0.path()).arg(lab.path("site"));
    let found = found.output().unwrap();
    assert_eq!(found.status.code(), Some(1), "{found:?}");
    lab.run("verify site", 0);
}
