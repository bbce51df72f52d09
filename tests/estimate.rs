//! `tpbench estimate`, driven as a user drives it.

mod common;

use std::fs::{self, File};
use std::io;
use std::process::{Command, Output};

use common::host::tpbench_in;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// A folder that holds `trace.csv`.
struct Trace(TempDir);

impl Trace {
    fn of_text(text: &str) -> Self {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("trace.csv"), text).unwrap();
        Self(folder)
    }

    fn of_channel(samples: usize, gain: u64) -> Self {
        Self::of_text(&Self::text_of_channel(samples, gain))
    }

    /// Four random inputs. Each output is noise below 8, plus `gain` times its input.
    fn text_of_channel(samples: usize, gain: u64) -> String {
        let mut state = 1u64;
        let mut text = "input,output\n".to_owned();
        for _ in 0..samples {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            let (input, noise) = (state >> 62, (state >> 50) & 7);
            text += &format!("{input},{}\n", 1000 + gain * input + noise);
        }
        text
    }

    fn command(&self, args: &str) -> Command {
        let mut command = tpbench_in(&self.0, &format!("estimate {args}"));
        command.stdin(File::open(self.0.path().join("trace.csv")).unwrap());
        command
    }

    fn estimate(&self, args: &str) -> Output {
        self.command(args).output().unwrap()
    }

    fn json(&self, args: &str) -> Value {
        let output = self.estimate(&format!("{args} --json"));
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn refusal(&self, args: &str) -> String {
        let output = self.estimate(args);
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert!(output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn a_perfect_channel_of_four_symbols_leaks_two_bits() {
    let json = Trace::of_channel(8000, 100).json("trace.csv");
    let bits = |name: &str| json[name].as_f64().unwrap();
    assert_eq!(json["verdict"], "leak");
    assert_eq!(json["samples"], 8000);
    assert_eq!(json["inputs"], 4);
    assert!((bits("mi_bits") - 2.0).abs() < 0.02, "{json}");
    assert!((bits("mi_lower_bits")..=bits("mi_upper_bits")).contains(&bits("mi_bits")));
    assert_eq!(json["paper"]["leak"], true);
}

#[test]
fn a_silent_channel_is_closed_only_at_a_resolution_that_it_reaches() {
    let trace = Trace::of_channel(20_000, 0);
    assert_eq!(trace.json("trace.csv")["verdict"], "closed");
    assert_eq!(
        trace.json("trace.csv --resolution 1e-6")["verdict"],
        "inconclusive"
    );
}

#[test]
fn too_few_samples_are_inconclusive_with_the_reason_on_standard_error() {
    let output = Trace::of_channel(30, 0).estimate("trace.csv --json");
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success());
    assert_eq!(json["verdict"], "inconclusive");
    let reason = json["warnings"][0]["message"].as_str().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains(reason));
}

#[test]
fn standard_input_gives_the_same_answer_and_the_seed_matters() {
    let trace = Trace::of_channel(2000, 0);
    let from_file = trace.json("trace.csv --shuffles 200 --seed 5");
    assert_eq!(from_file["shuffles"], 200);
    assert_eq!(from_file, trace.json("- --shuffles 200 --seed 5"));
    assert_ne!(from_file, trace.json("- --shuffles 200 --seed 6"));
}

#[test]
fn the_table_in_a_pipe_is_plain_and_has_the_papers_figures() {
    let table = String::from_utf8(Trace::of_channel(2000, 100).estimate("-").stdout).unwrap();
    assert!(
        [
            "\nleak ",
            "paper M0",
            "capacity",
            "min-entropy",
            "smallest detectable"
        ]
        .iter()
        .all(|text| table.contains(text)),
        "{table}"
    );
    assert!(!table.contains('\x1b'));
}

#[test]
fn bad_input_and_bad_options_exit_2_with_a_remedy() {
    let trace = Trace::of_text("1,2\n3,\x1b[2J\n");
    for (args, cause) in [
        ("trace.csv", "trace.csv:2: the output `\\u{1b}[2J`"),
        ("-", "standard input:2:"),
        ("absent.csv", "cannot read absent.csv"),
        (".", "cannot read ."),
        ("- --alpha -1", "alpha"),
        ("- --resolution 0", "resolution"),
        ("- --shuffles 10", "10 shuffles"),
    ] {
        let message = trace.refusal(args);
        assert!(
            message.starts_with("error: ") && message.contains(cause),
            "{message}"
        );
        assert!(message.contains("\n  help: "), "{message}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    let trace = Trace::of_channel(30, 0);
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let status = trace
        .command("-")
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(0));

    let full = File::options().write(true).open("/dev/full").unwrap();
    assert_eq!(
        trace
            .command("-")
            .stdout(full)
            .output()
            .unwrap()
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_log_shows_each_block_and_one_can_be_chosen() {
    let block = |name: &str, lines: usize| {
        format!("{name} start\n{}{name} end\n", "0 5\n1 9\n".repeat(lines))
    };
    let trace = Trace::of_text(
        &[
            "boot\n",
            &block("online time", 10),
            &block("offline time", 20),
        ]
        .concat(),
    );
    let table = String::from_utf8(trace.estimate("-").stdout).unwrap();
    assert!(
        table.contains("\nonline time ") && table.contains("\noffline time "),
        "{table}"
    );
    assert_eq!(trace.json("-")["blocks"][1]["block"], "offline time");
    assert_eq!(trace.json("- --block offline")["samples"], 40);
}

#[test]
fn options_settle_an_ambiguous_file() {
    let trace = Trace::of_text("0;1,250;7\n1;980;9\n");
    assert!(trace.refusal("-").contains("--format"));
    assert_eq!(
        trace.json("- --format long-histogram --decimal point --delimiter ;")["samples"],
        16
    );
    assert_eq!(
        trace.json("- --input-column 1 --output-column 3")["samples"],
        2
    );
}

#[test]
fn labels_are_text_on_the_heat_map_and_the_report() {
    let trace = Trace::of_text(&"<b>&,5\nmiss,9\n".repeat(50));
    trace.json("trace.csv --heat-map map.svg --report page.html");
    for (file, start) in [("map.svg", "<svg "), ("page.html", "<!DOCTYPE html>")] {
        let text = fs::read_to_string(trace.0.path().join(file)).unwrap();
        assert!(text.starts_with(start) && text.contains("P(output | input)"));
        assert!(text.contains(">&lt;b&gt;&amp;</text>") && text.contains(">miss</text>"));
        assert!(!text.contains("<b>") && !text.contains("<script"));
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let trace = Trace::of_text("0,5\n1,9\n");
    let path = trace.0.path().join("trace.csv");
    fs::hard_link(&path, trace.0.path().join("hard")).unwrap();
    std::os::unix::fs::symlink(&path, trace.0.path().join("soft")).unwrap();
    for args in [
        "trace.csv --report ./trace.csv",
        "trace.csv --heat-map hard",
        "trace.csv --report soft",
        "- --heat-map trace.csv",
    ] {
        assert!(trace.refusal(args).contains("would overwrite the input"));
    }
    let piped = trace
        .command("- --report trace.csv")
        .stdin(std::process::Stdio::piped())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&piped.stderr).contains("feeding the pipe"));
    assert!(
        trace
            .refusal("- --heat-map a --report ./a")
            .contains("is also")
    );
    assert!(
        trace
            .refusal("- --report absent/a")
            .contains("cannot write")
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "0,5\n1,9\n");
}

#[test]
fn a_guess_is_not_closed_until_the_flag_in_its_warning_is_given() {
    let silent = Trace::text_of_channel(20_000, 0);
    let outputs: Vec<_> = silent.lines().skip(1).map(|line| &line[2..]).collect();
    let rows = outputs.chunks(2).map(|row| row.join(",") + "\n");
    let trace = Trace::of_text(&format!("fixed,random\n{}", rows.collect::<String>()));
    let doubted = trace.json("-");
    let warnings = doubted["warnings"].as_array().unwrap();
    assert_eq!(doubted["verdict"], "inconclusive");
    assert_eq!(warnings[0]["code"], "layout-in-doubt");
    assert!(warnings.iter().any(|warning| warning["code"] == "reading"));
    let flags = warnings[0]["message"].as_str().unwrap().rsplit('`').nth(1);
    let settled = trace.json(&format!("- {}", flags.unwrap()));
    assert_eq!(settled["verdict"], "closed");
    assert_eq!(settled["inputs"], 2);
}

#[test]
fn groups_share_alpha_and_the_worst_speaks_for_the_file() {
    let mut text = "bench,input,output\n".to_owned();
    for (name, gain) in [("quiet", 0), ("loud", 100), ("calm", 0)] {
        let rows = Trace::text_of_channel(2000, gain);
        text.extend(rows.lines().skip(1).map(|row| format!("{name},{row}\n")));
    }
    let trace = Trace::of_text(&text);
    let json = trace.json("- --alpha 0.03 --shuffles 40 --heat-map map.svg");
    assert_eq!([&json["block"], &json["verdict"]], ["loud", "leak"]);
    assert_eq!([&json["alpha"], &json["blocks"][2]["alpha"]], [0.01; 2]);
    assert_eq!(json["blocks"][2]["block"], "calm");
    assert!(
        json["warnings"]
            .to_string()
            .contains("--shuffles was raised")
    );
    let map = fs::read_to_string(trace.0.path().join("map.svg")).unwrap();
    assert!(map.contains("standard input, loud"));

    let alone = trace.json("- --alpha 0.03 --block calm");
    assert_eq!(alone["alpha"], 0.03);
    assert!(alone.get("blocks").is_none());
}
