//! The size of a job on RTL, where a sample can cost a second.

use std::collections::BTreeSet;

use super::job::{ANCHORS, Job, Role};
use crate::{ControlKind, Twins};

/// Twins of about 60 samples bound four symbols by this.
pub(super) const RESOLUTION_BITS: f64 = 0.15;
/// The samples that send every ordered pair grow with the square of the symbols.
const MOST_SYMBOLS: u32 = 4;
const SAMPLES: u64 = 512;
const BATCH: u64 = 32;
const CONTROL_SAMPLES: u64 = 256;
/// With no noise, a harness that lets the symbol through shows that at once.
const SILENT_SAMPLES: u64 = 32;
const CONTROL_BATCH: u64 = 16;

/// Shrinks a job that was sized for a model. `asked` is the user's count of samples, which twins
/// then span, and `bits` is the bound that identical twins must give.
pub(super) fn shrink(job: &mut Job, asked: Option<u64>, all_samples: bool, bits: f64) {
    // With fewer symbols, that sender would start too few streams to fill a prefetcher.
    if !job.channel.own && !job.pair.own && !job.channel.is_one_of(&["prefetcher"]) {
        job.channel.symbols = job.channel.symbols.min(MOST_SYMBOLS);
    }
    let symbols = job.channel.symbols;
    let for_the_bound = Twins::samples_for(symbols, bits);
    let (samples, batch) = match job.role {
        Role::Trace => return,
        Role::Measurement => (asked.unwrap_or(SAMPLES.max(for_the_bound)), BATCH),
        Role::Control(ControlKind::Silent) => (SILENT_SAMPLES, CONTROL_BATCH),
        Role::Control(_) => (CONTROL_SAMPLES, CONTROL_BATCH),
    };
    job.samples = job.samples.min(samples);
    job.batch = job.batch.min(batch);
    job.first_look = job.batch;
    if job.has_twin() {
        let sent = (0..job.samples).map(|sample| job.symbol_of(sample));
        let may_stop = asked.is_none() && !all_samples;
        let needed = samples_until_every_pair(sent, symbols, job.batch).filter(|_| may_stop);
        let needed = needed.unwrap_or(job.samples).max(for_the_bound);
        job.first_look = (needed.min(job.samples).next_multiple_of(job.batch)).min(job.samples);
    }
}

/// After how many of these each symbol has directly followed each, within a batch.
pub fn samples_until_every_pair(
    sent: impl Iterator<Item = u32>,
    symbols: u32,
    batch: u64,
) -> Option<u64> {
    let (mut seen, mut previous) = (BTreeSet::new(), 0);
    for (sample, symbol) in (0..).zip(sent) {
        if sample % batch != 0 {
            seen.insert((previous, symbol));
        }
        if seen.len() as u64 == u64::from(symbols).pow(2) {
            return Some(sample + 1);
        }
        previous = symbol;
    }
    None
}

impl Job {
    /// What the sender will draw, as `harness/random.h` does.
    pub fn symbol_of(&self, sample: u64) -> u32 {
        let slot = sample + sample / self.batch * ANCHORS + 1;
        let mut bits = (self.seed).wrapping_add((slot + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((((bits ^ bits >> 31) >> 32) * u64::from(self.channel.symbols)) >> 32) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_that_spans_two_batches_does_not_count() {
        let until = |batch| samples_until_every_pair([0, 0, 1, 1, 0, 0].into_iter(), 2, batch);
        assert_eq!([until(6), until(4)], [Some(5), None]);
    }
}
