//! `tpbench run --programs`, on small programs of this file's own.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::host::{Needs, eventually, skip, tpbench_in};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// Does what its first argument says. It passes only if each run starts from fresh data.
const PROGRAM: &str = r#"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int initialised = 7, zeroed, constructed;
char *volatile kept;
__attribute__((constructor)) static void construct(void) { constructed++; }

static int descend(int depth) {
    volatile char frame[1000];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(int count, char **arguments) {
    if (initialised++ != 7 || zeroed++ || constructed != 1)
        return puts("stale data"), 9;
    const char *task = arguments[1];
    if (!strcmp(task, "fail"))
        return puts("buffered"), fputs("first\nlast words\n", stderr), 1;
    if (!strcmp(task, "abort"))
        abort();
    if (!strcmp(task, "hoard"))
        kept = malloc(3 << 20);
    if (!strcmp(task, "descend"))
        descend(1070);
    double given = 0, read = 0;
    FILE *file = fopen("./data.txt", "r");
    if (!file || scanf("%lf", &given) != 1 || fscanf(file, "%lf", &read) != 1)
        return 2;
    /* The answer straddles the end of the hooks' buffer, and is then pushed out of it. */
    static char filler[65531];
    memset(filler, '\n', sizeof filler - 1);
    fputs(filler, stdout);
    printf("length %.1f", hypot(given, read));
    for (int at = 2; at < count; at++)
        printf("<%s>", arguments[at]);
    fputs(filler, stdout);
    fputs(filler, stdout);
    puts("the end");
}
"#;

const INPUTS: &str = "stdin_text = '3'\nfiles = ['data.txt']\n";
const AWKWARD: &str = r#"
args = ['pass', 'a b', '"q" $(touch injected)', '', '*']
expect = 'length 5.0<a b><"q" $(touch injected)><><*>'
"#;
const SOFT: &str = "-mthumb -march=armv7-a -mfloat-abi=soft";
const HARD: &str = "-marm -march=armv7-a+fp -mfloat-abi=hard";

struct Suite {
    folder: TempDir,
    target: &'static str,
    /// The manifest's line that names the built program.
    built: &'static str,
}

impl Suite {
    fn build(target: &'static str, built: &'static str, command: &str) -> Self {
        let folder = tempdir().unwrap();
        let own = folder.path().join("my suite");
        fs::create_dir_all(own.join("inputs")).unwrap();
        fs::write(own.join("own.c"), PROGRAM).unwrap();
        fs::write(own.join("inputs/data.txt"), "4").unwrap();
        let suite = Self {
            folder,
            target,
            built,
        };
        suite.shell(command);
        suite
    }

    fn linux() -> Self {
        Self::build("linux", "executable = 'own'", "cc -O1 own.c -o own -lm")
    }

    fn sabre(flags: &str) -> Option<Self> {
        let libc = Command::new("arm-none-eabi-gcc")
            .arg("-print-file-name=libc.a")
            .output();
        if !libc.is_ok_and(|found| found.stdout.starts_with(b"/")) {
            skip(Needs::Package, "no arm-none-eabi-gcc with newlib");
            return None;
        }
        let command = format!("arm-none-eabi-gcc -O1 {flags} -c own.c");
        Some(Self::build("ref-sabre", "objects = ['.']", &command))
    }

    /// On the model, a domain that runs alone waits for no slice.
    fn scenario(&self) -> &str {
        if self.target == "linux" {
            "raw"
        } else {
            "colours-100"
        }
    }

    fn shell(&self, command: &str) {
        let status = Command::new("sh")
            .args(["-c", command])
            .current_dir(self.folder.path().join("my suite"))
            .status();
        assert!(status.unwrap().success(), "{command}");
    }

    /// The exit code, `results.json` and the messages of a run of one program with these keys.
    fn run(&self, keys: &str) -> (Option<i32>, Value, String) {
        let manifest = Path::new("my suite/programs.toml");
        let text = format!(
            "suite = 'Mine'\n[[program]]\nname = 'own'\ndirectory = 'inputs'\nheap_mib = 1\n{}\n{keys}",
            self.built
        );
        fs::write(self.folder.path().join(manifest), text).unwrap();
        let out = tempdir().unwrap();
        let output = tpbench_in(&self.folder, "run")
            .env("CC", "cc -Werror")
            .args(["--target", self.target, "--benchmark", "splash"])
            .args(["--scenario", self.scenario(), "--runs", "1", "--programs"])
            .arg(manifest)
            .arg("--out")
            .arg(out.path().join("run"))
            .output()
            .unwrap();
        let stored = fs::read(out.path().join("run/results.json")).unwrap_or_default();
        (
            output.status.code(),
            serde_json::from_slice(&stored).unwrap_or_default(),
            String::from_utf8_lossy(&output.stderr).into_owned(),
        )
    }

    #[track_caller]
    fn is_timed(&self, keys: &str) {
        let (code, results, message) = self.run(keys);
        assert_eq!(code, Some(0), "{message}");
        let own = &results["overheads"][0];
        assert_eq!(
            (&own["variant"], &own["suite"]),
            (&"own".into(), &"Mine".into())
        );
        assert!(own["median"].as_f64().unwrap() > 0.0);
    }

    #[track_caller]
    fn fails(&self, keys: &str, wanted_code: i32, words: &str) {
        let (code, results, message) = self.run(keys);
        assert_eq!(code, Some(wanted_code), "{message}");
        assert!(message.contains(words), "{message}");
        assert!(results["overheads"][0].is_null());
    }

    fn refuses_programs_that_fail(&self) {
        let last_words = "status 1; its last line: last words";
        self.fails("args = ['fail']", 4, last_words);
        let wrong = format!("{INPUTS}args = ['pass']\nexpect = 'length 6.0'");
        self.fails(&wrong, 4, "`expect` text; its last line: the end");
        self.fails("stdin = 'absent.txt'", 2, "absent.txt: No such file");
    }
}

#[test]
fn linux_times_an_executable_whose_arguments_stay_as_written() {
    let suite = Suite::linux();
    suite.is_timed(&format!("{INPUTS}{AWKWARD}"));
    let inputs = suite.folder.path().join("my suite/inputs");
    assert_eq!(fs::read_dir(inputs).unwrap().count(), 1);
}

#[test]
fn linux_gives_no_figure_for_a_program_that_fails() {
    let suite = Suite::linux();
    suite.refuses_programs_that_fail();
    suite.fails("args = ['abort']", 4, "signal 6");
    suite.fails("arguments = []", 2, "programs.toml:7: unknown field");
    suite.shell("echo text > own");
    suite.fails("", 4, "cannot start it");
    suite.shell("chmod -x own");
    suite.fails("", 2, "not executable");
}

#[test]
fn linux_leaves_none_of_a_programs_processes_running() {
    // One child stays in the program's group, and one leaves its session and has a child itself.
    let script = "#!/bin/sh\nsleep 200 & echo $! >> ids; mkfifo ready$$\n\
                  setsid sh -c 'sleep 200 & echo $! $$ >> ids; echo > $0; wait' ready$$ &\n\
                  read line < ready$$; echo $$ >> ids; touch started; eval \"$1\"\n";
    let suite = Suite::build("linux", "executable = 'own'", "true");
    let own = suite.folder.path().join("my suite");
    fs::write(own.join("script"), script).unwrap();
    suite.shell("cp script own; chmod +x own");
    let running = || {
        let ids = fs::read_to_string(own.join("inputs/ids")).unwrap();
        let is_alive =
            |id: &&str| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|l| !l.is_empty());
        ids.split_whitespace().filter(is_alive).count()
    };
    suite.is_timed("");
    assert_eq!(running(), 0);
    suite.fails("args = ['exit 3']", 4, "status 3");
    assert_eq!(running(), 0);

    let manifest = "suite = 'S'\n[[program]]\nname = 'own'\nexecutable = 'own'\n\
                    directory = 'inputs'\nargs = ['wait']";
    fs::write(own.join("programs.toml"), manifest).unwrap();
    fs::remove_file(own.join("inputs/started")).unwrap();
    let mut run = tpbench_in(&own, "run --benchmark splash --programs programs.toml");
    let mut tpbench = run.spawn().unwrap();
    let started = eventually(|| own.join("inputs/started").exists());
    tpbench.kill().unwrap();
    tpbench.wait().unwrap();
    assert!(started && eventually(|| running() == 0));
}

#[test]
fn a_program_with_nothing_for_the_target_is_skipped() {
    let suite = Suite::build("linux", "objects = ['own.o']", "true");
    let (_, results, message) = suite.run("");
    let reason = results["skipped"][0]["reason"].as_str().expect(&message);
    assert!(reason.contains("no `executable`"), "{reason}");
}

#[test]
fn the_sabre_times_objects_of_each_floating_point_abi() {
    for flags in [SOFT, "-mthumb -march=armv7-a+fp -mfloat-abi=softfp", HARD] {
        let Some(suite) = Suite::sabre(flags) else {
            return;
        };
        suite.is_timed(&format!("{INPUTS}{AWKWARD}"));
    }
}

#[test]
fn the_sabre_gives_no_figure_for_a_program_that_fails() {
    let Some(suite) = Suite::sabre(HARD) else {
        return;
    };
    suite.refuses_programs_that_fail();
    for (task, words) in [
        ("abort", "aborted"),
        ("hoard", "raise its `heap_mib`"),
        ("descend", "overflowed its stack"),
    ] {
        suite.fails(&format!("{INPUTS}args = ['{task}']"), 4, words);
    }
    suite.fails("args = ['pass']", 4, "`files` lacks ./data.txt");
}

#[test]
fn objects_that_cannot_be_linked_are_named() {
    let Some(suite) = Suite::sabre(&format!("{SOFT} -Dputs=elsewhere")) else {
        return;
    };
    suite.fails("", 2, "undefined reference to `elsewhere'");
    suite.shell("cp own.c own.o");
    suite.fails("", 2, "own.o is not an object for 32-bit Arm");
}
