//! Counts per input (row) and exact output value (column).
//!
//! A frequent value keeps one count per input. A rare one keeps the inputs of its samples, so
//! that a table is never larger than the samples, however many inputs and values there are.

use crate::{Samples, columns};

/// Drawing a count costs about as much as shuffling this many samples.
const SAMPLES_PER_DRAW: usize = 10;

/// One distinct output value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub value: f64,
    pub total: u32,
    /// Where its cells start: in `counts` if it is frequent, otherwise in `rows`.
    pub start: u32,
}

impl Column {
    pub fn empty(value: f64) -> Self {
        let (total, start) = (0, 0);
        Self {
            value,
            total,
            start,
        }
    }
}

/// The margins, which the measured table and all its shuffles share.
pub(crate) struct Layout {
    pub samples: usize,
    pub row_totals: Vec<u32>,
    /// In ascending order of value.
    pub columns: Vec<Column>,
    /// Whether there were so many distinct outputs that each column holds a range of them.
    pub merged: bool,
    count_cells: usize,
    /// For each sample, its column's start in `counts`, or `count_cells` plus its place in `rows`.
    slots: Vec<u32>,
}

/// The cells of the measured table or of one shuffle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub counts: Vec<u32>,
    pub rows: Vec<u16>,
}

impl Layout {
    /// Ranks the outputs. Only distinct values are sorted, so the time is linear in the samples.
    pub fn new(samples: &Samples) -> Self {
        let exact = columns::exact(samples);
        let merged = exact.is_none();
        let (columns, slots) = exact.unwrap_or_else(|| columns::merged(samples));
        let mut layout = Self {
            samples: samples.len(),
            row_totals: samples.row_totals().to_vec(),
            columns,
            merged,
            count_cells: 0,
            slots,
        };
        layout.sort_and_place();
        layout
    }

    /// Sorts the columns, gives each its cells, and turns the samples' column ids into slots.
    fn sort_and_place(&mut self) {
        for (id, column) in self.columns.iter_mut().enumerate() {
            column.start = id as u32;
        }
        self.columns
            .sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let frequent = self.columns.iter().filter(|c| self.is_frequent(c));
        self.count_cells = frequent.count() * self.inputs();

        let first_rare = self.count_cells as u32;
        let mut next_slot = vec![0; self.columns.len()];
        let (mut counts, mut rows) = (0, 0);
        for rank in 0..self.columns.len() {
            let column = self.columns[rank];
            let (cursor, base, cells) = if self.is_frequent(&column) {
                (&mut counts, 0, self.inputs() as u32)
            } else {
                (&mut rows, first_rare, column.total)
            };
            next_slot[column.start as usize] = base + *cursor;
            self.columns[rank].start = *cursor;
            *cursor += cells;
        }
        for slot in &mut self.slots {
            let next = &mut next_slot[*slot as usize];
            *slot = *next;
            *next += u32::from(*next >= first_rare);
        }
    }

    pub fn inputs(&self) -> usize {
        self.row_totals.len()
    }

    pub fn is_frequent(&self, column: &Column) -> bool {
        column.total as usize >= SAMPLES_PER_DRAW * self.inputs()
    }

    pub fn seen_once_share(&self) -> f64 {
        let once = self.columns.iter().filter(|column| column.total == 1);
        once.count() as f64 / self.samples as f64
    }

    pub fn empty_table(&self) -> Table {
        Table {
            counts: vec![0; self.count_cells],
            rows: vec![0; self.rare_samples()],
        }
    }

    pub fn table_bytes(&self) -> usize {
        size_of::<u32>() * self.count_cells + size_of::<u16>() * self.rare_samples()
    }

    fn rare_samples(&self) -> usize {
        let rare = self.columns.iter().filter(|c| !self.is_frequent(c));
        rare.map(|column| column.total as usize).sum()
    }

    /// Pairs the outputs, in their measured order, with these inputs.
    pub fn fill(&self, table: &mut Table, rows: impl Iterator<Item = u16>) {
        table.counts.fill(0);
        // Chained iterators are much quicker when they drive the loop.
        rows.enumerate().for_each(|(index, row)| {
            let slot = self.slots[index] as usize;
            match slot.checked_sub(self.count_cells) {
                Some(place) => table.rows[place] = row,
                None => table.counts[slot + usize::from(row)] += 1,
            }
        });
    }

    /// Calls `visit(row, count)` with counts that add up to the column's cells.
    #[inline(always)]
    pub fn visit(&self, table: &Table, column: &Column, mut visit: impl FnMut(usize, u32)) {
        let start = column.start as usize;
        if self.is_frequent(column) {
            for (row, &count) in table.counts[start..][..self.inputs()].iter().enumerate() {
                if count > 0 {
                    visit(row, count);
                }
            }
        } else {
            for &row in &table.rows[start..][..column.total as usize] {
                visit(usize::from(row), 1);
            }
        }
    }
}
