//! The pairs of each cell. A run stores their names, so a later release may have more.

use super::resolve::Plan;
use crate::{Cell, Error, LEAST_TWIN_SAMPLES, Pair, Twins};

/// The samples that a statistical bound needs grow with the symbols. A control has no twin either.
const MOST_SYMBOLS_WITHOUT_TWINS: u32 = 16;

/// With so many, no symbol goes unsent.
const SAMPLES_PER_SYMBOL: u64 = 20;

/// As many of a pair's symbols as twins of so many samples can bound by `bits`.
pub(super) fn symbols_within(most: u32, twin_samples: u64, bits: f64) -> u32 {
    let least = |symbols| LEAST_TWIN_SAMPLES.max(SAMPLES_PER_SYMBOL * u64::from(symbols));
    let needs = |symbols| Twins::samples_for(symbols, bits).max(least(symbols));
    let mut symbols = most;
    while symbols > MOST_SYMBOLS_WITHOUT_TWINS && needs(symbols) > twin_samples {
        symbols /= 2;
    }
    symbols
}

impl Plan {
    /// In the order in which they are measured. Mastik has probes for the first alone.
    pub fn pairs(&self, cell: &Cell) -> Result<Vec<&Pair>, Error> {
        let all = &self.file.channel(&cell.channel)?.pairs;
        let stored = self.settings.further_pairs.get(&cell.channel);
        let further = all[1..].iter().filter(|pair| {
            let is_planned = pair.own || stored.is_some_and(|names| names.contains(&pair.name));
            is_planned && !self.settings.is_mastik(&cell.scenario)
        });
        Ok(all[..1].iter().chain(further).collect())
    }

    /// Each pair of each cell has an equal part of the run's error rate.
    pub(super) fn alpha_of_a_pair(&self) -> Result<f64, Error> {
        let counts = (self.settings.cells.iter()).map(|cell| Ok(self.pairs(cell)?.len()));
        Ok(self.settings.alpha / counts.sum::<Result<usize, Error>>()? as f64)
    }

    pub(super) fn check_pairs(&self, cell: &Cell) -> Result<(), Error> {
        let all = &self.file.channel(&cell.channel)?.pairs;
        let known = || all.iter().map(|pair| &*pair.name);
        let stored = self.settings.further_pairs.get(&cell.channel);
        match (stored.into_iter().flatten()).find(|name| known().all(|known| known != *name)) {
            Some(name) => Err(Error::usage(
                format!("this release has no pair `{name}` for `{}`", cell.channel),
                "use the release that made the run, or a later one",
            )),
            None => Ok(()),
        }
    }
}
