//! Asks whether the outputs' largest steps lie just where the input changes.
//!
//! Where drift is larger than the noise, neighbouring pieces hardly overlap, and χ² cannot tell a
//! gap from that. The size of a step can.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::Samples;

/// A running median of this many samples drops outliers and keeps a step sharp.
const WINDOW: usize = 5;
/// A step is a gap from this many times the size that one step in a hundred reaches within groups.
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
    let mut last = medians.next().unwrap_or_default().1;
    for (at, median) in medians {
        let steps = if rows[at] == rows[at - 1] {
            &mut within
        } else {
            &mut across
        };
        steps.push((median - std::mem::replace(&mut last, median)).abs() as f32);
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
