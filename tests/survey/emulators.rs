//! An emulator is `untimed`, whatever its target file claims.

use std::fs;

use tpbench_datasets::{Choices, Plan, RunDir, TargetFile, Timing};
use tpbench_runners::{resume, verify};

use crate::common::host::has;
use crate::common::{assert_inconclusive, changed, list, run_in, sources};
use crate::{LINUX, opened, simulated, surveyed};

const NO_CACHES: &str = "MISS_TICKS 0";

#[test]
fn a_machine_with_no_caches_gives_a_short_untimed_run_that_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let choices = Choices {
        channels: list("l1d"),
        ..Choices::default()
    };
    let sources = simulated(&[NO_CACHES, "BUSY true", "STEP_TICKS 4000"]);
    let results = run_in(folder.path(), LINUX, &choices, &sources).unwrap();
    assert_eq!(results.target.timing, Timing::Untimed);
    assert!(results.target.notes[0].contains("no caches"));
    assert_inconclusive(&results.channels[0], "untimed");
    assert!(results.channels[0].pairing.paired <= 32);
    let (directory, results) = RunDir::load(folder.path()).unwrap();
    let (audit, _) = verify(&results, &directory).unwrap();
    assert!(audit.differences.is_empty(), "{:?}", audit.differences);
}

#[test]
fn a_translator_is_untimed_though_it_shows_its_hosts_caches() {
    let target = surveyed(LINUX, &simulated(&["NEW_JUMP_TICKS 4000"]));
    assert_eq!(target.timing, Timing::Untimed);
    assert!(target.notes[0].contains("translated"));
}

#[test]
fn a_busy_machine_or_a_coarse_timer_stays_hardware() {
    for step in ["STEP_TICKS 1", "STEP_TICKS 40000", "STEP_TICKS 4000000"] {
        let target = surveyed(LINUX, &simulated(&["BUSY true", step]));
        assert_eq!(target.timing, Timing::Hardware, "{step}");
    }
}

#[test]
fn a_run_on_hardware_does_not_go_on_under_an_emulator() {
    let plan = Plan::new(
        TargetFile::parse("test", LINUX).unwrap(),
        &Choices::default(),
    );
    let mut earlier = plan.unwrap().begin(&surveyed(LINUX, &simulated(&[])));
    let mut backend = opened(LINUX, &simulated(&[NO_CACHES]));
    let error = resume(&mut backend, &mut earlier).unwrap_err().to_string();
    assert!(error.contains("timing source"), "{error}");
}

/// The real walks, under a QEMU whose clock counts instructions.
#[test]
fn guests_under_qemu_cannot_claim_to_be_hardware() {
    if ["qemu-system-aarch64", "clang", "ld.lld"].map(has) != [true; 3] {
        return;
    }
    let file = fs::read_to_string("examples/guests/bare-aarch64.toml").unwrap();
    let file = changed(&file, "\"-m\",", "\"-icount\", \"shift=0\", \"-m\",");
    let file = changed(&file, "\"untimed\"", "\"hardware\"");
    let target = surveyed(&format!("stall_seconds = 120\n{file}"), &sources());
    assert_eq!(target.timing, Timing::Untimed);
    assert!(target.notes[0].contains("no caches"));
}
