//! Statistics for uniform inputs, from samples in which some inputs are more common than others.
//!
//! Every sample is weighted so that all inputs count alike. With equal weights the sums here
//! reduce to Grassberger's MI and Pearson's χ².

use crate::levels::{BinSum, Levels};
use crate::statistics::{Statistics, cell_terms};
use crate::table::{Layout, Table};
use crate::vector::ln;

/// Counts that stray this many deviations beyond those of uniform draws are uneven.
const DEVIATIONS: f64 = 4.0;

pub(crate) struct Balance {
    /// For each input, the mean number of samples per input over its own.
    pub weights: Vec<f64>,
    /// Whether the counts could not be uniform draws, so that the weights change the noise too.
    pub is_uneven: bool,
    /// ln K plus the logarithm of each weight.
    ln_weights: Vec<f64>,
    /// `excess` of the small counts.
    excesses: Vec<f64>,
    /// Cancels the sums of a table with one bin, which leaks nothing.
    offset: Statistics,
}

impl Balance {
    pub fn new(layout: &Layout) -> Self {
        let inputs = layout.inputs() as f64;
        let even = layout.samples as f64 / inputs;
        let totals = || layout.row_totals.iter().map(|&total| f64::from(total));
        let chi_squared: f64 = totals().map(|t| (t - even) * (t - even) / even).sum();
        let mut balance = Self {
            is_uneven: chi_squared > inputs - 1.0 + DEVIATIONS * (2.0 * (inputs - 1.0)).sqrt(),
            weights: totals().map(|total| even / total).collect(),
            ln_weights: totals().map(|total| ln(inputs * even / total)).collect(),
            excesses: (0..1 << 10).map(excess).collect(),
            offset: Statistics::default(),
        };
        let one_bin = layout.row_totals.iter().copied().enumerate();
        let sums = balance.bins().sum(one_bin, layout.samples as u32);
        balance.offset = Statistics {
            singletons: 0.0,
            ..sums.negated()
        };
        balance
    }

    /// The weighted statistics of every level, coarsest first. `plug_in` is left at zero.
    pub fn fold(&self, levels: &Levels, table: &Table) -> Vec<Statistics> {
        let mut changes = vec![Statistics::default(); levels.bins.len() + 1];
        changes[0] = self.offset;
        levels.fold_with(table, changes, &mut self.bins())
    }

    pub fn heaviest(&self) -> f64 {
        self.weights.iter().copied().fold(1.0, f64::max)
    }

    /// How many times the samples of the rarest input the most common one has.
    pub fn ratio(&self) -> f64 {
        self.heaviest() / self.weights.iter().copied().fold(1.0, f64::min)
    }

    fn bins(&self) -> WeightedBins<'_> {
        WeightedBins {
            balance: self,
            cells: Vec::new(),
        }
    }

    fn excess(&self, count: u32) -> f64 {
        let known = self.excesses.get(count as usize).copied();
        known.unwrap_or_else(|| excess(count))
    }
}

/// How far Grassberger's G(count) lies above ln(count - 1/2).
fn excess(count: u32) -> f64 {
    let count = count.max(1);
    cell_terms(count).grassberger / f64::from(count) - ln(f64::from(count) - 0.5)
}

struct WeightedBins<'a> {
    balance: &'a Balance,
    cells: Vec<(usize, u32)>,
}

impl BinSum for WeightedBins<'_> {
    fn sum(&mut self, cells: impl Iterator<Item = (usize, u32)>, total: u32) -> Statistics {
        let balance = self.balance;
        self.cells.clear();
        self.cells.extend(cells.filter(|&(_, count)| count > 0));
        let mass = |&(row, count): &(usize, u32)| balance.weights[row] * f64::from(count);
        let bin_mass: f64 = self.cells.iter().map(mass).sum();
        let bin_excess = balance.excess(total);
        let mut sum = Statistics::default();
        for cell @ &(row, count) in &self.cells {
            // A sample counts only half of itself, in its cell and in its bin, which removes the
            // first order of the bias whatever its weight.
            let weight = balance.weights[row];
            let share = ln((f64::from(count) - 0.5) / (bin_mass - weight / 2.0));
            let information = share + balance.ln_weights[row] + balance.excess(count) - bin_excess;
            sum.grassberger += mass(cell) * information;
            sum.chi_squared += mass(cell) * mass(cell);
            sum.singletons += weight * f64::from(count == 1);
        }
        sum.chi_squared *= balance.weights.len() as f64 / f64::from(total);
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Samples;

    #[test]
    fn chi_squared_and_mi_are_those_of_uniform_inputs() {
        let cells = [
            (0, 0.0, 81_000),
            (0, 1.0, 9000),
            (1, 0.0, 1000),
            (1, 1.0, 9000),
        ];
        let samples = Samples::from_counts(cells).unwrap();
        let layout = Layout::new(&samples);
        let mut table = layout.empty_table();
        layout.fill(&mut table, samples.rows().iter().copied());
        let balance = Balance::new(&layout);
        let sums = balance.fold(&Levels::new(&layout), &table)[0];

        let nats = 0.9 * ln(1.8) + 0.1 * ln(0.2);
        assert!((sums.grassberger / 1e5 - nats).abs() < 1e-4, "{sums:?}");
        // Each input's divergence is from the measured outputs, of which 82% are 0.
        let divergence = (0.08f64.powi(2) + 0.72f64.powi(2)) / (2.0 * 0.82 * 0.18);
        assert!(
            (sums.chi_squared / 1e5 - divergence).abs() < 1e-9,
            "{sums:?}"
        );
    }
}
