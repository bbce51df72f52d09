//! Measures the estimator against channels whose MI is known, and prints Markdown tables.
//!
//!     cargo run --release -p mi-estimator --example calibrate -- --help

mod channels;
mod goals;
mod maxima;
#[path = "../../tests/channels/memory.rs"]
#[allow(dead_code)]
mod memory;
mod report;
mod rivals;
mod scaling;
mod source;
mod speed;
mod trace;
mod trials;
mod views;

use std::collections::BTreeSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use report::Report;
use source::Source;
use trials::Trials;

/// Measures the estimator against channels whose MI is known. Exits with 1 if a goal is missed.
#[derive(Parser)]
struct Arguments {
    /// 1 accuracy, 2 no false closed, 3 false alarms, 4 intervals, 5 power, 6 a real trace,
    /// 7 time and memory, 8 memory and vectors, 9 false alarms with memory, 10 speed,
    /// 11 real traces with random inputs, capacity
    #[arg(long, value_delimiter = ',', default_value = "1,2,3,4,5,6,7,8,9,10,11,capacity",
          value_parser = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "capacity"])]
    goals: Vec<String>,
    /// For goal 6: matrix1.samples of channel-bench-tools, unpacked
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// For goal 10: the tpbench binary
    #[arg(long, value_name = "FILE", requires = "baseline")]
    tpbench: Option<PathBuf>,
    /// For goal 10: a Python script that takes a CSV file and prints its seconds last
    #[arg(long, value_name = "FILE", requires = "tpbench")]
    baseline: Option<PathBuf>,
    /// For goal 11: files of `input output` lines
    #[arg(long, value_name = "FILE", num_args = 1..)]
    random_traces: Vec<PathBuf>,
    /// Only these channels
    #[arg(long, value_delimiter = ',',
          value_parser = channel_names())]
    channels: Vec<String>,
    /// At most this many seeds for any figure
    #[arg(long, default_value = "1000")]
    seeds: NonZeroUsize,
    /// The seed to count from
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// Print each channel's true MI in bits, and stop
    #[arg(long)]
    list: bool,
    #[arg(long, hide = true)]
    time_alone: bool,
}

fn channel_names() -> PossibleValuesParser {
    let others = [
        &memory::LEAKS[..],
        &memory::OTHER_LEAKS,
        &[memory::THIN],
        &memory::NULLS,
    ]
    .concat();
    let names = channels::ALL.iter().map(|channel| channel.name);
    let names: BTreeSet<_> = names
        .chain(others.iter().map(|channel| channel.name))
        .collect();
    PossibleValuesParser::new(names)
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(met) => ExitCode::from(u8::from(!met)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> io::Result<bool> {
    let chosen = &arguments.channels;
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|own| own == name);
    let sources: Vec<Source> = channels::ALL
        .into_iter()
        .filter(|channel| is_chosen(channel.name))
        .map(Source::new)
        .collect();
    if arguments.list {
        for source in &sources {
            println!("{:16} {:9.6}", source.name(), source.mi_bits);
        }
        return Ok(true);
    }
    if arguments.time_alone {
        return sources
            .iter()
            .try_for_each(scaling::time_alone)
            .map(|()| true);
    }

    let trials = &mut Trials::new(arguments.first_seed, arguments.seeds.get());
    let mut reports = Vec::new();
    for goal in &arguments.goals {
        let start = Instant::now();
        reports.extend(match goal.as_str() {
            "1" => Some(goals::accuracy(&sources, trials)),
            "2" => Some(goals::no_false_closed(&sources, trials)),
            "3" => Some(goals::false_alarms(&sources, trials)),
            "4" => Some(goals::intervals(&sources, trials)),
            "5" => Some(goals::power(&sources, trials)),
            "6" if arguments.trace.is_none() => {
                eprintln!("goal 6 is left out: name its file with --trace");
                continue;
            }
            "6" => arguments.trace.as_deref().map(trace::trace).transpose()?,
            "7" => Some(scaling::scaling(&sources)?),
            "8" => Some(views::memory(is_chosen, trials)),
            "9" => Some(views::nulls(is_chosen, trials)),
            "10" => {
                let overlap = sources.iter().find(|source| source.name() == "overlap");
                let commands = arguments
                    .tpbench
                    .as_deref()
                    .zip(arguments.baseline.as_deref());
                Some(speed::speed(overlap, commands)?)
            }
            "11" => Some(trace::random_inputs(&arguments.random_traces)?),
            _ => {
                maxima::print(&sources, trials);
                None
            }
        });
        println!();
        eprintln!("goal {goal} took {:.0} s", start.elapsed().as_secs_f64());
    }
    println!("| goal | outcome |\n|---|---|");
    reports
        .iter()
        .for_each(|report| println!("{}", report.summary()));
    Ok(reports.iter().all(Report::met))
}
