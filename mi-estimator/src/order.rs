//! How the inputs are arranged in time, which decides what drift can imitate.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::Samples;

/// Inputs are compared with those up to this many samples before them.
const DISTANCES: usize = 16;
/// Independent inputs stray this far at one of those distances about once in 10,000 sets.
const DEPENDENT_DEVIATIONS: f64 = 4.5;
const DEPENDENT_P_VALUE: f64 = 1e-5;

/// The arrangement of the inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// A histogram.
    Unknown,
    /// The inputs could be independent draws.
    Independent,
    /// They predict each other, as in shuffled blocks, a Markov chain or a cycle, but not by runs.
    Dependent,
    /// Each input is held for a while, in this many runs altogether.
    Runs(usize),
    /// The runs are too few to shuffle.
    Groups(usize),
    /// Groups whose outputs were sorted too, so that they say no more than a histogram.
    Sorted,
}

impl Order {
    pub fn of(samples: &Samples) -> Self {
        const RUN_DEVIATIONS: f64 = 4.0;
        if !samples.is_ordered() {
            return Self::Unknown;
        }
        let rows = samples.rows();
        let repeats = matches(rows, 1);
        let runs = rows.len() - repeats;
        if excess_deviations(repeats, 1, samples) <= RUN_DEVIATIONS {
            match is_dependent(samples) {
                true => Self::Dependent,
                false => Self::Independent,
            }
        } else if runs > 4 * samples.input_count() + 16 {
            Self::Runs(runs)
        } else if is_sorted_within_runs(samples) {
            Self::Sorted
        } else {
            Self::Groups(runs)
        }
    }

    /// Whether neighbouring samples were measured one after the other.
    pub fn is_in_time(self) -> bool {
        !matches!(self, Self::Unknown | Self::Sorted)
    }
}

fn is_dependent(samples: &Samples) -> bool {
    let rows = samples.rows();
    let strays = |distance| {
        excess_deviations(matches(rows, distance), distance, samples).abs() > DEPENDENT_DEVIATIONS
    };
    let (repeats, succeeds) = rayon::join(
        || (1..=DISTANCES.min(rows.len() / 2)).any(strays) || period(samples).is_some(),
        || has_favoured_successors(samples),
    );
    repeats || succeeds
}

/// Pearson's test of each input against the next, where every such pair is expected several times.
fn has_favoured_successors(samples: &Samples) -> bool {
    const LEAST_EXPECTED: f64 = 5.0;
    let (rows, totals, inputs) = (samples.rows(), samples.row_totals(), samples.input_count());
    let expected = |a: u32, b: u32| f64::from(a) * f64::from(b) / rows.len() as f64;
    if totals
        .iter()
        .any(|&total| expected(total, total) < LEAST_EXPECTED)
    {
        return false;
    }
    let mut pairs = vec![0; inputs * inputs];
    for (&row, &next) in rows.iter().zip(&rows[1..]) {
        pairs[usize::from(row) * inputs + usize::from(next)] += 1u32;
    }
    let cells = pairs.iter().enumerate().map(|(cell, &count)| {
        let expected = expected(totals[cell / inputs], totals[cell % inputs]);
        (f64::from(count) - expected).powi(2) / expected
    });
    let freedom = ((inputs - 1) * (inputs - 1)) as f64;
    ChiSquared::new(freedom).is_ok_and(|chi| chi.sf(cells.sum()) < DEPENDENT_P_VALUE)
}

/// The number of samples after which the inputs start over, if they go round a fixed cycle.
pub(crate) fn period(samples: &Samples) -> Option<usize> {
    // With fewer than this expected, random inputs could look periodic.
    const LEAST_DIFFERENCES: f64 = 32.0;
    const LEAST_CYCLES: usize = 3;
    if !samples.is_ordered() {
        return None;
    }
    let (rows, inputs) = (samples.rows(), samples.input_count());
    // The first run may be cut short.
    let held = rows.chunk_by(|a, b| a == b).nth(1)?.len();
    let by_chance = 1.0 - power_sum(samples, 2);
    // A sweep in one direction, or up and down with or without a repeat at each end.
    let steps = [inputs, 2 * inputs - 2, 2 * inputs];
    let periods = steps.into_iter().map(|steps| steps.saturating_mul(held));
    periods
        .filter(|&period| period <= rows.len() / LEAST_CYCLES)
        .find(|&period| {
            let compared = rows.len() - period;
            let differing = (compared - matches(rows, period)) as f64;
            let expected = by_chance * compared as f64;
            expected >= LEAST_DIFFERENCES && differing < 0.1 * expected
        })
}

/// The inputs of the samples up to half the set away, at the distance at which they repeat in the
/// same places. So blocks and batches keep their step with the outputs.
pub(crate) fn displaced(samples: &Samples) -> Vec<u16> {
    const COMPARED: usize = 1 << 14;
    const DISTANCES_TRIED: usize = 1024;
    let (rows, inputs, half) = (samples.rows(), samples.input_count(), samples.len() / 2);
    let repeats: Vec<bool> = rows.windows(2).map(|pair| pair[0] == pair[1]).collect();
    let agreement = |&distance: &usize| {
        let pairs = repeats[..COMPARED.min(half - 1)]
            .iter()
            .zip(&repeats[distance..]);
        pairs.map(|(a, b)| u16::from(a == b)).sum::<u16>()
    };
    // A block holds every input equally often.
    let distances = (half / 2..=half - half % inputs).rev().step_by(inputs);
    let distance = distances
        .take(DISTANCES_TRIED)
        .max_by_key(agreement)
        .unwrap_or(half);
    let input = |at: usize| rows[at.checked_sub(distance).unwrap_or(at + distance)];
    (0..rows.len()).map(input).collect()
}

/// How many samples have the same input as the one this far before them.
fn matches(rows: &[u16], distance: usize) -> usize {
    // Counts as narrow as the rows let the comparison fill whole vectors.
    const BATCH: usize = 1 << 15;
    let count =
        |(a, b): (&[u16], &[u16])| a.iter().zip(b).map(|(a, b)| u16::from(a == b)).sum::<u16>();
    let batches = rows.chunks(BATCH).zip(rows[distance..].chunks(BATCH));
    batches.map(count).map(usize::from).sum()
}

/// The sum, over the inputs, of a power of their share.
fn power_sum(samples: &Samples, power: usize) -> f64 {
    let share = |&total: &u32| f64::from(total) / samples.len() as f64;
    let shares = samples.row_totals().iter().map(share);
    shares.map(|p| (0..power).map(|_| p).product::<f64>()).sum()
}

/// By how many deviations the matches at this distance exceed those of independent draws.
fn excess_deviations(matches: usize, distance: usize, samples: &Samples) -> f64 {
    let (n, compared) = (samples.len() as f64, (samples.len() - distance) as f64);
    let (squares, cubes) = (power_sum(samples, 2), power_sum(samples, 3));
    // The mean and, for large n, the variance, given the row totals.
    let expected = (n * squares - 1.0) * compared / (n - 1.0);
    let variance = compared * f64::max(squares + squares * squares - 2.0 * cubes, 0.0);
    let excess = matches as f64 - expected;
    // One match more or less is no evidence.
    (excess.abs() - 1.0).max(0.0).copysign(excess) / variance.sqrt().max(f64::EPSILON)
}

/// Whether outputs only rise within runs, and fall between some. Without a fall, the file could
/// as well be a steady drift.
fn is_sorted_within_runs(samples: &Samples) -> bool {
    let rows = samples.rows();
    let (mut rises_within, mut falls_between) = (false, false);
    for next in 1..rows.len() {
        let step = samples.output(next) - samples.output(next - 1);
        match rows[next] == rows[next - 1] {
            true if step < 0.0 => return false,
            true => rises_within |= step > 0.0,
            false => falls_between |= step < 0.0,
        }
    }
    rises_within && falls_between
}
