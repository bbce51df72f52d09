//! Times the same images on QEMU and on a model, and prints a table.

use crate::board::emulator::{self, Board};
use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

/// The fastest run counts, since other load on the host only ever slows one down.
const RUNS: usize = 5;

/// One run on a model.
pub struct Lap {
    pub elapsed: Duration,
    pub instructions: u64,
    pub console: Vec<u8>,
}

type Model = fn(&[u8]) -> Result<Lap, tpbench_machine::Error>;

/// Millions of instructions a second on QEMU and on the model.
fn measure(board: &Board, on_model: Model, elf: &[u8]) -> Result<(f64, f64), Box<dyn Error>> {
    let (mut qemu, mut model, mut instructions) = (Duration::MAX, Duration::MAX, 0);
    for _ in 0..RUNS {
        let (run, lap) = (emulator::run_on(board, elf)?, on_model(elf)?);
        if lap.console != run.console {
            return Err("QEMU and the model computed different results".into());
        }
        (qemu, model) = (qemu.min(run.elapsed), model.min(lap.elapsed));
        instructions = lap.instructions;
    }
    let speed = |time: Duration| instructions as f64 / 1e6 / time.as_secs_f64();
    Ok((speed(qemu), speed(model)))
}

/// `goal` is the least ratio of the model's speed to QEMU's.
pub fn report(
    board: &Board,
    on_model: Model,
    images: &[(&str, Vec<u8>)],
    goal: Option<f64>,
) -> ExitCode {
    let aim = goal.map_or(String::new(), |goal| {
        format!("; the goal is a ratio of {goal:.3}")
    });
    println!("Millions of instructions a second, best of {RUNS}{aim}");
    println!(
        "{:<20}{:>8}{:>8}{:>8}",
        "workload", "QEMU", "model", "ratio"
    );
    for (name, elf) in images {
        match measure(board, on_model, elf) {
            Ok((qemu, model)) => {
                let ratio = model / qemu;
                let missed = goal.is_some_and(|goal| ratio < goal);
                let note = if missed { "  below the goal" } else { "" };
                println!("{name:<20}{qemu:>8.0}{model:>8.0}{ratio:>8.3}{note}");
            }
            Err(error) => {
                eprintln!("error: {name}: {error}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}
