//! Gathers one job's records from a console.

use std::collections::BTreeMap;
use std::mem;

use super::line::{Body, Domain, MAX_LINE_BYTES, Record, Slot, records};

/// An ending that a domain announced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Skipped(String),
    Failed(String),
}

#[derive(Debug, Default)]
struct Side {
    slots: Vec<Slot>,
    next_sequence: u64,
    batches: u64,
    done: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    tag: u64,
    unfinished_line: Vec<u8>,
    sides: [Side; 2],
    pub lost_lines: u64,
    /// Those of the lost lines that may have held facts.
    pub lost_reports: u64,
    pub facts: BTreeMap<String, u64>,
    pub words: BTreeMap<String, String>,
    pub outcome: Option<Outcome>,
}

impl Log {
    pub fn new(tag: u32) -> Self {
        Self {
            tag: tag.into(),
            ..Self::default()
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let mut line = mem::take(&mut self.unfinished_line);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || line.len() > MAX_LINE_BYTES {
                records(&line).for_each(|record| self.take(record));
                line.clear();
            }
        }
        self.unfinished_line = line;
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
        if !matches!(record.body, Body::Slots(_)) {
            self.lost_reports = self.lost_reports.saturating_add(lost);
        }
        side.next_sequence = record.sequence.saturating_add(1);
        match record.body {
            Body::Slots(slots) => side.slots.extend(slots),
            Body::BatchEnd(batch) => side.batches = batch.saturating_add(1),
            Body::Done => side.done = true,
            Body::Fact(key, value) => drop(self.facts.insert(key, value)),
            Body::Word(key, word) => drop(self.words.insert(key, word)),
            Body::Skip(reason) => drop(self.outcome.get_or_insert(Outcome::Skipped(reason))),
            Body::Fail(reason) => drop(self.outcome.get_or_insert(Outcome::Failed(reason))),
        }
    }

    /// Whether both domains have printed at least this many batches, or all that they will.
    pub fn has_batches(&self, batches: u64) -> bool {
        self.sides
            .iter()
            .all(|side| side.done || side.batches >= batches)
    }

    pub fn probe_is_done(&self) -> bool {
        self.sides[Domain::Probe as usize].done
    }

    /// Removes the slots numbered below `end`: the probe's, then the sender's.
    pub fn take_slots(&mut self, end: u64) -> [Vec<Slot>; 2] {
        let sides = self.sides.each_mut();
        sides.map(|side| side.slots.extract_if(.., |slot| slot.index < end).collect())
    }
}
