//! Time and memory against the number of samples.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use crate::report::Report;
use crate::source::Source;
use crate::trials::judge;

const SAMPLES: [usize; 3] = [250_000, 2_500_000, 25_000_000];
/// A short timing could fall wholly into one of the host's quiet spells, and a long one cannot.
const LEAST_TIME: Duration = Duration::from_secs(8);
/// Few values, many inputs, many values, and runs: each takes its own path through the estimator.
const CHANNELS: [&str; 4] = ["overlap", "many-inputs", "tail", "null-drift-runs"];

pub fn scaling(sources: &[Source]) -> io::Result<Report> {
    let method = "Mean seconds for one estimate, over at least three and at least eight seconds, and the \
                  process's peak memory.\nGoal: ten times the samples cost at most 12 times the \
                  time, and 25 million fit in 500 MB.";
    let headings = [
        "channel",
        "250,000",
        "2,500,000",
        "25,000,000",
        "worst ratio",
        "MB",
    ];
    let mut report = Report::new("7. Time and memory", method, &headings);
    for source in sources.iter().filter(|s| CHANNELS.contains(&s.name())) {
        // A process of its own keeps the other goals out of the peak.
        let child = Command::new(env::current_exe()?)
            .args(["--time-alone", "--channels", source.name()])
            .stderr(Stdio::inherit())
            .output()?;
        let text = String::from_utf8_lossy(&child.stdout);
        let figures: Vec<f64> = text.split_whitespace().flat_map(str::parse).collect();
        let &[small, middle, large, megabytes] = &figures[..] else {
            return Err(io::Error::other(format!(
                "timing {} ended with {}",
                source.name(),
                child.status
            )));
        };
        let ratio = f64::max(middle / small, large / middle);
        let mut cells = [small, middle, large]
            .map(|seconds| format!("{seconds:.3}"))
            .to_vec();
        cells.extend([format!("{ratio:.1}"), format!("{megabytes:.0}")]);
        report.row(source.name(), &cells, ratio <= 12.0 && megabytes <= 500.0);
    }
    Ok(report)
}

/// Prints the seconds for each number of samples, then the peak memory in MB.
pub fn time_alone(source: &Source) -> io::Result<()> {
    for count in SAMPLES {
        let samples = source.sample(count, 0);
        let (start, mut turns) = (Instant::now(), 0);
        while turns < 3 || start.elapsed() < LEAST_TIME {
            std::hint::black_box(judge(&samples, turns, true));
            turns += 1;
        }
        println!("{}", start.elapsed().as_secs_f64() / turns as f64);
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak_kib: f64 = status
        .lines()
        .find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        })
        .ok_or_else(|| {
            io::Error::other("peak memory needs Linux's /proc; leave goal 7 out of --goals")
        })?;
    println!("{}", peak_kib * 1024.0 / 1e6);
    Ok(())
}
