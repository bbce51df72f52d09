//! The first core's caches and prefetcher, and the L2, as parts that can be read and copied.

use super::{Hierarchy, Private};
use crate::inspect::{Entry, Half, Part, Structure};

impl Hierarchy {
    fn first(&self) -> &Private {
        let found = self.others.iter().find(|other| other.core == 0);
        found.unwrap_or(&self.own)
    }

    pub(crate) fn entries(&self, part: Part, half: Half) -> Vec<Entry> {
        match part {
            Part::L1d => self.first().l1d.entries(half),
            Part::L1i => self.first().l1i.entries(half),
            Part::Prefetcher => self.first().prefetcher.entries(half),
            _ => self.outer.cache.entries(half),
        }
    }

    pub(crate) fn copy(&mut self, from: &Self, part: Part, half: Half) {
        let found = self.others.iter_mut().find(|other| other.core == 0);
        let (own, theirs) = (found.unwrap_or(&mut self.own), from.first());
        match part {
            Part::L1d => own.l1d.copy(&theirs.l1d, half),
            Part::L1i => own.l1i.copy(&theirs.l1i, half),
            Part::Prefetcher => own.prefetcher.copy(&theirs.prefetcher, half),
            _ => self.outer.cache.copy(&from.outer.cache, half),
        }
    }
}
