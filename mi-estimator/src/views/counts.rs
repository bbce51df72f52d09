//! A view's table: its samples counted by bin, by earlier inputs and by input, in that nesting.

use std::ops::Range;

use super::catalogue::{REACH, View};
use super::ranks::Ranks;
use crate::Samples;

/// Cells are worked out for this many samples at a time, which stay in the first cache.
const BATCH: usize = 1024;

/// A view of particular samples.
pub(super) struct Counter<'a> {
    rows: &'a [u16],
    pub inputs: usize,
    earlier: &'a [usize],
    stretch: Option<usize>,
    /// The numbers that make up a bin, each with its offset from the input.
    factors: Vec<(&'a Ranks, i32)>,
}

impl<'a> Counter<'a> {
    pub fn new(samples: &'a Samples, view: &'a View, ranks: &'a [Ranks]) -> Self {
        let at = |&offset| ranks.iter().map(move |ranks| (ranks, offset));
        Self {
            rows: samples.rows(),
            inputs: samples.input_count(),
            earlier: &view.earlier,
            stretch: view.stretch,
            factors: view.offsets.iter().flat_map(at).collect(),
        }
    }

    /// The same view of other inputs.
    pub fn of_rows(&self, rows: &'a [u16]) -> Self {
        Self {
            rows,
            factors: self.factors.clone(),
            ..*self
        }
    }

    /// The cells in one bin: the combinations of the stretch, the earlier inputs and the input.
    pub fn keys(&self) -> usize {
        self.stretches() * self.inputs.pow(self.earlier.len() as u32 + 1)
    }

    fn stretches(&self) -> usize {
        self.stretch
            .map_or(1, |length| self.rows.len().div_ceil(length))
    }

    pub fn bins(&self, level: usize) -> usize {
        let counts = self.factors.iter().map(|factor| factor.0.bin_count(level));
        counts.product()
    }

    /// The finest level with at most this many cells, or else the coarsest.
    pub fn finest_level(&self, most_cells: usize) -> usize {
        let depth = self.factors.iter().map(|factor| factor.0.depth()).max();
        let fits = |&level: &usize| self.bins(level) * self.keys() <= most_cells;
        (1..depth.unwrap_or(0)).take_while(fits).last().unwrap_or(0)
    }

    pub fn table(&self, level: usize, spans: &[Range<usize>]) -> Vec<u32> {
        let mut table = vec![0; self.bins(level) * self.keys()];
        for span in spans {
            self.visit(level, span.clone(), |cell| table[cell] += 1);
        }
        table
    }

    /// Calls `visit` with each sample's cell. Samples near either end lack their neighbours, and
    /// are left out.
    #[inline(always)]
    pub fn visit(&self, level: usize, span: Range<usize>, mut visit: impl FnMut(usize)) {
        let end = span.end.min(self.rows.len().saturating_sub(REACH));
        let mut buffer = [0; BATCH];
        for start in (span.start.max(REACH)..end).step_by(BATCH) {
            let numbers = &mut buffer[..BATCH.min(end - start)];
            numbers.fill(0);
            for &(ranks, offset) in &self.factors {
                let codes = &ranks.codes[start.wrapping_add_signed(offset as isize)..];
                let (bins, count) = (ranks.bins_at(level), ranks.bin_count(level));
                if count == bins.len() {
                    append(numbers, count, codes.iter().copied());
                } else {
                    append(
                        numbers,
                        count,
                        codes.iter().map(|&code| bins[usize::from(code)]),
                    );
                }
            }
            if let Some(length) = self.stretch {
                let stretches = (start..).map(|at| (at as u32 / length as u32) as u16);
                append(numbers, self.stretches(), stretches);
            }
            for distance in self.earlier {
                append(
                    numbers,
                    self.inputs,
                    self.rows[start - distance..].iter().copied(),
                );
            }
            for (&number, &row) in numbers.iter().zip(&self.rows[start..]) {
                visit(usize::from(number) * self.inputs + usize::from(row));
            }
        }
    }

    /// The table at this level, from that of the next finer one.
    pub fn coarser(&self, level: usize, finer: &[u32]) -> Vec<u32> {
        let mut parents = vec![0];
        for (ranks, _) in &self.factors {
            let (own, count) = (ranks.parents(level), ranks.bin_count(level));
            let within = |outer: &usize| {
                let first = outer * count;
                own.iter().map(move |inner| first + inner)
            };
            parents = parents.iter().flat_map(within).collect();
        }
        let keys = self.keys();
        let mut table = vec![0; self.bins(level) * keys];
        for (bin, parent) in finer.chunks_exact(keys).zip(parents) {
            add(&mut table[parent * keys..], bin);
        }
        table
    }

    /// The counts of all bins together.
    pub fn totals(&self, table: &[u32]) -> Vec<u32> {
        let mut totals = vec![0; self.keys()];
        (table.chunks_exact(self.keys())).for_each(|bin| add(&mut totals, bin));
        totals
    }
}

/// Appends one digit to each number. No view has 65,536 combinations of a bin and what is known.
#[inline(always)]
fn append(numbers: &mut [u16], base: usize, digits: impl Iterator<Item = u16>) {
    for (number, digit) in numbers.iter_mut().zip(digits) {
        *number = *number * base as u16 + digit;
    }
}

fn add(sums: &mut [u32], counts: &[u32]) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum += count;
    }
}
