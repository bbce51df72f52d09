//! What the first values of a column suggest that it holds.

use std::collections::HashSet;
use std::hash::Hash;

use super::names::{self, Role};
use crate::read::fault::list;
use crate::read::numbers::{is_missing, number};

/// Fewer values show no distribution.
pub(super) const FEW_ROWS: usize = 20;

pub(super) type Columns<'a> = Vec<&'a Column>;

pub(super) struct Column {
    /// Its place, from 0.
    pub at: usize,
    pub name: String,
    pub cells: Vec<String>,
    /// Empty for a column of text.
    pub numbers: Vec<f64>,
}

impl Column {
    pub fn new(at: usize, name: String, cells: Vec<String>) -> Self {
        let mut numbers: Vec<_> = cells.iter().filter_map(|cell| number(cell)).collect();
        if 2 * numbers.len() < cells.iter().filter(|cell| !is_missing(cell)).count() {
            numbers.clear();
        }
        Self {
            at,
            name,
            cells,
            numbers,
        }
    }

    pub fn title(&self) -> String {
        match &self.name[..] {
            "" => format!("column {}", self.at + 1),
            name => name.to_owned(),
        }
    }

    pub fn role(&self) -> Option<Role> {
        names::role(&self.name)
    }

    pub fn is(&self, role: Role) -> bool {
        self.role() == Some(role)
    }

    pub fn is_text(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        let is_whole = |value: &f64| *value >= 0.0 && value.fract() == 0.0;
        !self.is_text() && self.numbers.iter().all(is_whole)
    }

    /// Whether every step from one row to the next passes `test`.
    pub fn steps(&self, test: impl Fn(f64) -> bool) -> bool {
        !self.is_text() && self.numbers.windows(2).all(|pair| test(pair[1] - pair[0]))
    }

    /// Whether it holds the time of day: a measured time falls as often as it rises.
    pub fn is_clock(&self) -> bool {
        let is_sorted = self.numbers.len() >= FEW_ROWS && self.steps(|step| step >= 0.0);
        let moves = || self.numbers[0] >= 1e9 || !self.steps(|step| step == 0.0);
        let is_printed = self
            .cells
            .first()
            .is_some_and(|cell| cell.matches(':').count() >= 2);
        self.is(Role::Clock) || is_printed || (is_sorted && moves())
    }

    /// Whether it holds the heights of a histogram, whose tails are low and uneven.
    pub fn is_heights(&self) -> bool {
        let spread = Spread::of(&self.numbers);
        self.is_whole() && 10.0 * spread.least <= spread.median && !spread.looks_chosen()
    }
}

pub(super) fn titles(columns: &[&Column]) -> String {
    list(columns.iter().map(|column| column.title()))
}

pub(super) fn all_differ<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

/// How a set of numbers is distributed.
pub(super) struct Spread {
    pub least: f64,
    median: f64,
    /// From the first decile to the last.
    pub range: f64,
    pub recurs: bool,
    /// Whether several values recur, and about equally often.
    is_even: bool,
    /// Whether no two values are neighbouring whole numbers.
    is_sparse: bool,
}

impl Spread {
    pub fn of(numbers: &[f64]) -> Self {
        let (mut sorted, len) = (numbers.to_vec(), numbers.len());
        sorted.sort_unstable_by(f64::total_cmp);
        let runs: Vec<_> = sorted.chunk_by(|a, b| a == b).collect();
        let (kinds, mean) = (runs.len() as f64, len as f64 / runs.len() as f64);
        // Pearson's statistic, less what chance gives it.
        let excess = |run: &&[f64]| (run.len() as f64 - mean).powi(2) / mean - 1.0;
        let allowed = (0.05 * len as f64).max(7.0 * kinds.sqrt());
        let decile = |tenths: usize| sorted.get(len * tenths / 10).copied().unwrap_or(0.0);
        Self {
            least: decile(0),
            median: decile(5),
            range: decile(9) - decile(1),
            recurs: mean >= 2.0,
            is_even: kinds > 1.0 && mean >= 2.0 && runs.iter().map(excess).sum::<f64>() <= allowed,
            is_sparse: runs.windows(2).all(|pair| pair[1][0] - pair[0][0] >= 2.0),
        }
    }

    /// Whether these could be values that someone chose: `0, 1, 2` or `64, 128`, equally often.
    pub fn looks_chosen(&self) -> bool {
        self.is_even && (self.is_sparse || !self.is_offset())
    }

    /// Timings lie in a band well above zero.
    pub fn is_offset(&self) -> bool {
        self.least > 0.0 && self.least != 1.0 && 3.0 * self.least >= self.median
    }

    /// Whether these and `other` could both be readings of a timer that moves in large steps.
    pub fn shares_coarse_timer(&self, other: &Self) -> bool {
        let is_coarse = |it: &Self| it.is_offset() && it.is_sparse && it.recurs;
        let is_alike = self.median.max(other.median) <= 4.0 * self.median.min(other.median);
        is_coarse(self) && is_coarse(other) && is_alike
    }

    /// How many of three signs say that these are timings like `other`, and not its inputs:
    /// they lie well above zero, they are unevenly frequent, and they are of its size.
    pub fn signs_of_timing(&self, other: &Self) -> usize {
        let factor = if self.is_offset() { 10.0 } else { 4.0 };
        let tick = f64::from(self.median.fract() == 0.0);
        let near = |a: f64, b: f64| a.max(b) + tick <= factor * (a.min(b) + tick);
        let is_alike = near(self.median, other.median);
        let is_alike = is_alike && (!self.is_even || near(self.range, other.range));
        let is_uneven = !self.is_even && (self.recurs || self.is_offset());
        let signs = [self.is_offset(), is_uneven, is_alike].map(usize::from);
        signs.iter().sum::<usize>() * usize::from(!(self.is_even && self.is_sparse))
    }
}
