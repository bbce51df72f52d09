//! What a board, its console and its hooks can do wrong.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::fake::{BANNER, Fate, Script};
use crate::lab::{BY_HOOK, Lab, SOUND, TFTP};
use crate::wire::Kind;

/// The survey and the three jobs of the first channel come before this boot.
const SECOND_CHANNEL: usize = 4;
const TWO_CHANNELS: &str = "--channel bhb,fpu";

fn in_second_channel(boot: usize, line: usize, fate: Fate) -> Fate {
    if boot >= SECOND_CHANNEL && line == 3 {
        fate
    } else {
        Fate::Pass
    }
}

#[track_caller]
fn expect_words(said: &str, words: &[&str]) {
    for word in words {
        assert!(said.contains(word), "no {word:?} in {said}");
    }
}

/// The job is tried twice, the first channel is kept, and the board is released.
#[track_caller]
fn expect_failure(lab: &Lab, words: &[&str]) {
    let said = lab.run(TWO_CHANNELS, 4);
    expect_words(&said, &["fpu in raw failed on attempt 2 of 2", "| @tp1 "]);
    expect_words(&said, words);
    assert_eq!(lab.boots(), SECOND_CHANNEL + 2);
    let results = lab.results();
    assert_eq!(results["channels"].as_array().unwrap().len(), 1);
    assert_eq!(results["channels"][0]["estimate"]["verdict"], "leak");
    assert_eq!(results["complete"], false);
}

/// The allowance is real time, so no boot that should succeed runs under a short one.
fn expect_silence(script: Script) {
    let lab = Lab::new(Kind::Serial, BY_HOOK, script).set("stall_seconds", "stall_seconds = 1");
    let said = lab.run(TWO_CHANNELS, 4);
    expect_words(&said, &["attempt 2 of 2", "no record came"]);
    assert_eq!(lab.boots(), 2);
}

#[test]
fn a_silent_board_is_given_up() {
    expect_silence(|_, _, _| Fate::Die(""));
}

#[test]
fn other_output_is_no_sign_of_life() {
    expect_silence(|_, _, _| Fate::Babble("usb: no device\n"));
}

#[test]
fn a_panic_is_shown() {
    let ours: Script = |b, l, _| in_second_channel(b, l, Fate::Die("\nkernel panic: abort\n"));
    let root: Script = |b, l, _| in_second_channel(b, l, Fate::Die("root task panic: no\n"));
    let sel4: Script = |b, l, _| in_second_channel(b, l, Fate::Die("halting...\nvia Unknown\n"));
    for (script, last) in [
        (ours, "| kernel panic: abort"),
        (root, "| root task panic: no"),
        (sel4, "| via Unknown"),
    ] {
        expect_failure(&Lab::new(Kind::Tcp, TFTP, script), &["panicked", last]);
    }
}

#[test]
fn a_reset_is_seen_by_the_boot_loaders_banner() {
    let lab = Lab::new(Kind::Serial, TFTP, |b, l, _| {
        in_second_channel(b, l, Fate::Die(BANNER))
    });
    expect_failure(&lab, &["reset in mid-run", "| U-Boot 2023.01"]);
}

#[test]
fn a_reset_is_seen_by_the_records_alone() {
    let lab = Lab::new(Kind::Tcp, BY_HOOK, |b, l, _| {
        in_second_channel(b, l, Fate::Restart)
    });
    expect_failure(&lab, &["began the job anew"]);
}

#[test]
fn a_dropped_connection_ends_the_run_which_can_be_resumed() {
    let lab = Lab::new(Kind::Telnet, TFTP, |boot, line, _| match (boot, line) {
        (4 | 5, 3) => Fate::HangUp,
        _ => Fate::Pass,
    });
    expect_failure(&lab, &["connection dropped"]);
    let kept = lab.results()["channels"][0].clone();
    lab.run("--resume", 0);
    assert_eq!(lab.results()["complete"], true);
    assert_eq!(lab.results()["channels"][0], kept);
}

#[test]
fn a_passing_fault_costs_one_boot_and_no_sample() {
    let lab = Lab::new(Kind::Tcp, TFTP, |boot, line, _| match (boot, line) {
        (0, 2) => Fate::Replace(String::new()),
        (2, 3) => Fate::Die(BANNER),
        _ => Fate::Pass,
    });
    lab.run("--channel bhb --all-samples", 0);
    assert_eq!(lab.boots(), 6);
    let result = &lab.results()["channels"][0];
    assert_eq!(result["pairing"]["paired"], 200);
    assert_eq!(result["estimate"]["verdict"], "leak");
}

#[test]
fn damaged_lines_are_counted_and_never_mispair() {
    let samples = |script: Script| {
        let lab = Lab::new(Kind::Tcp, BY_HOOK, script);
        lab.run("--channel bhb --all-samples --samples 600", 0);
        assert_eq!(lab.boots(), 4);
        let result = lab.results()["channels"][0].clone();
        let file = lab
            .folder
            .path()
            .join("run")
            .join(result["samples_file"].as_str().unwrap());
        let text = zstd::decode_all(std::fs::File::open(file).unwrap()).unwrap();
        (String::from_utf8(text).unwrap(), result["pairing"].clone())
    };
    let (whole, _) = samples(SOUND);
    let (damaged, pairing) = samples(|boot, _, line| {
        let fields: Vec<_> = line.split(' ').collect();
        Fate::Replace(match (boot, &fields[2..]) {
            (1, ["p", "1", "S", _]) => line.replacen(" S ", " S A", 1),
            (1, ["s", "0", "S", _]) => format!("{}[ 1.0] eth0: up\n{}", &line[..30], &line[30..]),
            // The end of a batch in the middle, and of the last.
            (1, [_, _, "B", batch]) if batch.starts_with(['2', '5']) => String::new(),
            (1, _) => format!("[ 2.0] noise {line}{line}"),
            _ => line.to_owned(),
        })
    });
    assert_eq!(pairing["lost_lines"], 6, "{pairing}");
    let count = |key: &str| pairing[key].as_u64().unwrap();
    assert!(count("unpaired") > 0 && count("paired") > 400, "{pairing}");
    assert_eq!(count("paired") + count("unpaired"), 600);
    let mut rest = whole.lines();
    assert!(
        damaged
            .lines()
            .all(|sample| rest.any(|other| other == sample))
    );
}

#[test]
fn a_stale_image_on_the_server_is_never_started() {
    let once = "upload.run = ['sh', '-c', '[ -e served.elf ] || cp \"$TPBENCH_IMAGE\" served.elf']";
    let lab = Lab::new(Kind::Tcp, TFTP, SOUND).set("upload", once);
    expect_words(&lab.run("--channel bhb", 4), &["other than the image"]);
}

#[test]
fn a_boot_loader_that_never_answers_is_given_up() {
    let console = "{ command = ['sh', '-c', 'echo SPL: no DRAM; sleep 600'] }";
    let lab = Lab::without_board(console, "[board.uboot]\ntimeout_seconds = 1").set("power", "");
    expect_words(
        &lab.run("--channel bhb", 4),
        &["U-Boot's prompt", "did not come"],
    );
    assert_eq!(lab.boots(), 0);
}

#[test]
fn a_hook_that_fails_or_hangs_is_named_and_the_board_is_released() {
    for (key, line, words) in [
        (
            "upload",
            "upload.run = ['sh', '-c', 'echo disk full; exit 3']",
            ["upload hook failed", "| disk full"],
        ),
        (
            "power",
            "power = { run = ['sleep', '600'], timeout_seconds = 1 }",
            ["power hook took more than 1 s", "attempt 2 of 2"],
        ),
        (
            "acquire",
            "acquire.run = ['sh', '-c', 'echo acquire >> hooks; echo in use; false']",
            ["acquire hook failed", "| in use"],
        ),
        (
            "console",
            "console.serial.device = 'unplugged'",
            ["cannot open the console `unplugged`", "the survey"],
        ),
    ] {
        let lab = Lab::new(Kind::Tcp, BY_HOOK, SOUND).set(key, line);
        expect_words(&lab.run("--channel bhb", 4), &words);
        assert_eq!(lab.boots(), 0);
    }
}

#[test]
fn a_signal_releases_the_board() {
    for signal in [Signal::INT, Signal::TERM] {
        let lab = Lab::new(Kind::Tcp, BY_HOOK, |b, l, _| {
            in_second_channel(b, l, Fate::Die(""))
        });
        let mut child = lab
            .command(TWO_CHANNELS)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while lab.read("hooks").matches("power").count() <= SECOND_CHANNEL {
            assert_eq!(child.try_wait().unwrap(), None);
            sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(lab.boots(), SECOND_CHANNEL + 1);
        assert_eq!(lab.results()["channels"][0]["channel"], "bhb");
    }
}
