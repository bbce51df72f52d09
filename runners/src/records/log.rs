//! Gathers one job's records from a console.

use std::collections::BTreeMap;

use super::lines::Lines;
use super::record::{Body, Domain, Record, Slot, records};

/// Why a job did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A domain declined it.
    Skipped(String),
    /// A domain gave up.
    Failed(String),
    /// The console did, which another attempt may mend.
    Stopped(String),
}

impl Ending {
    pub fn reason(self) -> String {
        let (Self::Skipped(why) | Self::Failed(why) | Self::Stopped(why)) = self;
        why
    }
}

#[derive(Debug, Default)]
struct Side {
    slots: Vec<Slot>,
    next_sequence: u64,
    batches: u64,
    done: bool,
}

#[derive(Debug, Default)]
pub struct Log {
    tag: u64,
    lines: Lines,
    sides: [Side; 2],
    /// How many outputs the probe has, once it has printed a vector.
    width: Option<u64>,
    /// By their place among all of the job's.
    outputs: BTreeMap<u64, u64>,
    pub lost_lines: u64,
    /// Those of the lost lines that may have held facts.
    pub lost_reports: u64,
    pub facts: BTreeMap<String, u64>,
    pub words: BTreeMap<String, String>,
    pub ending: Option<Ending>,
}

impl Log {
    pub fn new(tag: u32) -> Self {
        Self {
            tag: tag.into(),
            ..Self::default()
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for line in self.lines.feed(bytes) {
            records(&line).for_each(|record| self.take(record));
        }
    }

    fn take(&mut self, record: Record) {
        let side = &mut self.sides[record.domain as usize];
        // A line that a terminal server repeats must not become a second sample.
        if record.tag != self.tag || record.sequence < side.next_sequence {
            return;
        }
        let lost = record.sequence - side.next_sequence;
        self.lost_lines = self.lost_lines.saturating_add(lost);
        // Facts follow a batch's slots, and each batch's facts take the place of the last's.
        if !matches!(record.body, Body::Slots(_) | Body::Outputs { .. }) {
            self.lost_reports = self.lost_reports.saturating_add(lost);
        }
        side.next_sequence = record.sequence.saturating_add(1);
        match record.body {
            Body::Slots(slots) => side.slots.extend(slots),
            Body::Outputs {
                width,
                first,
                values,
            } => {
                self.width.get_or_insert(width);
                self.outputs.extend((first..).zip(values));
            }
            Body::BatchEnd(batch) => side.batches = batch.saturating_add(1),
            Body::Done => side.done = true,
            Body::Fact(key, value) => drop(self.facts.insert(key, value)),
            Body::Word(key, word) => drop(self.words.insert(key, word)),
            Body::Skip(reason) => drop(self.ending.get_or_insert(Ending::Skipped(reason))),
            Body::Fail(reason) => drop(self.ending.get_or_insert(Ending::Failed(reason))),
        }
    }

    /// Whether both domains have printed at least this many batches, or all that they will.
    pub fn has_batches(&self, batches: u64) -> bool {
        self.sides
            .iter()
            .all(|side| side.done || side.batches >= batches)
    }

    pub fn fact(&self, key: &str) -> u64 {
        self.facts.get(key).copied().unwrap_or(0)
    }

    pub fn probe_is_done(&self) -> bool {
        self.sides[Domain::Probe as usize].done
    }

    /// Removes the outputs of the probe's slot, whose value is their sum. `None` if any was lost.
    pub fn take_outputs(&mut self, index: u64, value: u64) -> Option<Vec<f64>> {
        let Some(width) = self.width else {
            return Some(vec![value as f64]);
        };
        let places = index * width..(index + 1) * width;
        let outputs = places.map(|place| Some(self.outputs.remove(&place)? as f64));
        outputs.collect()
    }

    /// Removes the slots numbered below `end`: the probe's, then the sender's.
    pub fn take_slots(&mut self, end: u64) -> [Vec<Slot>; 2] {
        let sides = self.sides.each_mut();
        sides.map(|side| side.slots.extract_if(.., |slot| slot.index < end).collect())
    }
}
