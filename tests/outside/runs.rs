//! Whole runs on an outside port, and each way to hand a job over.

use crate::lab::{CONSOLE, Lab, PREEMPTIVE};

const JOB: &str = "const char *job = count > 1 ? arguments[1] : \"\";";
const STDIO: [&str; 2] = ["#include <time.h>", "#include <time.h>\n#include <stdio.h>"];
const ECHO_RUN: &str = "run --target t.toml --channel my-echo --out run";

#[track_caller]
fn assert_measures(lab: &Lab) {
    lab.run(ECHO_RUN, 0);
    let result = &lab.results("run")["channels"][0];
    assert_eq!(result["pairing"]["unpaired"], 0, "{result:#}");
    assert_eq!(result["controls"][0]["passed"], true, "{result:#}");
}

#[test]
fn channels_and_overheads_complete_and_verify() {
    let lab = Lab::new(&[], &[["\"model\"", "\"untimed\""]]);
    let what = "--channel l1d,btb,llc,flush-offline --benchmark switch,splash";
    lab.run(&format!("run --target t.toml {what} --out run"), 0);
    let results = lab.results("run");
    let names = |list: &str, key: &str| {
        let entries = results[list].as_array().unwrap().iter();
        let names: Vec<_> = entries.map(|entry| entry[key].as_str().unwrap()).collect();
        names.join(" ")
    };
    assert_eq!(results["target"]["timing"], "untimed");
    assert_eq!(names("channels", "channel"), "l1d flush-offline");
    let variants = names("overheads", "variant");
    assert!(variants.contains("idle l1d l2") && variants.contains("raytrace"));
    let reasons = names("skipped", "reason");
    assert!(reasons.contains("generated code") && reasons.contains("other_core"));
    lab.run("verify run", 0);
}

#[test]
fn a_port_that_claims_hardware_is_untimed_where_the_survey_finds_an_emulator() {
    let finding = [
        "geometry->timer_hz =",
        r#"void tp_print_word(const char *, const char *);
           if (tp_param("hardware", 0)) tp_print_word("emulator", "no-caches");
           geometry->timer_hz ="#,
    ];
    let lab = Lab::new(&[finding], &[["\"model\"", "\"hardware\""]]);
    lab.run(ECHO_RUN, 0);
    assert_eq!(lab.results("run")["target"]["timing"], "untimed");
    lab.run("verify run", 0);
}

#[test]
fn a_port_under_a_schedule_conforms_and_runs() {
    let schedule = [
        [
            "return *counter += 1000;",
            "if ((*counter += 1000) - slice_start >= slice_ticks) pass_token(*counter);
             return *counter;",
        ],
        [
            "tp_ticks left;",
            "return port_watch(UINT64_MAX, slice_ticks / 2); tp_ticks left;",
        ],
        [
            "pass_token(port_now());",
            "tp_ticks *came = counter + 1, *left = counter + 3, meeting = ++came[self];
             do port_end_turn(); while ((self ? *left : came[TP_SENDER]) < meeting);
             if (!self) *left = meeting;",
        ],
    ];
    let lab = Lab::new(&schedule, &PREEMPTIVE);
    lab.check("my-echo", 0);
    assert_measures(&lab);
    lab.write(
        "t.toml",
        &lab.read("t.toml").replace("\"model\"", "\"untimed\""),
    );
    lab.run("run --target t.toml --only overheads --out costs", 0);
    let costs = lab.results("costs")["overheads"].to_string();
    assert!(costs.contains("\"idle\"") && costs.contains("\"radix\""));
}

#[test]
fn a_job_comes_in_a_file_and_each_hook_runs() {
    let read = "static char job[1024]; fgets(job, sizeof job, fopen(\"job.txt\", \"r\"));";
    let table = r#"console = { command = ["./program"] }
        job_file = "job.txt"
        prepare = { run = ["sh", "-c", "printf p >> hooks"] }
        start = { run = ["sh", "-c", "printf s >> hooks"] }
        stop = { run = ["sh", "-c", "printf e >> hooks"] }"#;
    let lab = Lab::new(&[STDIO, [JOB, read]], &[[CONSOLE, table]]);
    assert_measures(&lab);
    // The survey, the measurement and two controls.
    assert_eq!(lab.read("hooks"), "pse".repeat(4));
}

#[test]
fn a_job_is_typed_in_short_lines_and_paced() {
    let read = "static char job[1024];
        for (int length = 0, got = 2; got > 1; length += got) {
            write(1, \"job? \", 5);
            for (got = 1; read(0, job + length + got - 1, 1) && job[length + got - 1] != 10;)
                if (++got > 64) return 1;
            job[length + got - 1] = ' ';
        }";
    let paced = [
        "return true;",
        "char go; return self || read(0, &go, 1) == 1;",
    ];
    let table = r#"console = { command = ["./program"] }
        paced = true
        dialogue = [{ expect = "job? ", type = "{job}", line_bytes = 64 }]"#;
    let lab = Lab::new(&[[JOB, read], paced], &[[CONSOLE, table]]);
    assert_measures(&lab);
    lab.check("my-echo", 0);
}

#[test]
fn a_failed_start_is_tried_again() {
    let flaky = r#"prepare = { run = ["sh", "-c", "test -e tried || ! touch tried"] }"#;
    let lab = Lab::new(&[], &[[CONSOLE, &format!("{CONSOLE}\n{flaky}")]]);
    assert!(lab.run(ECHO_RUN, 4).err.contains("the prepare hook failed"));
    assert_measures(&Lab::new(
        &[],
        &[[CONSOLE, &format!("{CONSOLE}\n{flaky}\nretries = 1")]],
    ));
}

#[test]
fn a_measurement_that_was_tried_again_verifies() {
    let once = "case $0 in *role=measure*) test -e tried || ! touch tried;; esac";
    let flaky = format!("prepare = {{ run = ['sh', '-c', '{once}', '{{job}}'] }}\nretries = 1");
    // With noise, the estimate depends on the attempt's seed.
    let noise = [
        "*counter += 1000;",
        "*counter += 1000 + (*counter * 2654435761u >> 13) % 7;",
    ];
    let lab = Lab::new(&[noise], &[[CONSOLE, &format!("{CONSOLE}\n{flaky}")]]);
    lab.run("run --target t.toml --channel l1d --out run", 0);
    assert!(lab.path("tried").exists());
    lab.run("verify run", 0);

    // Format 1 does not say which attempt it was. A wrong one gives other figures.
    let path = lab.path("run/results.json");
    let stored = std::fs::read_to_string(&path).unwrap();
    for (attempt, code) in [("", 0), ("\"attempt\": 0,", 1)] {
        let edited = crate::common::changed(&stored, "\"attempt\": 1,", attempt);
        std::fs::write(&path, edited).unwrap();
        lab.run("verify run", code);
    }
}

#[test]
fn bad_target_files_are_refused() {
    let params = "default = true, params = { colour = 1 } }";
    for (from, to, says) in [
        ("timing = \"model\"", "", "needs `timing`"),
        (", \"{job}\"", "", "nothing hands the job over"),
        ("\"{job}\"", "\"--job={job}\"", "whole argument"),
        ("\"port.c\"", "\"{job}\"", "`build` runs once"),
        ("line_bytes", "line_size", "no `line_size`"),
        ("[outside]", "[outside]\npreemptive = true", "`slice_us`"),
        ("[outside]", "[outside]\ndirectory = 'x'", "not a folder"),
        ("[outside]", "[outside]\nreads = ['seed']", "tpbench sets"),
        ("[outside]", "[outside]\nreads = ['twin']", "tpbench sets"),
        ("default = true }", params, "no parameter `colour`"),
        ("isa = \"", "isa = \"z", "no instruction set"),
        ("port = \"outside\"", "port = \"linux\"", "takes [outside]"),
        ("symbols = 4", "symbols = 1", "2 to 256"),
        ("\"my-echo\"", "\"a\\\"b\"", "small letters"),
        ("\"echo.c\"", "\"gone.c\"", "cannot read"),
        (
            "files = [\"echo.c\"]",
            "text = { '../a.c' = '' }",
            "only letters",
        ),
    ] {
        let said = Lab::new(&[], &[[from, to]]).run("port check --target t.toml", 2);
        assert!(said.err.contains(says), "{to}: {}", said.err);
    }
}
