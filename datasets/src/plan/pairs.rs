//! The pairs of each cell. A run stores their names, so a later release may have more.

use super::resolve::Plan;
use crate::{Cell, Error, Pair};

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
