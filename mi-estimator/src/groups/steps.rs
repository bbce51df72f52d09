//! Asks whether the outputs' largest steps lie just where the input changes.
//!
//! Where drift is larger than the noise, neighbouring pieces hardly overlap, and χ² cannot tell a
//! gap from that. The size of a step can.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::Samples;

/// A running median of this many samples drops outliers and keeps a step sharp.
const WINDOW: usize = 5;
/// A step is a gap from this many times the size that one step in a hundred reaches within groups.
/// The groups on either side must also lie this many times their own drift apart.
const LEAST_GAP: f64 = 3.0;

/// The p-value, and the share of the gaps that drift could account for.
pub(super) fn at_boundaries(samples: &Samples) -> (f64, f64) {
    let median = |centre: usize| {
        let mut outputs: [f64; WINDOW] =
            std::array::from_fn(|at| samples.output(centre + at - WINDOW / 2));
        outputs.sort_unstable_by(f64::total_cmp);
        outputs[WINDOW / 2]
    };
    let (rows, mut within, mut across) = (samples.rows(), Vec::new(), Vec::new());
    let mut medians =
        (WINDOW / 2..rows.len().saturating_sub(WINDOW / 2)).map(|at| (at, median(at)));
    let levels = levels(samples);
    let mut last = medians.next().unwrap_or_default().1;
    for (at, median) in medians {
        let step = median - std::mem::replace(&mut last, median);
        if rows[at] == rows[at - 1] {
            within.push(step.abs() as f32);
        } else {
            // A step that fades, as a warm-up does, is no gap.
            let group = levels.partition_point(|level| level.start < at);
            let (before, after) = (levels[group - 1], levels[group]);
            let gap = step.signum() * (after.median - before.median);
            let lasts = gap > LEAST_GAP * before.drift.max(after.drift);
            across.push(if lasts {
                step.abs().min(gap) as f32
            } else {
                0.0
            });
        }
    }
    if within.is_empty() {
        return (1.0, 1.0);
    }
    let rank = within.len() - 1 - within.len() / 100;
    let (_, &mut usual, largest) = within.select_nth_unstable_by(rank, f32::total_cmp);
    let largest = largest.to_vec();
    across.sort_unstable_by(|a, b| b.total_cmp(a));

    // The 1st, 2nd, 4th, … largest gaps are each tested by their rank among all steps.
    let orders = (0..)
        .map(|power| 1 << power)
        .take_while(|&order| order <= across.len());
    let tests = orders.clone().count() as f64;
    let test = |order: usize| {
        let gap = across[order - 1];
        let as_large = order + largest.iter().filter(|&&step| step >= gap).count();
        let share = as_large as f64 / (within.len() + across.len()) as f64;
        let luck = Binomial::new(share, across.len() as u64)
            .ok()?
            .sf(order as u64 - 1);
        let drift_share = f64::from(usual / gap);
        (drift_share * LEAST_GAP < 1.0).then(|| ((tests * luck).max(1e-300), drift_share.powi(2)))
    };
    let best = orders.filter_map(test).min_by(|a, b| a.0.total_cmp(&b.0));
    best.unwrap_or((1.0, 1.0))
}

#[derive(Clone, Copy)]
struct Level {
    start: usize,
    median: f64,
    /// The range of the medians of the group's quarters.
    drift: f64,
}

fn levels(samples: &Samples) -> Vec<Level> {
    let mut end = 0;
    let level = |run: &[u16]| {
        let start = end;
        end += run.len();
        let mut outputs: Vec<f64> = (start..end).map(|at| samples.output(at)).collect();
        let median = |part: &mut [f64]| {
            *part
                .select_nth_unstable_by(part.len() / 2, f64::total_cmp)
                .1
        };
        let mut medians: Vec<f64> = outputs
            .chunks_mut(run.len().div_ceil(4))
            .map(median)
            .collect();
        medians.sort_unstable_by(f64::total_cmp);
        Level {
            start,
            median: medians[medians.len() / 2],
            drift: medians[medians.len() - 1] - medians[0],
        }
    };
    samples.rows().chunk_by(|a, b| a == b).map(level).collect()
}
