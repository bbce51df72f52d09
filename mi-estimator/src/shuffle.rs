//! Tables that have the measured margins and no leak.

mod coins;

use std::iter::repeat_n;
use std::ops::Range;

use rayon::prelude::*;

use crate::random::{LnFactorials, Random};
use crate::table::{Layout, Table};

/// Beyond this many runs, neighbours move together, which keeps a shuffle's memory small.
const MOST_BLOCKS: usize = 1 << 18;
/// The tables that are being drawn at any time take about this much, on any number of cores.
const TABLE_BYTES: usize = 64 << 20;

/// Few stretches are long, and so keep the order of inputs over many samples.
const LEAST_STRETCHES: usize = 16;

/// What a shuffle takes to be exchangeable.
pub(crate) enum Scheme<'a> {
    /// Single samples. The table is drawn directly from its margins.
    Samples(LnFactorials),
    /// Whole runs or longer stretches, so that drift weighs as much in a shuffle as in the data.
    Runs {
        rows: &'a [u16],
        blocks: Vec<Range<u32>>,
    },
}

impl<'a> Scheme<'a> {
    pub fn samples(layout: &Layout) -> Self {
        Self::Samples(LnFactorials::up_to(layout.samples))
    }

    pub fn runs(rows: &'a [u16]) -> Self {
        let runs = || rows.chunk_by(|a, b| a == b);
        let per_block = runs().count().div_ceil(MOST_BLOCKS);
        let mut blocks = Vec::<Range<u32>>::new();
        let mut end = 0;
        for (index, run) in runs().enumerate() {
            let start = end;
            end += run.len() as u32;
            match blocks.last_mut() {
                Some(block) if index % per_block > 0 => block.end = end,
                _ => blocks.push(start..end),
            }
        }
        Self::Runs { rows, blocks }
    }

    /// Stretches of whole runs, enough of them to reach alpha. Their lengths vary, so that a
    /// shuffle puts a cycle of inputs out of step.
    pub fn stretches(rows: &'a [u16], alpha: f64, seed: u64) -> Self {
        const SPARE_DOUBLINGS: usize = 9;
        let count = LEAST_STRETCHES.max(-libm::log2(alpha) as usize + SPARE_DOUBLINGS);
        let (mut random, length) = (Random::new(seed, u64::MAX), rows.len() / count);
        let cut = |number: usize| {
            let from = number * rows.len() / count - length / 4 + random.below(length / 2 + 1);
            let run = rows[from..].iter().take_while(|&&row| row == rows[from]);
            (from + run.count()) as u32
        };
        let inner = (1..count).map(cut);
        let mut cuts: Vec<u32> = [0]
            .into_iter()
            .chain(inner)
            .chain([rows.len() as u32])
            .collect();
        cuts.sort_unstable();
        cuts.dedup();
        Self::Runs {
            rows,
            blocks: cuts.windows(2).map(|ends| ends[0]..ends[1]).collect(),
        }
    }

    /// The number of blocks that are shuffled, if those are runs.
    pub fn run_count(&self) -> Option<usize> {
        match self {
            Self::Samples(_) => None,
            Self::Runs { blocks, .. } => Some(blocks.len()),
        }
    }

    /// The share of a real leak's χ² that a shuffle keeps beyond that of single samples.
    ///
    /// As in an analysis of variance, it is about K - 1 over the number of runs. Long runs weigh
    /// more, so that number is taken from the chance that two samples share a run.
    pub fn kept_share(&self, layout: &Layout) -> f64 {
        let Self::Runs { rows, .. } = self else {
            return 0.0;
        };
        let lengths = rows.chunk_by(|a, b| a == b).map(|run| run.len() as f64);
        let n = rows.len() as f64;
        let pairs = lengths.map(|length| length * (length - 1.0)).sum::<f64>() / (n * n);
        (layout.inputs() - 1) as f64 * pairs
    }

    /// Roughly how many nanoseconds a shuffle costs beyond `Levels::nominal_cost_ns`.
    pub fn nominal_cost_ns(&self) -> usize {
        match self {
            Self::Samples(_) => 0,
            Self::Runs { rows, blocks } => rows.len() + 10 * blocks.len(),
        }
    }

    /// Measures the shuffles with these numbers, on all cores, and returns the results in order.
    pub fn measure<T: Send>(
        &self,
        layout: &Layout,
        seed: u64,
        numbers: Range<usize>,
        measure: impl Fn(&Table) -> T + Sync,
    ) -> Vec<T> {
        let one = |table: &mut Table, number: usize| {
            self.draw(layout, &mut Random::new(seed, number as u64), table);
            measure(table)
        };
        let tables = (TABLE_BYTES / layout.table_bytes().max(1)).max(2);
        let per_table = numbers.len() / tables;
        let numbers = numbers.into_par_iter().with_min_len(per_table.max(1));
        numbers.map_init(|| layout.empty_table(), one).collect()
    }

    fn draw(&self, layout: &Layout, random: &mut Random, table: &mut Table) {
        match self {
            Self::Samples(logs) => draw_from_margins(layout, logs, random, table),
            Self::Runs { rows, blocks } => {
                let mut blocks = blocks.clone();
                random.permute(&mut blocks);
                let block = |span: Range<u32>| &rows[span.start as usize..span.end as usize];
                layout.fill(table, blocks.into_iter().flat_map(block).copied());
            }
        }
    }
}

/// The rare columns together draw their inputs from an urn, and the frequent ones share the rest.
fn draw_from_margins(layout: &Layout, logs: &LnFactorials, random: &mut Random, table: &mut Table) {
    let (mut urn, mut of_rare) = (layout.row_totals.clone(), vec![0; layout.inputs()]);
    take_from_urn(
        &mut urn,
        table.rows.len() as u32,
        logs,
        random,
        &mut of_rare,
    );
    table.rows.clear();
    for (row, &count) in of_rare.iter().enumerate() {
        table.rows.extend(repeat_n(row as u16, count as usize));
    }
    random.permute(&mut table.rows);

    let frequent = layout.columns.iter().filter(|c| layout.is_frequent(c));
    let totals = frequent.map(|column| column.total);
    if coins::are_quicker(&layout.row_totals, table.counts.len()) {
        return coins::deal(totals, &urn, random, &mut table.counts);
    }
    for (total, counts) in totals.zip(table.counts.chunks_exact_mut(layout.inputs())) {
        take_from_urn(&mut urn, total, logs, random, counts);
    }
}

fn take_from_urn(
    urn: &mut [u32],
    mut wanted: u32,
    logs: &LnFactorials,
    random: &mut Random,
    counts: &mut [u32],
) {
    let mut candidates = urn.iter().sum();
    for (count, left) in counts.iter_mut().zip(urn) {
        *count = random.hypergeometric(logs, candidates, *left, wanted);
        candidates -= *left;
        wanted -= *count;
        *left -= *count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Samples;

    #[test]
    fn shuffles_keep_both_margins() {
        let mut samples = Samples::new();
        for i in 0..3000u32 {
            let output = if i % 4 == 0 { i } else { i % 7 };
            samples.push(i / 50 % 7 % 5, f64::from(output)).unwrap();
        }
        let layout = Layout::new(&samples);
        let row_totals = |table: &Table| {
            let mut totals = vec![0; layout.inputs()];
            for column in &layout.columns {
                let mut total = 0;
                layout.visit(table, column, |row, count| {
                    totals[row] += count;
                    total += count;
                });
                assert_eq!(total, column.total);
            }
            totals
        };
        for scheme in [Scheme::samples(&layout), Scheme::runs(samples.rows())] {
            for totals in scheme.measure(&layout, 1, 0..20, row_totals) {
                assert_eq!(totals, layout.row_totals);
            }
        }
    }
}
