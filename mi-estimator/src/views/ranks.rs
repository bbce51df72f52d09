//! A signal in bins: two at the first level, each of which the next level halves if it can.

use std::ops::Range;

use crate::memo::Memo;
use crate::random::sorted_picks;

/// The cuts come from this many values for each of the finest bins.
const PICKS_PER_BIN: usize = 4;
const LEAST_PICKS: usize = 4096;
const LEAST_SKIPPED_BINS: u16 = 16;

/// Some of the samples, by their places.
pub(super) type Spans = [Range<usize>];

pub(super) struct Ranks {
    /// Each sample's bin at the finest level.
    pub codes: Vec<u16>,
    /// For each level, coarsest first, the bin that holds each of the finest. They ascend.
    levels: Vec<Vec<u16>>,
}

impl Ranks {
    /// At most `depth` levels. The cuts depend on the values alone, and never on the inputs.
    /// Only the samples in `spans` get their codes.
    pub fn new(len: usize, depth: u32, spans: &Spans, value: impl Fn(usize) -> f64) -> Self {
        let picks = sorted_picks(len, LEAST_PICKS.max(PICKS_PER_BIN << depth), &value);
        let mut cuts = Vec::new();
        halve(&picks, 0, depth, &mut cuts);
        let last_level = cuts.iter().map(|cut| cut.1).max().unwrap_or(0);
        let bins_at = |level: u32| {
            let bins = cuts.iter().scan(0, |bin, cut| {
                *bin += u16::from(cut.1 <= level);
                Some(*bin)
            });
            [0].into_iter().chain(bins).collect()
        };
        let mut levels: Vec<Vec<u16>> = (0..=last_level).rev().map(bins_at).collect();
        // Deep levels part only a few rare values, and each costs as much as the finest.
        levels.dedup_by(|coarse, fine| {
            let [coarse, fine] = [coarse, fine].map(|bins| bins[bins.len() - 1]);
            coarse >= LEAST_SKIPPED_BINS && 4 * coarse > 3 * fine
        });
        levels.reverse();

        let cuts: Vec<f64> = cuts.into_iter().map(|cut| cut.0).collect();
        let mut memo = Memo::new();
        let mut codes = vec![0; len];
        for span in spans.iter().filter(|span| !span.is_empty()) {
            for (code, at) in codes[span.clone()].iter_mut().zip(span.clone()) {
                let value = value(at);
                *code = memo.get(value, || cuts.partition_point(|&cut| cut < value) as u32) as u16;
            }
        }
        Self { codes, levels }
    }

    /// Labels below `count`, which have no order and so one level.
    pub fn of_labels(codes: Vec<u16>, count: usize) -> Self {
        let levels = vec![(0..count as u16).collect()];
        Self { codes, levels }
    }

    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// The bin of each code. Levels past the last are the same as it.
    pub fn bins_at(&self, level: usize) -> &[u16] {
        &self.levels[level.min(self.depth() - 1)]
    }

    pub fn bin_count(&self, level: usize) -> usize {
        self.bins_at(level)
            .last()
            .map_or(1, |&last| usize::from(last) + 1)
    }

    /// For each bin of the next finer level, the bin that holds it at this one.
    pub fn parents(&self, level: usize) -> Vec<usize> {
        let mut parents = vec![0; self.bin_count(level + 1)];
        for (&fine, &coarse) in self.bins_at(level + 1).iter().zip(self.bins_at(level)) {
            parents[usize::from(fine)] = coarse.into();
        }
        parents
    }
}

/// Appends the cuts between these sorted values in ascending order, each with its level.
fn halve(picks: &[f64], level: u32, depth: u32, cuts: &mut Vec<(f64, u32)>) {
    if level == depth || picks.first() == picks.last() {
        return;
    }
    let (lower, upper) = picks.split_at(middle(picks));
    halve(lower, level + 1, depth, cuts);
    let between = lower[lower.len() - 1].midpoint(upper[0]);
    cuts.push((between.min(upper[0].next_down()), level));
    halve(upper, level + 1, depth, cuts);
}

/// Where to cut sorted values that are not all equal: at the widest gap within their median's
/// sampling error, since a cut through the edge of a cluster would lose part of a strong leak.
fn middle(picks: &[f64]) -> usize {
    let half = picks.len() / 2;
    let below = picks.partition_point(|&pick| pick < picks[half]);
    let above = picks.partition_point(|&pick| pick <= picks[half]);
    let cuts_below = above == picks.len() || below > 0 && half - below <= above - half;
    let nearest = if cuts_below { below } else { above };
    let reach = (2 * picks.len().isqrt()).min(picks.len() / 16);
    let gap = |at: usize| picks[at] - picks[at - 1];
    let wider = |best, at| if gap(at) > gap(best) { at } else { best };
    (half - reach..=half + reach).fold(nearest, wider)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clusters_of_nearly_equal_size_are_cut_apart() {
        let value = |at: usize| at as f64 + if at < 1960 { 0.0 } else { 50.0 };
        let ranks = Ranks::new(4000, 1, &[0..2000, 2000..4000], value);
        assert_eq!(ranks.codes.partition_point(|&code| code == 0), 1960);
    }

    #[test]
    fn rare_values_get_their_own_bins_at_once() {
        let value = |at: usize| [9.0, 1.0, 7.0].get(at % 100).copied().unwrap_or(5.0);
        let ranks = Ranks::new(3000, 8, &[0..2, 2..4], value);
        assert_eq!(ranks.codes[..4], [3, 0, 2, 1]);
        assert_eq!(ranks.bins_at(0), [0, 0, 1, 1]);
        assert_eq!(ranks.parents(0), [0, 0, 1, 1]);
        assert_eq!(Ranks::new(10, 8, &[], |_| 3.0).bin_count(0), 1);
    }
}
