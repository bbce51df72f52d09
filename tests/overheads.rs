//! The overhead benchmarks, on the real ports. Only the model's timing is ever asserted.

mod common;

use std::path::Path;

use common::host::tpbench_in;
use common::{costs, row, sources, try_run};
use tpbench_datasets::{Choices, Error, Only, Plan, RunDir, Sources, TargetFile};

const REF: &str = include_str!("../targets/ref-sabre.toml");
const LINUX: &str = include_str!("../targets/linux.toml");

/// With `splash`'s fft swapped for this body of `run`, and this answer from `check`.
fn with_fft(run: &str, check: bool) -> Sources {
    let text = format!(
        "#include \"workloads/splash/program.h\"
         static void setup(size_t bytes) {{ (void)bytes; }}
         static void reset(void) {{}}
         static void run(void) {{ {run} }}
         static bool check(void) {{ return {check}; }}
         const struct tp_program tp_program_fft = {{setup, reset, run, check, 4}};"
    );
    sources().with("workloads/splash/fft.c", &text)
}

fn only_fft(target: &str) -> String {
    target.replace(
        "name = \"splash\"",
        "name = \"splash\"\nvariants = [\"fft\"]",
    )
}

#[test]
fn the_reference_kernel_has_every_table_and_each_defence_shows_its_cost() {
    let results = try_run(
        REF,
        &costs("ipc,switch,flush,clone,syscall", "raw,protected"),
        &sources(),
    )
    .unwrap();
    assert!(results.complete && results.channels.is_empty());
    assert!(
        results
            .skipped
            .iter()
            .all(|skipped| skipped.variant == "fork-sh")
    );
    assert!(
        results
            .overheads
            .iter()
            .all(|o| o.runs == 1 && o.lower == o.upper && o.warnings.is_empty())
    );
    for (cheap, dear) in [
        ("ipc original in raw", "ipc colour-ready in raw"),
        ("switch idle in raw", "switch l2 in raw"),
        ("switch l2 in raw", "switch idle in protected"),
        ("switch idle in protected", "flush l1-direct in raw"),
        ("flush l1-direct in raw", "flush full-direct in raw"),
        ("flush l1-indirect in raw", "flush full-indirect in raw"),
        ("clone destroy in protected", "clone clone in protected"),
        ("syscall null in raw", "syscall stat in raw"),
        ("syscall fork-exit in raw", "syscall fork-exec in raw"),
    ] {
        let (low, high) = (row(&results, cheap).median, row(&results, dear).median);
        assert!(0.0 < low && low < high, "{cheap}: {low}, {dear}: {high}");
    }
    let (base, cloned) = (
        row(&results, "ipc original in raw"),
        row(&results, "ipc inter-colour in protected"),
    );
    assert_eq!(
        cloned.slowdown.as_ref().unwrap().median,
        cloned.median / base.median - 1.0
    );
    assert_eq!(cloned.unit, "cycles");
}

/// The work is a known number of cycles, so the stopwatch itself is what is tested.
#[test]
fn time_sharing_costs_the_pad_once_a_slice_and_never_the_other_domains_time() {
    let sources = with_fft("arch_delay(40000000);", true);
    let results = try_run(
        &only_fft(REF),
        &costs("splash", "colours-100,protected"),
        &sources,
    )
    .unwrap();
    let alone = row(&results, "splash fft in colours-100");
    assert_eq!(alone.suite, "Splash-2-style");
    let shared = row(&results, "splash fft in raw").median;
    assert!(
        (1.0..1.001).contains(&(shared / alone.median)),
        "{shared} {alone:?}"
    );
    let slowdown = row(&results, "splash fft in protected")
        .slowdown
        .clone()
        .unwrap();
    let pad_share = 62.5 / 10_000.0;
    assert!(
        (0.8..1.1).contains(&(slowdown.median / pad_share)),
        "{slowdown:?}"
    );
}

#[test]
fn work_that_outlasts_the_cycle_counter_is_timed_whole() {
    let waits = "for (int lap = 0; lap < 5; lap++) {
                     uint32_t now = (uint32_t)arch_counter();
                     arch_watch_cycles(now + 1000000000, 1000000);
                 }";
    let run = format!("uint64_t arch_watch_cycles(uint32_t, uint32_t); {waits}");
    let results = try_run(
        &only_fft(REF),
        &costs("splash", "colours-100"),
        &with_fft(&run, true),
    )
    .unwrap();
    assert_eq!(
        row(&results, "splash fft in colours-100").median.round(),
        6250.0
    );
}

#[test]
fn fewer_colours_slow_a_program_whose_data_no_longer_fits() {
    let sweep = "static volatile char *data;
                 if (!data) data = (char *)tp_memory(640 << 10, TP_CONTIGUOUS);
                 for (int at = 0; at < 640 << 10; at += 32) (void)data[at];";
    let scenarios = "colours-75,colours-50,cloned-100,cloned-50";
    let results = try_run(
        &only_fft(REF),
        &costs("splash", scenarios),
        &with_fft(sweep, true),
    )
    .unwrap();
    let slowed = scenarios.split(',').map(|scenario| {
        let overhead = row(&results, &format!("splash fft in {scenario}"));
        overhead.slowdown.as_ref().unwrap().median > 0.5
    });
    assert!(slowed.eq([false, true, false, true]), "{results:#?}");
}

fn once() -> Choices {
    Choices {
        runs: Some(1),
        ..costs("splash", "raw")
    }
}

#[test]
fn a_wrong_answer_is_an_error() {
    let error = try_run(&only_fft(LINUX), &once(), &with_fft("", false)).unwrap_err();
    assert!(matches!(error, Error::Target { .. }));
    assert_eq!(
        error.to_string(),
        "splash fft in raw failed: the program's answer is wrong"
    );
}

#[test]
fn a_counter_that_stops_is_an_error() {
    let stop = r#"__asm__ volatile("mcr p15, 0, %0, c9, c12, 2" :: "r"(1u << 31));"#;
    let choices = costs("splash", "colours-100");
    let error = try_run(&only_fft(REF), &choices, &with_fft(stop, true)).unwrap_err();
    assert!(error.to_string().contains("did not advance"), "{error}");
}

#[test]
fn every_benchmark_runs_on_qemu_and_none_passes_for_a_cost() {
    let choices = Choices {
        on: Some("qemu".to_owned()),
        only: Some(Only::Overheads),
        ..costs("", "protected")
    };
    let results = try_run(REF, &choices, &sources()).unwrap();
    row(&results, "splash geomean in protected");
    assert!(
        results
            .overheads
            .iter()
            .all(|overhead| overhead.warnings[0].code == "untimed")
    );
}

#[test]
fn rows_follow_the_flags_and_bring_their_baselines() {
    let plan = |choices: Choices| Plan::new(TargetFile::parse("test", REF).unwrap(), &choices);
    let rows = |choices| -> Vec<_> {
        let rows = plan(choices).unwrap().settings.overheads.rows;
        rows.iter().map(ToString::to_string).collect()
    };
    assert_eq!(
        rows(costs("ipc", "protected")),
        [
            "ipc original in raw",
            "ipc intra-colour in protected",
            "ipc inter-colour in protected"
        ]
    );
    let l1d = Choices {
        channels: vec!["l1d".to_owned()],
        ..Choices::default()
    };
    assert!(rows(l1d.clone()).is_empty() && rows(costs("", "silent")).is_empty());
    let only = Some(Only::Overheads);
    let runs = Some(0);
    for refused in [
        costs("ipcs", ""),
        costs("flush", "protected"),
        Choices { only, ..l1d },
        Choices { runs, ..once() },
    ] {
        assert!(matches!(plan(refused), Err(Error::Usage { .. })));
    }
}

fn tpbench(out: &Path, arguments: &str) -> String {
    let output = tpbench_in(".", arguments)
        .arg("--out")
        .arg(out)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

#[test]
fn linux_keeps_the_timings_behind_every_figure_and_takes_lost_ones_again() {
    let folder = tempfile::tempdir().unwrap();
    let text = tpbench(folder.path(), "run --only overheads --runs 2");
    assert!(
        text.contains("Splash-2-style") && text.contains("--runs 6"),
        "{text}"
    );
    let (directory, results) = RunDir::load(folder.path()).unwrap();
    assert_eq!((results.overheads.len(), results.unfinished()), (23, 0));
    for overhead in results
        .overheads
        .iter()
        .filter(|overhead| overhead.variant != "geomean")
    {
        let timings = overhead.timings.as_ref().unwrap();
        let samples = directory.read_samples(&timings.samples_file).unwrap();
        let again = timings.run_figures(&samples, Default::default(), &overhead.unit);
        assert_eq!((again.len(), &again), (2, &overhead.run_medians));
    }

    let lost = &row(&results, "ipc futex in raw")
        .timings
        .as_ref()
        .unwrap()
        .samples_file;
    std::fs::remove_file(folder.path().join(lost)).unwrap();
    assert!(tpbench(folder.path(), "run --resume --only overheads").contains("ipc is timed again"));
    let (_, resumed) = RunDir::load(folder.path()).unwrap();
    assert!(resumed.complete && folder.path().join(lost).exists());
    assert_eq!(resumed.overheads[2..], results.overheads[2..]);
}
