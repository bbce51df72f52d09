//! The guests' start-up code for each instruction set, through the files in examples/guests/.

mod common;

use std::fs;

use common::host::{Needs, has, path_from, skip};
use common::{costs, sources, try_run};
use tpbench_datasets::{Choices, Plan, Results, TargetFile};
use tpbench_runners::open_target;

const SAMPLES: u64 = 40;
/// Sizes that the survey would otherwise take long to measure.
const SIZES: &str = "tlb_entries = 64\nbtb_entries = 512\n";
const PARAMS: &str = "[guests.params]\n";

/// The example's text, where its QEMU and the compiler are installed.
fn example(name: &str, isa: &str) -> Option<String> {
    for tool in [&format!("qemu-system-{isa}"), "clang", "ld.lld"] {
        if !has(tool) {
            return None;
        }
    }
    let text = fs::read_to_string(format!("examples/guests/{name}.toml")).unwrap();
    let text = match text.contains(PARAMS) {
        true => text.replace(PARAMS, &format!("{PARAMS}{SIZES}")),
        false => format!("{text}{PARAMS}{SIZES}"),
    };
    Some(format!("stall_seconds = 120\n{text}"))
}

fn choose(channels: &[&str]) -> Choices {
    Choices {
        channels: channels.iter().map(|&name| name.to_owned()).collect(),
        samples: Some(SAMPLES),
        ..Choices::default()
    }
}

/// Every sample must pair, so the example's time may not depend on the host's.
fn run_in_step(target: &str, channels: &[&str]) -> Results {
    let results = try_run(target, &choose(channels), &sources()).unwrap();
    assert_eq!(results.skipped, []);
    assert_eq!(results.channels.len(), channels.len());
    for result in &results.channels {
        let pairing = result.pairing;
        let counts = (pairing.paired, pairing.lost_lines);
        assert_eq!(counts, (SAMPLES, 0), "{result:#?}");
    }
    results
}

fn runs_with_no_kernel(isa: &str, counter: &str, trap: &str) {
    let Some(target) = example(&format!("bare-{isa}"), isa) else {
        return;
    };
    // It runs generated code, which lies in each image's own memory.
    let results = run_in_step(&target, &["l1i"]);
    assert_eq!(results.target.platform.timer.name, counter);

    let trapping = "#include \"harness/channel.h\"
        static tp_ticks measure(struct tp_switch arrival) { (void)arrival; __builtin_trap(); }
        const struct tp_probe tp_probe_l1d = {.measure = measure};";
    let sources = sources().with("probes/l1d.c", trapping);
    let error = try_run(&target, &choose(&["l1d"]), &sources).unwrap_err();
    assert!(error.to_string().contains(trap), "{error}");
}

#[test]
fn x86_64_runs_with_no_kernel_and_tells_of_a_trap() {
    // This processor has no RDTSCP, so the first counter traps.
    runs_with_no_kernel("x86_64", "rdtsc", "trap 0x00000006");
}

#[test]
fn aarch64_runs_with_no_kernel_and_tells_of_a_trap() {
    runs_with_no_kernel("aarch64", "cntvct", "trap 0xf2000001");
}

#[test]
fn riscv64_runs_with_no_kernel_and_tells_of_a_trap() {
    runs_with_no_kernel("riscv64", "rdtime", "trap 0x00000002");
}

#[test]
fn a_pc_has_other_counters_and_a_missing_one_leads_on() {
    let Some(target) = example("bare-x86_64", "x86_64") else {
        return;
    };
    for (asked, machine, taken, hz) in [
        ("hpet", "pc", "hpet", Some(100_000_000)),
        ("acpi-pm", "pc", "acpi-pm", Some(3_579_545)),
        ("hpet", "pc,hpet=off", "rdtsc", None),
    ] {
        let text = target
            .replace("[guests]", &format!("[guests]\ncounter = \"{asked}\""))
            .replace("\"-cpu\"", &format!("\"-M\", \"{machine}\", \"-cpu\""));
        let file = TargetFile::parse("test", &text).unwrap();
        let plan = Plan::new(file, &Choices::default()).unwrap();
        let backend = open_target(&plan, &sources()).unwrap();
        let timer = &backend.target.platform.timer;
        assert_eq!(timer.name, taken);
        assert_eq!(timer.hz, hz.unwrap_or(timer.hz));
    }
}

fn xen() -> Option<String> {
    path_from("XEN", Needs::Package, "an arm64 Xen image")?;
    example("xen", "aarch64").filter(|_| has("fdtput"))
}

#[test]
fn two_guests_of_xen_share_a_core_and_a_console() {
    if let Some(target) = xen() {
        let results = run_in_step(&target, &["l1d"]);
        assert_eq!(results.target.platform.timer.name, "cntpct");
    }
}

#[test]
fn the_guests_of_xen_run_benchmarks() {
    let Some(target) = xen() else {
        return;
    };
    let choices = Choices {
        runs: Some(1),
        ..costs("switch", "raw")
    };
    let results = try_run(&target, &choices, &sources()).unwrap();
    assert_eq!(results.skipped, []);
    assert!(!results.overheads.is_empty());
}

/// These guests keep the host's time, so a busy host may cost every pair. Both must still finish.
fn runs_in_two_qemus(isa: &str, counter: &str) {
    let Some(target) = example(&format!("qemu-{isa}"), isa) else {
        return;
    };
    let results = try_run(&target, &choose(&["l1d"]), &sources()).unwrap();
    assert_eq!(results.target.platform.timer.name, counter);
    let result = &results.channels[0];
    let doubts = result.doubts.iter().flatten();
    let mut stalls = doubts.filter(|doubt| doubt.code == "stalled");
    assert!(
        stalls.all(|stall| stall.message.contains("out of step")),
        "{result:#?}"
    );
    if result.pairing.paired == 0 {
        skip(Needs::Host, "the host was too busy for any sample to pair");
    }
}

#[test]
#[ignore = "waits out its slices in real time"]
fn aarch64_guests_run_in_a_qemu_each() {
    runs_in_two_qemus("aarch64", "cntvct");
}

#[test]
#[ignore = "waits out its slices in real time"]
fn riscv64_guests_run_in_a_qemu_each() {
    runs_in_two_qemus("riscv64", "rdtime");
}

#[test]
fn the_other_examples_are_valid() {
    for name in ["qemu-aarch64", "qemu-riscv64", "xen", "bao"] {
        let text = fs::read_to_string(format!("examples/guests/{name}.toml")).unwrap();
        let file = TargetFile::parse(name, &text).unwrap();
        Plan::new(file, &Choices::default()).unwrap();
    }
}
