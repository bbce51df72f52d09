//! A channel's result, from those of its pairs.

use std::collections::BTreeMap;

use mi_estimator::{Estimate, Verdict, Warning};

use crate::{Channel, ChannelResult, Pair, PairResult, has_unknown_size};

/// Leaks by their size, and then what is unsettled or closed by its bound.
fn strength(estimate: &Estimate) -> (u8, f64) {
    match estimate.verdict {
        Verdict::Leak if has_unknown_size(estimate) => (2, estimate.mi_upper_bits),
        Verdict::Leak => (3, estimate.mi_bits),
        Verdict::Inconclusive => (1, estimate.mi_upper_bits),
        Verdict::Closed => (0, estimate.mi_upper_bits),
    }
}

impl ChannelResult {
    /// That of the strongest pair, which is `closed` only if every pair ran and is. Among equals
    /// it takes the first. `None` if no pair ran.
    pub fn of_pairs(pairs: Vec<PairResult>, skipped: BTreeMap<String, String>) -> Option<Self> {
        let strongest = pairs.iter().reduce(|best, pair| {
            let is_stronger = strength(&pair.result.estimate) > strength(&best.result.estimate);
            if is_stronger { pair } else { best }
        })?;
        let mut result = strongest.result.clone();
        result.pair.clone_from(&strongest.name);
        for (name, why) in &skipped {
            let message = format!("its pair `{name}` was skipped: {why}");
            let (warning, estimate) = (Warning::new("skipped-pair", message), &mut result.estimate);
            if estimate.verdict == Verdict::Closed {
                estimate.verdict = Verdict::Inconclusive;
            }
            estimate.warnings.push(warning.clone());
            result.doubts.get_or_insert_default().push(warning);
        }
        (result.pairs, result.skipped_pairs) = (pairs, skipped);
        Some(result)
    }

    /// The finding of the channel's first pair, which is the paper's where the paper has one.
    pub fn first_pair(&self) -> &Self {
        self.pairs.first().map_or(self, |pair| &pair.result)
    }

    /// The built-in pair of this name, unless that is the user's.
    pub fn built_in_pair(&self, name: &str) -> Option<&'static Pair> {
        let channel = Channel::named(&self.channel).ok().filter(|_| !self.own)?;
        channel.pairs.iter().find(|pair| pair.name == name)
    }

    /// The pairs that this release has for its channel, and that its run did not try.
    pub fn untried_pairs(&self) -> Vec<&'static str> {
        let built_in = Channel::named(&self.channel).ok().filter(|_| !self.own);
        let further = built_in.into_iter().flat_map(|one| &one.pairs[1..]);
        let is_tried = |name: &&str| {
            self.skipped_pairs.contains_key(*name) || self.pairs.iter().any(|one| one.name == *name)
        };
        let names = further.map(|pair| &*pair.name);
        names.filter(|name| !is_tried(name)).collect()
    }
}
