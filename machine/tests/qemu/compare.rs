//! Runs the same sequences on QEMU and on the model, and explains where they differ.

use crate::board::{emulator, image};
use crate::encoding::{self, Encoding};
use crate::harness::{self, Report, STEPS, ending, frame};
use crate::sequence::Sequence;
use std::fmt::Write;
use tpbench_machine::{Config, Machine, Model};

const SEQUENCES_PER_IMAGE: u64 = 1024;
const CYCLES_PER_SEQUENCE_LIMIT: u64 = 2_000_000;
const MISMATCHES_SHOWN: usize = 8;

#[derive(Debug, Default)]
pub struct Tally {
    pub sequences: u64,
    /// Instructions that certainly executed: they had no condition, and ran to their end.
    pub a32: u64,
    pub thumb: u64,
    /// How many of those two were VFP instructions.
    pub vfp: u64,
    /// Instructions that were compared too, but had a condition or took an exception.
    pub others: u64,
    /// Encodings that never did what their row says.
    pub unexercised: Vec<&'static str>,
}

/// Compares sequences with seeds from `first_seed` up, until `instructions` have executed.
pub fn run(first_seed: u64, instructions: u64) -> Result<Tally, String> {
    let encodings = encoding::all();
    let mut exercised = vec![false; encodings.len()];
    let mut tally = Tally::default();
    while tally.a32 + tally.thumb < instructions {
        let sequences: Vec<_> = (tally.sequences..tally.sequences + SEQUENCES_PER_IMAGE)
            .map(|index| Sequence::new(first_seed.wrapping_add(index), &encodings))
            .collect();
        for (sequence, endings) in sequences
            .iter()
            .zip(agreed_endings(&sequences, &encodings)?)
        {
            tally.add(sequence, endings, &encodings, &mut exercised);
        }
    }
    let missed = encodings
        .iter()
        .zip(exercised)
        .filter(|(_, exercised)| !exercised);
    tally.unexercised = missed.map(|(encoding, _)| encoding.name).collect();
    Ok(tally)
}

impl Tally {
    fn add(&mut self, sequence: &Sequence, endings: u32, all: &[Encoding], exercised: &mut [bool]) {
        self.sequences += 1;
        for (index, step) in sequence.steps.iter().enumerate() {
            let ending = (endings >> (2 * (STEPS - 1 - index))) & 3;
            let finished = ending == ending::SVC || (step.branch && ending != ending::DATA_ABORT);
            let (first, count) = (&all[step.encodings[0]], step.instructions.len() as u64);
            if finished && !step.conditional {
                *(if step.thumb {
                    &mut self.thumb
                } else {
                    &mut self.a32
                }) += count;
                self.vfp += u64::from(first.vfp);
            } else {
                self.others += count;
            }
            exercised[step.encodings[0]] |= if first.is("undefined") {
                ending == ending::UNDEFINED
            } else {
                finished && (!step.conditional || first.is("conditional"))
            };
        }
    }
}

/// What the guest sent, and why the model stopped early if it did.
fn on_model(elf: &[u8], sequences: usize) -> Result<(Vec<u32>, Option<String>), String> {
    let mut machine = Machine::boot(&Config::sabre(), elf, 0).map_err(|e| e.to_string())?;
    let stop = machine
        .run_to_end(CYCLES_PER_SEQUENCE_LIMIT * sequences as u64)
        .err();
    Ok((
        image::received_words(&machine.take_console()),
        stop.map(|e| e.to_string()),
    ))
}

fn on_qemu(elf: &[u8], expected_words: usize) -> Result<Vec<u32>, String> {
    let words = image::received_words(&emulator::run(elf)?.console);
    if words.len() != expected_words {
        return Err(format!(
            "QEMU reported {} words of {expected_words}",
            words.len()
        ));
    }
    Ok(words)
}

fn agreed_endings(sequences: &[Sequence], encodings: &[Encoding]) -> Result<Vec<u32>, String> {
    let elf = harness::build(sequences, Report::Summary);
    let qemu = on_qemu(&elf, 2 * sequences.len())?;
    let (model, stop) = on_model(&elf, sequences.len())?;
    if model == qemu {
        return stop.map_or(Ok(qemu.chunks(2).map(|summary| summary[1]).collect()), Err);
    }
    // A sequence that stopped the model is the last that it reached.
    let reached = sequences.len().min(model.len() / 2 + 1);
    let differs = |&i: &usize| model.get(2 * i..2 * i + 2) != qemu.get(2 * i..2 * i + 2);
    let explanations: Result<Vec<_>, _> = (0..reached)
        .filter(differs)
        .take(MISMATCHES_SHOWN)
        .map(|index| explain(&sequences[index], encodings))
        .collect();
    Err(explanations?.join("\n"))
}

/// Runs one sequence again with full reports, to find the step at which it goes wrong.
fn explain(sequence: &Sequence, encodings: &[Encoding]) -> Result<String, String> {
    let elf = harness::build(std::slice::from_ref(sequence), Report::Frames);
    let qemu = on_qemu(&elf, STEPS * frame::WORDS)?;
    let (model, stop) = on_model(&elf, 1)?;
    let mut model_frames = model.chunks_exact(frame::WORDS);
    let mut before = &sequence.state[..];
    for (index, (step, theirs)) in sequence
        .steps
        .iter()
        .zip(qemu.chunks(frame::WORDS))
        .enumerate()
    {
        let mut text = format!(
            "seed {}, step {index}: {}",
            sequence.seed,
            step.describe(encodings)
        );
        let Some(ours) = model_frames.next() else {
            return Ok(format!(
                "{text}\n  the model stopped: {}",
                stop.unwrap_or_default()
            ));
        };
        if ours != theirs {
            for word in (0..frame::WORDS).filter(|&word| ours[word] != theirs[word]) {
                let (name, was, qemu, model) = (name(word), before[word], theirs[word], ours[word]);
                let _ = write!(
                    text,
                    "\n  {name}: was {was:08x}, QEMU {qemu:08x}, model {model:08x}"
                );
            }
            return Ok(format!("{text}\n  r0 to r14 were {:x?}", &before[..15]));
        }
        before = theirs;
    }
    Ok(format!(
        "seed {}: differs only when it runs after other sequences",
        sequence.seed
    ))
}

fn name(word: usize) -> String {
    match word {
        frame::RETURN_ADDRESS => "the exception's lr".into(),
        frame::CPSR => "cpsr".into(),
        frame::ENDING => "exception (0 undefined, 1 svc, 2 prefetch abort, 3 data abort)".into(),
        frame::FAULT_STATUS => "fault status".into(),
        frame::FAULT_ADDRESS => "fault address".into(),
        frame::FPSCR => "fpscr".into(),
        frame::MEMORY_HASH => "hash of memory".into(),
        frame::VFP.. => format!("d{}[{}]", (word - frame::VFP) / 2, (word - frame::VFP) % 2),
        _ => format!("r{word}"),
    }
}
