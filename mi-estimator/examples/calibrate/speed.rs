//! Ratios of times, each from turns taken in one run.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io};

use mi_estimator::Samples;

use crate::goals::SAMPLES;
use crate::memory::Memory;
use crate::report::Report;
use crate::source::Source;
use crate::trials::judge;

const TURNS: usize = 9;
const BASELINE_SAMPLES: usize = 255_790;

type Timing<'a> = &'a dyn Fn() -> io::Result<f64>;

/// `commands` are tpbench and the baseline.
pub fn speed(overlap: Option<&Source>, commands: Option<(&Path, &Path)>) -> io::Result<Report> {
    let method = format!(
        "Median seconds of {TURNS} turns each. Goal: 64 columns cost at most 30 times one, and the \
         baseline takes at least\n25 times as long as the whole command `tpbench estimate --shuffles 100`."
    );
    let headings = [
        "channel", "slower", "seconds", "quicker", "seconds", "ratio",
    ];
    let mut report = Report::new("10. Speed", &method, &headings);
    let mut row = |name: &str,
                   (slow, quick): (&str, &str),
                   [slower, quicker]: [f64; 2],
                   is_met: fn(f64) -> bool| {
        let seconds = |seconds: f64| format!("{seconds:.3}");
        let ratio = slower / quicker;
        let cells = [
            String::from(slow),
            seconds(slower),
            String::from(quick),
            seconds(quicker),
            format!("{ratio:.1}"),
        ];
        report.row(name, &cells, is_met(ratio));
    };
    for name in ["which-set", "which-set-faint", "null-sets"] {
        let (all, mut first) = (Memory::named(name).sample(SAMPLES, 0), Samples::new());
        for (input, output) in all.column(0) {
            first.push(input, output).map_err(io::Error::other)?;
        }
        let timings: [Timing; 2] = [&|| Ok(seconds(&all)), &|| Ok(seconds(&first))];
        row(
            name,
            ("64 columns", "the first"),
            medians(timings)?,
            |ratio| ratio <= 30.0,
        );
    }
    if let Some((source, (tpbench, baseline))) = overlap.zip(commands) {
        let file = env::temp_dir().join(format!("calibrate-{}.csv", std::process::id()));
        let mut text = "input,output\n".to_owned();
        for (input, output) in source.sample(BASELINE_SAMPLES, 0).iter() {
            _ = writeln!(text, "{input},{output}");
        }
        fs::write(&file, text)?;
        let ours = || {
            let start = Instant::now();
            output(
                Command::new(tpbench)
                    .args(["estimate", "--shuffles", "100"])
                    .arg(&file),
            )?;
            Ok(start.elapsed().as_secs_f64())
        };
        let theirs = || {
            let said = output(Command::new("python3").args([baseline, &file]))?;
            let last = said
                .split_whitespace()
                .last()
                .and_then(|word| word.parse().ok());
            last.ok_or_else(|| io::Error::other("the baseline must print its seconds last"))
        };
        let found = medians([&theirs, &ours]);
        fs::remove_file(&file)?;
        row(source.name(), ("baseline", "tpbench"), found?, |ratio| {
            ratio >= 25.0
        });
    }
    Ok(report)
}

fn seconds(samples: &Samples) -> f64 {
    let start = Instant::now();
    black_box(judge(samples, 0, true));
    start.elapsed().as_secs_f64()
}

fn output(command: &mut Command) -> io::Result<String> {
    let output = command.output();
    let failed = |why| io::Error::other(format!("{command:?} failed: {why}"));
    match output.map_err(|error| failed(error.to_string()))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        output => Err(failed(String::from_utf8_lossy(&output.stderr).into())),
    }
}

fn medians(timings: [Timing; 2]) -> io::Result<[f64; 2]> {
    let mut all = [Vec::new(), Vec::new()];
    for _ in 0..TURNS {
        for (seconds, timing) in all.iter_mut().zip(timings) {
            seconds.push(timing()?);
        }
    }
    Ok(all.map(|mut seconds| {
        seconds.sort_by(f64::total_cmp);
        seconds[TURNS / 2]
    }))
}
