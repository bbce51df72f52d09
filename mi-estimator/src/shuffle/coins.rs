//! Deals columns to inputs by tossing coins, 64 at a time, and then moves a few random samples to
//! put the inputs' totals right. No step tells one sample from another, so every arrangement with
//! those totals is as likely as any other.

use crate::random::Random;

/// Whether this is quicker than a hypergeometric draw for each cell.
pub(super) fn are_quicker(totals: &[u32], cells: usize) -> bool {
    const MOVES_PER_DRAW: usize = 2;
    const TOSSES_PER_DRAW: usize = 1024;
    let (inputs, samples) = (totals.len(), totals.iter().sum::<u32>() as usize);
    let uneven: usize = (totals.iter())
        .map(|&total| (total as usize).abs_diff(samples / inputs))
        .sum();
    let moves = (uneven + (samples * inputs).isqrt()) / 2;
    let tosses = samples * inputs.ilog2() as usize;
    inputs.is_power_of_two() && moves / MOVES_PER_DRAW + tosses / TOSSES_PER_DRAW < cells
}

/// Fills `counts`, column by column, so that the inputs get these totals.
pub(super) fn deal(
    columns: impl Iterator<Item = u32>,
    totals: &[u32],
    random: &mut Random,
    counts: &mut [u32],
) {
    let inputs = totals.len();
    for (total, counts) in columns.zip(counts.chunks_exact_mut(inputs)) {
        counts[0] = total;
        for width in (0..inputs.ilog2()).rev().map(|power| 1 << power) {
            for first in (0..inputs).step_by(2 * width) {
                counts[first + width] = random.heads(counts[first]);
                counts[first] -= counts[first + width];
            }
        }
    }

    let (mut freed, mut wanted, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &total) in totals.iter().enumerate() {
        let mut dealt = 0;
        ends.clear();
        ends.extend(counts.chunks_exact(inputs).map(|column| {
            dealt += column[row];
            dealt
        }));
        wanted.extend((dealt..total).map(|_| row));
        let enough = freed.len() + dealt.saturating_sub(total) as usize;
        while freed.len() < enough {
            let sample = random.below(dealt as usize) as u32;
            let column = ends.partition_point(|&end| end <= sample);
            // The first samples of a cell stand for those that it has already lost.
            if ends[column] - sample <= counts[column * inputs + row] {
                counts[column * inputs + row] -= 1;
                freed.push(column);
            }
        }
    }
    random.permute(&mut freed);
    for (column, row) in freed.into_iter().zip(wanted) {
        counts[column * inputs + row] += 1;
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Discrete, Hypergeometric};

    use super::*;

    #[test]
    fn a_cell_follows_the_hypergeometric_distribution() {
        const DEALS: f64 = 40_000.0;
        let (columns, totals) = ([3, 70, 17], [30, 10, 26, 24]);
        let mut random = Random::new(1, 0);
        let mut seen = [[0.0; 71]; 12];
        for _ in 0..DEALS as usize {
            let mut counts = [0; 12];
            deal(columns.into_iter(), &totals, &mut random, &mut counts);
            (seen.iter_mut().zip(counts)).for_each(|(seen, count)| seen[count as usize] += 1.0);
        }
        for (cell, seen) in seen.iter().enumerate() {
            let exact =
                Hypergeometric::new(90, totals[cell % 4].into(), columns[cell / 4].into()).unwrap();
            for (count, seen) in seen.iter().enumerate() {
                let expected = DEALS * exact.pmf(count as u64);
                assert!(
                    (seen - expected).abs() < 4.5 * expected.sqrt() + 2.0,
                    "{count} in cell {cell}"
                );
            }
        }
    }
}
