//! Tells a leak from drift where each input was measured in one stretch, or a few.
//!
//! The groups are cut into pieces of one length, and neighbouring pieces are compared. Drift does
//! not know where the input changes, so it parts neighbours within a group as much as across a
//! boundary. A leak parts only the latter.

mod steps;

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::verdict::Doubt;
use crate::{Estimate, Samples};

/// Two pieces are compared at these many quantile bins of their own outputs. The last is exact.
const BINS: [u64; 5] = [2, 4, 16, 128, 1 << 32];
/// Many pieces place a step in the outputs precisely, and long ones see a small step.
const PIECES_PER_GROUP: (usize, usize) = (4, 32);
const USUAL_PIECE: usize = 200;
const PIECE_LIMITS: (usize, usize) = (4, 1 << 14);
/// The part of alpha for the test of single steps. The pieces have the rest.
const STEP_SHARE: f64 = 0.5;

/// How the boundaries between groups compare with the drift within them.
#[derive(Clone, Copy, Debug)]
struct Contrast {
    p_value: f64,
    /// The share of the difference across boundaries that is also seen within groups.
    drift_share: f64,
}

#[derive(Clone, Copy)]
struct Piece {
    start: usize,
    /// The number of its run.
    group: usize,
}

/// Takes an estimate that ignored the order, and keeps only the evidence that drift cannot explain.
pub(crate) fn weigh(estimate: &mut Estimate, samples: &Samples) -> Option<Doubt> {
    if estimate.p_value > estimate.alpha {
        estimate.mi_lower_bits = 0.0;
        return None;
    }
    let contrast = contrast(samples);
    estimate.p_value = estimate.p_value.max(contrast.p_value);
    if estimate.p_value > estimate.alpha {
        estimate.mi_lower_bits = 0.0;
        return Some(Doubt::Drift);
    }
    estimate.mi_lower_bits *= (1.0 - contrast.drift_share).max(0.0);
    None
}

/// The chance that drift alone would part the groups as clearly.
pub(crate) fn p_value(samples: &Samples) -> f64 {
    contrast(samples).p_value
}

fn contrast(samples: &Samples) -> Contrast {
    let (p_value, drift_share) = steps::at_boundaries(samples);
    let mut best = Contrast {
        p_value: (p_value / STEP_SHARE).min(1.0),
        drift_share,
    };
    let length = piece_length(samples);
    if length < PIECE_LIMITS.0 {
        return best;
    }
    let pieces = cut(samples, length);
    let differences = differences(samples, &pieces, length);
    for level in 0..BINS.len() {
        // A group that is too short for a piece leaves a gap, which is not compared.
        let apart = |groups: usize| -> Vec<f64> {
            let pairs = pieces.windows(2).zip(&differences);
            let chosen = pairs.filter(|(pair, _)| pair[1].group - pair[0].group == groups);
            chosen.map(|(_, difference)| difference[level]).collect()
        };
        let (within, across) = (apart(0), apart(1));
        if within.is_empty() || across.is_empty() {
            break;
        }
        let ratio = across.iter().sum::<f64>() / across.len() as f64 / drift(&within);
        // What is left beyond the drift must itself exceed the drift.
        let tail = f_tail(ratio - 1.0, across.len() as f64, freedom(&within));
        let p_value = BINS.len() as f64 * tail / (1.0 - STEP_SHARE);
        if p_value < best.p_value {
            best = Contrast {
                p_value: p_value.max(1e-300),
                drift_share: 1.0 / ratio,
            };
        }
    }
    best
}

/// The share of the samples that lie in a piece next to a boundary, at most.
pub(crate) fn telling_share(samples: &Samples, groups: usize) -> f64 {
    let telling = 2 * (groups - 1) * piece_length(samples).max(1);
    (telling as f64 / samples.len() as f64).min(1.0)
}

fn piece_length(samples: &Samples) -> usize {
    let runs = samples.rows().chunk_by(|a, b| a == b);
    let mut lengths: Vec<usize> = runs.map(<[u16]>::len).collect();
    lengths.sort_unstable();
    let median = lengths[(lengths.len() - 1) / 2];
    let (fewest, most) = PIECES_PER_GROUP;
    let length = USUAL_PIECE.clamp(median / most, median / fewest);
    length.min(PIECE_LIMITS.1)
}

/// The first and last pieces of a group touch its ends.
fn cut(samples: &Samples, length: usize) -> Vec<Piece> {
    let (mut pieces, mut first) = (Vec::new(), 0);
    for (group, run) in samples.rows().chunk_by(|a, b| a == b).enumerate() {
        let count = run.len() / length;
        pieces.extend((0..count).map(|index| {
            let spare = (run.len() - count * length) * index / (count - 1).max(1);
            let start = first + index * length + spare;
            Piece { start, group }
        }));
        first += run.len();
    }
    pieces
}

/// The `difference` of each piece from the next.
fn differences(samples: &Samples, pieces: &[Piece], length: usize) -> Vec<[f64; BINS.len()]> {
    const BATCH: usize = 16;
    let sorted = |piece: &Piece| {
        let span = piece.start..piece.start + length;
        let mut outputs: Vec<f64> = span.map(|index| samples.output(index)).collect();
        outputs.sort_unstable_by(f64::total_cmp);
        outputs
    };
    let batch = |first: usize| {
        let batch: Vec<_> = pieces[first..].iter().take(BATCH + 1).map(sorted).collect();
        let pairs = batch.windows(2).map(|pair| difference(&pair[0], &pair[1]));
        pairs.collect::<Vec<_>>()
    };
    let firsts = (0..pieces.len()).into_par_iter().step_by(BATCH);
    firsts.flat_map_iter(batch).collect()
}

/// Pearson's χ² of two sorted pieces at each level, scaled to the mean and variance that it has
/// with two bins and no drift. Drift moves all bins together, so more bins are no more evidence.
fn difference<'a>(mut a: &'a [f64], mut b: &'a [f64]) -> [f64; BINS.len()] {
    let total = (a.len() + b.len()) as u64;
    // For each distinct output: its quantile out of 2^32, and its count in either piece.
    let (mut cells, mut below) = (Vec::new(), 0);
    while let Some(value) = a
        .first()
        .into_iter()
        .chain(b.first())
        .copied()
        .reduce(f64::min)
    {
        let [in_a, in_b] = [&mut a, &mut b].map(|piece| {
            let count = piece.iter().take_while(|&&output| output == value).count();
            *piece = &piece[count..];
            count as u64
        });
        cells.push((((2 * below + in_a + in_b) << 31) / total, in_a, in_b));
        below += in_a + in_b;
    }
    BINS.map(|bins| {
        let (mut excess, mut half_variance) = (1.0, -1.0);
        for bin in cells.chunk_by(|x, y| (x.0 * bins) >> 32 == (y.0 * bins) >> 32) {
            let (in_a, in_b) = bin.iter().fold((0, 0), |sum, x| (sum.0 + x.1, sum.1 + x.2));
            let (gap, count) = (in_a.abs_diff(in_b) as f64, (in_a + in_b) as f64);
            excess += gap * gap / count - 1.0;
            half_variance += 1.0 - 1.0 / count;
        }
        // With one bin, or no output that repeats, the χ² is fixed and shows nothing.
        if half_variance <= 0.0 {
            return 0.0;
        }
        (1.0 + excess / half_variance.max(1.0).sqrt()).max(0.0)
    })
}

/// The size of a difference within a group. A χ² of one degree has a mean square of three times
/// its squared mean, so the second measure agrees with the first unless a few jumps dominate.
fn drift(within: &[f64]) -> f64 {
    let sum: f64 = within.iter().sum();
    let squares: f64 = within.iter().map(|value| value * value).sum();
    let jumps = squares / (3.0 * sum.max(1.0));
    (sum / within.len() as f64).max(jumps).max(1.0)
}

/// The degrees of freedom of `drift`. A drift that is one jump has been seen only once.
fn freedom(within: &[f64]) -> f64 {
    let values = || within.iter().map(|value| value.max(1.0));
    let sum: f64 = values().sum();
    let squares: f64 = values().map(|value| value * value).sum();
    (3.0 * sum * sum / squares).min(within.len() as f64)
}

/// The upper tail of the F distribution.
fn f_tail(ratio: f64, above: f64, below: f64) -> f64 {
    FisherSnedecor::new(above, below).map_or(1.0, |f| f.sf(ratio.max(0.0)))
}
