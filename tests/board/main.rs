//! The board transport, against the model and QEMU behind a terminal and a loopback port.

#[path = "../common/mod.rs"]
mod common;
mod fake;
mod faults;
mod files;
mod lab;
mod wire;

use common::host::has;
use fake::QEMU;
use lab::{BY_HOOK, Lab, SOUND, TFTP, YMODEM};
use wire::Kind;

const UNTIMED: &str = "timing = 'untimed'";

#[track_caller]
fn expect_run(lab: Lab, timing: &str, verdict: &str) -> Lab {
    // QEMU is slow, and has nothing to show.
    let samples = if timing == "untimed" { 16 } else { 200 };
    let lab = lab.set("samples", &format!("samples = {samples}"));
    lab.run("--channel bhb --all-samples", 0);
    let results = lab.results();
    assert_eq!(results["settings"]["on"], "board");
    assert_eq!(results["target"]["timing"], timing);
    let result = &results["channels"][0];
    assert_eq!(result["estimate"]["verdict"], verdict, "{result:#}");
    assert_eq!(result["pairing"]["paired"], samples);
    assert_eq!(result["pairing"]["lost_lines"], 0);
    lab
}

#[test]
#[ignore = "runs many jobs on a model"]
fn every_console_and_way_of_loading_finds_the_leak() {
    for (kind, loading) in [
        (Kind::Serial, YMODEM),
        (Kind::Telnet, YMODEM),
        (Kind::Tcp, TFTP),
        (Kind::Serial, BY_HOOK),
    ] {
        let lab = Lab::new(kind, loading, SOUND);
        let lab = expect_run(lab, "model", "leak");
        // The survey, the measurement and two controls.
        assert_eq!(lab.boots(), 4);
    }
}

#[test]
fn a_board_is_hardware_unless_its_file_says_otherwise() {
    let lab = Lab::new(Kind::Tcp, BY_HOOK, SOUND).set("timing", "");
    expect_run(lab, "hardware", "leak");
}

#[test]
fn qemu_runs_behind_a_terminal_and_a_port() {
    for kind in [Kind::Serial, Kind::Telnet]
        .into_iter()
        .filter(|_| has("qemu-system-arm"))
    {
        let lab = Lab::build(kind, TFTP, SOUND, true).set("timing", UNTIMED);
        expect_run(lab, "untimed", "inconclusive");
    }
}

#[test]
fn a_program_can_be_the_console_but_qemu_never_passes_for_hardware() {
    if !has("qemu-system-arm") {
        return;
    }
    let words = format!("qemu-system-arm {QEMU} {{image}}");
    let console = format!("{{ command = {:?} }}", Vec::from_iter(words.split(' ')));
    let lab = || Lab::without_board(&console, BY_HOOK).set("power", "");
    expect_run(lab().set("timing", UNTIMED), "untimed", "inconclusive");
    for timing in ["", "timing = 'model'"] {
        let said = lab().set("timing", timing).run("--channel l1d", 4);
        assert!(said.contains("no running cycle counter"), "{said}");
    }
}

#[test]
fn the_risc_v_kernel_runs_behind_a_console_too() {
    if !has("qemu-system-riscv64") {
        return;
    }
    let words = "qemu-system-riscv64 -M virt -m 64M -bios none -display none -monitor none \
                 -serial stdio -icount shift=0,sleep=off -kernel {image}";
    let console = format!("{{ command = {:?} }}", Vec::from_iter(words.split(' ')));
    let lab = |loading| {
        let lab = Lab::without_board(&console, loading).set("power", "");
        lab.set("extends", "extends = 'ref-riscv'")
    };
    expect_run(
        lab(BY_HOOK).set("timing", UNTIMED),
        "untimed",
        "inconclusive",
    );
    // The survey finds no caches.
    let claimed = lab(BY_HOOK).set("timing", "");
    expect_run(claimed, "untimed", "inconclusive");
    let said = lab(YMODEM).run("--channel l1d", 2);
    assert!(said.contains("U-Boot"), "{said}");
}
