//! Tells a leak from drift where inputs go round a cycle, as when a file has a column for each class.
//!
//! Columns that were measured together share their drift. Columns that were measured at different
//! times do not, and a difference between them may be no more than that.

use std::ops::Range;

use crate::Samples;
use crate::moments::Moments;
use crate::random::sorted_picks;

const PARTS: usize = 16;
/// Offsets drift if they vary this many times as much as sampling would make them. With two
/// inputs that is an F of 15 and 16 degrees, which reaches it once in 2,000 times.
const LEAST_VARIANCE_RATIO: f64 = 6.0;
/// An offset dwarfs its drift from this many of the drift's deviations on.
const LEAST_GAP: f64 = 4.0;

/// Whether the inputs' outputs drift against each other, by more than a small part of any gap.
pub(crate) fn drift_apart(samples: &Samples, period: usize) -> bool {
    let stretch = shared_stretch(samples);
    let (inputs, cycles_per_part) = (samples.input_count(), stretch.len() / period / PARTS);
    if cycles_per_part < 2 {
        return false;
    }
    let (lowest, highest) = usual_range(samples);
    // By part, by odd or even cycle, and by input: the sum of the outputs, and their number.
    let mut sums = vec![(0.0, 0.0); PARTS * 2 * inputs];
    for at in stretch.clone().take(PARTS * cycles_per_part * period) {
        let (cycle, row) = ((at - stretch.start) / period, samples.rows()[at]);
        let sum = &mut sums[(cycle / cycles_per_part * 2 + cycle % 2) * inputs + usize::from(row)];
        *sum = (
            sum.0 + (samples.output(at).clamp(lowest, highest) - lowest),
            sum.1 + 1.0,
        );
    }
    let mut offsets: Vec<f64> = sums
        .iter()
        .map(|&(sum, count)| sum / f64::max(count, 1.0))
        .collect();
    for means in offsets.chunks_mut(inputs) {
        let common = means.iter().sum::<f64>() / inputs as f64;
        means.iter_mut().for_each(|mean| *mean -= common);
    }

    let (mut drift, mut noise, mut has_gap) = (0.0, 0.0, false);
    for input in 0..inputs {
        let halves = offsets
            .chunks(2 * inputs)
            .map(|part| (part[input], part[inputs + input]));
        let Moments { mean, variance } = Moments::of(halves.clone().map(|(a, b)| a.midpoint(b)));
        drift += variance;
        noise += halves.map(|(a, b)| (a - b) * (a - b) / 4.0).sum::<f64>() / PARTS as f64;
        has_gap |= mean.abs() > LEAST_GAP * variance.sqrt();
    }
    drift > LEAST_VARIANCE_RATIO * noise && !has_gap
}

/// The samples from where every input has begun to where one ends: columns may differ in length.
fn shared_stretch(samples: &Samples) -> Range<usize> {
    let mut spans = vec![(usize::MAX, 0); samples.input_count()];
    for (at, &row) in samples.rows().iter().enumerate() {
        let span = &mut spans[usize::from(row)];
        *span = (span.0.min(at), at + 1);
    }
    let narrow =
        |all: Range<usize>, span: (usize, usize)| all.start.max(span.0)..all.end.min(span.1);
    spans.into_iter().fold(0..samples.len(), narrow)
}

/// The 1st and the 95th percentile, beyond which an output may have met an interrupt.
fn usual_range(samples: &Samples) -> (f64, f64) {
    let picks = sorted_picks(samples.len(), 4096, |at| samples.output(at));
    (
        picks[picks.len() / 100],
        picks[picks.len() - 1 - picks.len() / 20],
    )
}
