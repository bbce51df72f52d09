//! The published schemas, the completions and the manual page match the program.

use std::fs;
use std::path::Path;
use std::process::Command;

fn tpbench(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tpbench"));
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_published_schemas_are_current() {
    for kind in ["results", "policy", "target", "decision"] {
        let file = format!("schemas/{kind}.schema.json");
        let published = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&file));
        assert!(
            published.unwrap() == tpbench(&["schema", kind]),
            "{file} is stale; run: cargo run -- schema {kind} > {file}"
        );
    }
}

#[test]
fn the_manual_has_every_command_and_its_flags() {
    let (help, manual) = (tpbench(&["--help"]), tpbench(&["man"]).replace("\\-", "-"));
    let listed = help.split_once("Commands:\n").unwrap().1.lines();
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    assert!(names.contains(&"gate"));
    for name in names {
        let title = format!("\"tpbench {name}\"");
        let section = manual.split(".SS ").find(|part| part.starts_with(&title));
        let (section, help) = (section.expect(name), tpbench(&[name, "-h"]));
        let flags = help
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        for flag in flags.filter(|word| word.starts_with("--")) {
            assert!(section.contains(flag), "{name} {flag}");
        }
    }
}

#[test]
fn bash_completes_a_flag_of_a_command() {
    let script = "source <(\"$0\" completions bash); COMP_WORDS=(tpbench gate --ju); COMP_CWORD=2
                  _tpbench tpbench --ju gate; echo \"${COMPREPLY[@]}\"";
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_tpbench")];
    let output = Command::new("bash").args(arguments).output().unwrap();
    assert_eq!(output.stdout, b"--junit\n", "{output:?}");
}
