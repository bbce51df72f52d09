//! Looks for a leak between inputs and the outputs of nearby samples, as in a mispaired log.
//!
//! The inputs are rotated against the outputs. That keeps both margins, so the shuffles of the
//! measured table serve every lag.

use std::f64::consts::LN_2;

use crate::bounds::{Bounds, INTERVAL_RISK};
use crate::significance::{LAG_SHARE, score};
use crate::study::Study;
use crate::table::Table;
use crate::{Estimate, Lag, Options};

const LAGS: [i32; 4] = [1, -1, 2, -2];
/// A lag that scores less could hardly reach its share of alpha, and is not worth more shuffles.
const LEAST_SCORE: f64 = 4.5;

#[derive(Default)]
struct Lags {
    found: Option<Lag>,
    /// The largest upper bound of any lag, in bits.
    upper_bits: f64,
}

/// Names a lagged leak, and keeps one that might still hide from being called closed.
pub(crate) fn weigh(estimate: &mut Estimate, study: &Study, rows: &[u16], options: &Options) {
    let leaks = estimate.p_value <= options.alpha;
    // A leak often lingers into the next sample. That says nothing of the pairing.
    let floor_bits = if leaks {
        estimate.mi_upper_bits.min(2.0 * estimate.mi_bits)
    } else {
        0.0
    };
    let lags = search(study, rows, floor_bits, options);
    let alone_closes = !leaks && estimate.closing_bits <= options.resolution_bits;
    if lags.found.is_some() || (alone_closes && lags.upper_bits > options.resolution_bits) {
        estimate.mi_upper_bits = estimate.mi_upper_bits.max(lags.upper_bits);
        estimate.closing_bits = estimate.closing_bits.max(lags.upper_bits);
    }
    // A caller may hold this bound to a budget above the resolution.
    if !leaks && lags.upper_bits > options.resolution_bits {
        estimate.closing_bits = estimate.closing_bits.max(lags.upper_bits);
    }
    if let Some(lag) = lags.found {
        estimate.p_value = estimate.p_value.min(lag.p_value);
        estimate.lag = Some(lag);
    }
}

/// Only a lag whose lower bound is at least `floor_bits` is tested.
fn search(study: &Study, rows: &[u16], floor_bits: f64, options: &Options) -> Lags {
    let mut table = study.layout.empty_table();
    let rotate = |table: &mut Table, lag: i32| {
        let (head, tail) = rows.split_at((-i64::from(lag)).rem_euclid(rows.len() as i64) as usize);
        study.layout.fill(table, tail.iter().chain(head).copied());
    };
    let mut lags = Lags::default();
    let mut best: Option<(f64, i32, _, Bounds)> = None;
    for lag in LAGS {
        rotate(&mut table, lag);
        let (tested, bounds) = study.measure(&table);
        lags.upper_bits = lags.upper_bits.max(bounds.upper(INTERVAL_RISK) / LN_2);
        let score = score(&tested, study.null());
        if score > best.as_ref().map_or(LEAST_SCORE, |best| best.0) {
            best = Some((score, lag, tested, bounds));
        }
    }
    let Some((_, lag, tested, bounds)) = best else {
        return lags;
    };
    let (mi, lower) = bounds.estimate_and_lower();
    if lower / LN_2 >= floor_bits {
        rotate(&mut table, lag);
        let share = LAG_SHARE / LAGS.len() as f64;
        let test = study.test(&table, options.alpha * share, options.seed);
        let p_value = test.run_briefly(&tested, study.null()) / share;
        lags.found = (p_value <= options.alpha).then_some(Lag {
            samples: lag,
            mi_bits: mi / LN_2,
            p_value,
        });
    }
    lags
}
