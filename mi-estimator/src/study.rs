//! The first shuffles of a set of samples, against which any table with its margins is measured.

use crate::balance::Balance;
use crate::bounds::{Bounds, Shuffled};
use crate::levels::Levels;
use crate::shuffle::Scheme;
use crate::statistics::Statistics;
use crate::table::{Layout, Table};

/// The shuffles that every estimate draws: for the bounds, for M0, and to start the test.
const FIRST_SHUFFLES: usize = 100;
/// Where counts are nearly even, this many shuffles show what the weights do without a leak.
const WEIGHTED_SHUFFLES: usize = 4;

/// The statistics of each shuffle at each level.
#[derive(Default)]
struct Folds {
    plain: Vec<Vec<Statistics>>,
    /// Empty unless the inputs are unequal.
    weighted: Vec<Vec<Statistics>>,
}

pub(crate) struct Study<'a> {
    layout: &'a Layout,
    levels: &'a Levels,
    balance: Balance,
    seed: u64,
    /// Shuffles of whole runs where there are runs, and otherwise of single samples.
    pub scheme: Scheme<'a>,
    by_sample: Folds,
    by_run: Option<Folds>,
}

impl<'a> Study<'a> {
    /// Also returns what `also` makes of each shuffle of single samples.
    pub fn new<T: Send>(
        layout: &'a Layout,
        levels: &'a Levels,
        runs: Option<Scheme<'a>>,
        seed: u64,
        also: impl Fn(&Table) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let balance = Balance::new(layout);
        let fold = |table: &Table| {
            let weighted = balance.is_uneven.then(|| balance.fold(levels, table));
            (levels.fold(table), weighted)
        };
        let samples = Scheme::samples(layout);
        let both = |table: &Table| (fold(table), also(table));
        let first = samples.measure(layout, seed, 0..FIRST_SHUFFLES, both);
        let (by_sample, others) = first.into_iter().unzip();
        let by_run = runs
            .as_ref()
            .map(|runs| Folds::new(runs.measure(layout, seed, 0..FIRST_SHUFFLES, fold)));
        let study = Self {
            layout,
            levels,
            balance,
            seed,
            scheme: runs.unwrap_or(samples),
            by_sample: Folds::new(by_sample),
            by_run,
        };
        (study, others)
    }

    /// The first shuffles of the scheme.
    pub fn null(&self) -> &[Vec<Statistics>] {
        &self.by_run.as_ref().unwrap_or(&self.by_sample).plain
    }

    /// The statistics that the test compares, and the bounds for uniform inputs.
    pub fn measure(&self, table: &Table) -> (Vec<Statistics>, Bounds) {
        let plain = self.levels.fold(table);
        let weighted = match self.balance.is_uneven {
            true => self.balance.fold(self.levels, table),
            false => self.nearly_even(table, &plain),
        };
        let shuffled = Shuffled {
            samples: self.by_sample.for_bounds(),
            runs: self.by_run.as_ref().map(Folds::for_bounds),
            kept_share: self.scheme.kept_share(self.layout),
        };
        let bounds = Bounds::new(
            self.layout,
            self.levels,
            self.uneven(),
            &weighted,
            &shuffled,
        );
        (plain, bounds)
    }

    /// The unweighted statistics, with the MI moved by as much as weights move it beyond shuffles.
    fn nearly_even(&self, table: &Table, plain: &[Statistics]) -> Vec<Statistics> {
        let weigh = |table: &Table| self.balance.fold(self.levels, table);
        let numbers = 0..WEIGHTED_SHUFFLES;
        let shuffles = self.scheme.measure(self.layout, self.seed, numbers, weigh);
        let level = |(level, (plain, weighted)): (usize, (&Statistics, Statistics))| {
            let pairs = shuffles.iter().zip(self.null());
            let moves =
                pairs.map(|(with, without)| with[level].grassberger - without[level].grassberger);
            Statistics {
                grassberger: weighted.grassberger - moves.sum::<f64>() / WEIGHTED_SHUFFLES as f64,
                ..*plain
            }
        };
        plain
            .iter()
            .zip(weigh(table))
            .enumerate()
            .map(level)
            .collect()
    }

    fn uneven(&self) -> Option<&Balance> {
        self.balance.is_uneven.then_some(&self.balance)
    }

    /// How many times the samples of the rarest input the most common one has, if that is no chance.
    pub fn imbalance(&self) -> f64 {
        self.uneven().map_or(1.0, Balance::ratio)
    }

    /// How many times the samples the test needs, because of drift under runs and unequal inputs.
    pub fn handicap(&self) -> f64 {
        let coarsest = |tables: &[Vec<Statistics>]| -> f64 {
            tables.iter().map(|table| table[0].plug_in.max(0.0)).sum()
        };
        let drift = coarsest(self.null()) / coarsest(&self.by_sample.plain).max(1.0);
        let weights = self.uneven().map_or(1.0, |balance| {
            balance.weights.iter().sum::<f64>() / balance.weights.len() as f64
        });
        drift.max(1.0) * weights
    }
}

impl Folds {
    fn new(folds: Vec<(Vec<Statistics>, Option<Vec<Statistics>>)>) -> Self {
        let (plain, weighted): (_, Vec<_>) = folds.into_iter().unzip();
        let weighted = weighted.into_iter().flatten().collect();
        Self { plain, weighted }
    }

    fn for_bounds(&self) -> &[Vec<Statistics>] {
        if self.weighted.is_empty() {
            &self.plain
        } else {
            &self.weighted
        }
    }
}
