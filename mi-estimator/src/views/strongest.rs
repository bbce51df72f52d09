//! Picks the view that gives the figure.

use super::survey::Reading;
use crate::bounds::{INTERVAL_RISK, deviate};
use crate::order::Order;

/// A simpler view is named in place of the strongest if it proves this share of as much.
const NEARLY_AS_STRONG: f64 = 0.95;

/// An estimate and its lower bound, in nats.
#[derive(Clone, Copy, Default)]
pub(super) struct Figure {
    pub estimate: f64,
    pub lower: f64,
}

impl Figure {
    pub fn of(reading: &Reading, order: Order) -> Self {
        let gain = match order {
            Order::Independent => 1.0,
            _ => reading.view.gain(),
        };
        let [estimate, lower] = [reading.level.estimate, reading.lower()];
        Self {
            estimate: estimate.min(reading.scale.ln_inputs) / gain,
            lower: lower.min(reading.scale.ln_inputs) / gain,
        }
    }

    /// As far above the estimate as the lower bound is below it.
    pub fn ceiling(self) -> f64 {
        2.0 * self.estimate - self.lower
    }
}

/// Of the readings that stand out, the simplest that proves nearly as much as any.
pub(super) fn strongest<'r, 'v>(
    readings: &'r [Reading<'v>],
    order: Order,
) -> Option<&'r Reading<'v>> {
    let lower = |reading: &Reading| Figure::of(reading, order).lower;
    let best_of = |readings: &'r [Reading<'v>]| {
        let standing = readings.iter().filter(|reading| reading.stands_out());
        standing.max_by(|a, b| lower(a).total_cmp(&lower(b)))
    };
    let best = best_of(readings)?;
    let mut of_views = readings
        .chunk_by(|a, b| a.view == b.view)
        .filter_map(best_of);
    let is_close = |own: &&Reading| {
        lower(own) >= NEARLY_AS_STRONG * lower(best)
            && Figure::of(own, order).ceiling() >= lower(best)
    };
    of_views.find(is_close).or(Some(best))
}

/// The most that the strongest of these readings may carry, or 0 if none stands out.
pub(super) fn known_nats(readings: &[Reading], order: Order) -> f64 {
    strongest(readings, order).map_or(0.0, |best| {
        let upper = best.scale.upper(&best.level, deviate(INTERVAL_RISK));
        Figure::of(best, order).ceiling().clamp(0.0, upper)
    })
}
