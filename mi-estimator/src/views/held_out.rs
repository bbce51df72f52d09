//! The test of many views: half of the samples choose a view and learn a score, and the other half
//! tests that one score.
//!
//! Each part of the second half is compared with all pairings of its own inputs and outputs. If
//! the two sequences are independent the difference has mean zero, unless both keep one rhythm.

use std::ops::Range;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::catalogue::{REACH, View};
use super::counts::Counter;
use super::ranks::Spans;
use super::survey::{Reading, Survey};
use crate::moments::Moments;
use crate::order::Order;
use crate::vector::ln;

/// Inputs that predict each other need long parts, so that the parts' scores are independent.
const FEW_PARTS: usize = 16;
const MANY_PARTS: usize = 128;
const LEAST_PART_SAMPLES: usize = 32;
/// The variance that rounding alone can give a part's score.
const ROUNDING: f64 = 1e-12;

/// The samples in parts of about equal length, which alternate between the halves.
pub(super) fn parts(rows: &[u16], order: Order, halvings: usize) -> Vec<Range<usize>> {
    let count = halvings
        * match order {
            Order::Independent => (rows.len() / LEAST_PART_SAMPLES).clamp(FEW_PARTS, MANY_PARTS),
            _ => FEW_PARTS,
        };
    let length = rows.len() / count;
    let cut = |part: usize| {
        let at = part * rows.len() / count;
        let run = rows[at..].iter().take(length / 2);
        at + run
            .take_while(|&&row| at > 0 && row == rows[at - 1])
            .count()
    };
    // A run or a view that spanned two parts would be both learnt and scored.
    let part = |part: usize| match order {
        Order::Independent => part * rows.len() / count..(part + 1) * rows.len() / count,
        _ => cut(part) + (2 * REACH).min(length / 4)..cut(part + 1),
    };
    (0..count).map(part).collect()
}

pub(super) fn halves(parts: &Spans) -> [Vec<Range<usize>>; 2] {
    [0, 1].map(|half| parts.iter().skip(half).step_by(2).cloned().collect())
}

/// The chance of so high a score if the outputs were independent of the inputs.
pub(super) fn p_value(survey: &Survey, views: &[View], parts: &Spans) -> f64 {
    let [learning, scoring] = halves(parts);
    let readings = survey.read(views, &learning);
    let by_score = |a: &&Reading, b: &&Reading| a.level.score().total_cmp(&b.level.score());
    let Some(chosen) = readings.iter().max_by(by_score) else {
        return 1.0;
    };
    let scores = survey.each(&[chosen.view], parts, |view, counter| {
        let (odds, control) = (
            ln_odds(counter, chosen, &learning),
            survey.control(view, counter),
        );
        let of =
            |counter: &Counter, part| score(counter, &odds, &counter.table(chosen.depth, part));
        let score =
            |part| of(counter, part) - control.as_ref().map_or(0.0, |control| of(control, part));
        scoring.chunks(1).map(score).collect()
    });
    let Moments { mean, variance } = Moments::of(scores.iter().copied());
    let freedom = (scores.len() - 1) as f64;
    let t = mean * (freedom / (variance + ROUNDING)).sqrt();
    StudentsT::new(0.0, 1.0, freedom).map_or(1.0, |student| student.sf(t).max(1e-300))
}

/// For each cell, the logarithm of how much likelier its bin makes its input.
///
/// The counts are drawn towards those without the bin, the more so the fainter the leak.
pub(super) fn ln_odds(counter: &Counter, reading: &Reading, spans: &Spans) -> Vec<f64> {
    const FAINTEST_DIVERGENCE: f64 = 1e-6;
    let (table, inputs) = (counter.table(reading.depth, spans), counter.inputs);
    let divergence = reading.level.excess_chi_squared / reading.level.repeats.max(1.0);
    let reserve = ((inputs - 1) as f64 / divergence.max(FAINTEST_DIVERGENCE) - 1.0).max(1.0);
    let totals = counter.totals(&table);
    let sum = |counts: &[u32]| f64::from(counts.iter().sum::<u32>());
    let mut odds = Vec::with_capacity(table.len());
    for (counts, totals) in table.chunks(inputs).zip(totals.chunks(inputs).cycle()) {
        let (in_bin, in_all) = (sum(counts), sum(totals));
        odds.extend(
            counts
                .iter()
                .zip(totals)
                .map(|(&count, &total)| match total {
                    0 => 0.0,
                    _ => ln((f64::from(count) * in_all / f64::from(total) + reserve)
                        / (in_bin + reserve)),
                }),
        );
    }
    odds
}

/// The sum of the odds over a table, less its mean over all tables with the same margins.
fn score(counter: &Counter, odds: &[f64], table: &[u32]) -> f64 {
    let totals = counter.totals(table);
    let samples = f64::from(totals.iter().sum::<u32>().max(1));
    let of_bin = |(counts, odds): (&[u32], &[f64])| {
        let share = f64::from(counts.iter().sum::<u32>()) / samples;
        let cells = counts.iter().zip(&totals).zip(odds);
        cells
            .map(|((&count, &total), odds)| odds * (f64::from(count) - share * f64::from(total)))
            .sum::<f64>()
    };
    let keys = totals.len();
    table.chunks(keys).zip(odds.chunks(keys)).map(of_bin).sum()
}
