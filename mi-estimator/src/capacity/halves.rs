//! The samples in two random halves, counted per input and bin at one level.

use crate::levels::Levels;
use crate::random::Random;
use crate::table::{Layout, Table};

/// Levels with more occupied cells are left out, which bounds the time and the memory.
const MOST_CELLS: usize = 3_000_000;
/// An input with fewer samples in either half can be neither learnt nor scored.
const LEAST_SAMPLES: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    row: u16,
    pub counts: [u32; 2],
}

impl Cell {
    pub fn row(&self) -> usize {
        self.row.into()
    }
}

struct Bin {
    /// Where its cells end.
    end: u32,
    /// Its share of all the samples.
    share: f64,
    /// The first level that parts it from the next bin.
    split: u8,
}

pub(super) struct Halves {
    level: usize,
    /// The occupied cells, bin by bin.
    cells: Vec<Cell>,
    bins: Vec<Bin>,
    /// Each input's samples in each half, or none if it has too few to take part.
    pub totals: Vec<[u32; 2]>,
}

impl Halves {
    /// Tosses a coin for each sample, at the finest level that is small enough.
    pub fn split(layout: &Layout, levels: &Levels, table: &Table, seed: u64) -> Self {
        let level = (1..levels.bins.len())
            .rfind(|&level| most_cells(layout, levels, level) <= MOST_CELLS)
            .unwrap_or(0);
        let mut random = Random::new(!seed, 0);
        let mut halves = Self::empty(level, vec![[0; 2]; layout.inputs()]);
        let (mut tally, mut total) = (Tally::new(layout.inputs()), 0);
        for (column, split) in layout.columns.iter().zip(splits(levels)) {
            layout.visit(table, column, |row, count| {
                let first = random.heads(count);
                tally.add(row as u16, [first, count - first]);
                halves.totals[row][0] += first;
                halves.totals[row][1] += count - first;
            });
            total += column.total;
            if usize::from(split) <= level {
                let share = f64::from(std::mem::take(&mut total)) / layout.samples as f64;
                halves.push_bin(&mut tally, share, split);
            }
        }
        for totals in &mut halves.totals {
            if totals[0].min(totals[1]) < LEAST_SAMPLES {
                *totals = [0; 2];
            }
        }
        halves
    }

    /// The next level that has clearly fewer bins.
    pub fn coarser(self, levels: &Levels) -> Option<Self> {
        let level =
            (0..self.level).rfind(|&level| 4 * levels.bins[level] <= 3 * self.bins.len())?;
        let mut merged = Self::empty(level, self.totals.clone());
        let (mut tally, mut share) = (Tally::new(self.totals.len()), 0.0);
        for (bin, (_, cells)) in self.bins.iter().zip(self.bins()) {
            cells
                .iter()
                .for_each(|cell| tally.add(cell.row, cell.counts));
            share += bin.share;
            if usize::from(bin.split) <= level {
                merged.push_bin(&mut tally, std::mem::take(&mut share), bin.split);
            }
        }
        Some(merged)
    }

    /// Each bin's share of all the samples, and its cells.
    pub fn bins(&self) -> impl Iterator<Item = (f64, &[Cell])> {
        let mut start = 0;
        self.bins.iter().map(move |bin| {
            let cells = std::mem::replace(&mut start, bin.end as usize)..bin.end as usize;
            (bin.share, &self.cells[cells])
        })
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// What one sample of each input weighs in this half: 0 for an input that takes no part.
    pub fn weights(&self, half: usize) -> Vec<f64> {
        let weight = |totals: &[u32; 2]| match totals[half] {
            0 => 0.0,
            total => 1.0 / f64::from(total),
        };
        self.totals.iter().map(weight).collect()
    }

    fn empty(level: usize, totals: Vec<[u32; 2]>) -> Self {
        Self {
            level,
            cells: Vec::new(),
            bins: Vec::new(),
            totals,
        }
    }

    fn push_bin(&mut self, tally: &mut Tally, share: f64, split: u8) {
        self.cells.extend(tally.drain());
        let end = self.cells.len() as u32;
        self.bins.push(Bin { end, share, split });
    }
}

/// For each column, the first level at which it ends a bin.
fn splits(levels: &Levels) -> impl Iterator<Item = u8> {
    levels.splits.iter().copied().chain([0])
}

fn most_cells(layout: &Layout, levels: &Levels, level: usize) -> usize {
    let (mut cells, mut in_bin) = (0, 0);
    for (column, split) in layout.columns.iter().zip(splits(levels)) {
        in_bin += column.total as usize;
        if usize::from(split) <= level {
            cells += std::mem::take(&mut in_bin).min(layout.inputs());
        }
    }
    cells
}

/// Adds up the cells of one bin, in a time that does not depend on the number of inputs.
pub(super) struct Tally {
    counts: Vec<[u32; 2]>,
    occupied: Vec<u16>,
}

impl Tally {
    pub fn new(inputs: usize) -> Self {
        Self {
            counts: vec![[0; 2]; inputs],
            occupied: Vec::new(),
        }
    }

    /// At least one of the counts must be positive.
    pub fn add(&mut self, row: u16, counts: [u32; 2]) {
        let sum = &mut self.counts[usize::from(row)];
        if *sum == [0; 2] {
            self.occupied.push(row);
        }
        *sum = [sum[0] + counts[0], sum[1] + counts[1]];
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Cell> {
        self.occupied.drain(..).map(|row| Cell {
            row,
            counts: std::mem::take(&mut self.counts[usize::from(row)]),
        })
    }
}
