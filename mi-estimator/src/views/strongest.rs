//! Gives an estimate the figure of the strongest view, and a bound that covers them all.

use std::f64::consts::LN_2;

use super::catalogue::coverage;
use super::search::Search;
use super::signal::Source;
use super::survey::{Floor, Reading};
use crate::bounds::{INTERVAL_RISK, deviate};
use crate::order::Order;
use crate::significance::VIEW_SHARE;
use crate::{Estimate, Options, Samples};

/// A simpler view is named in place of the strongest if it proves this share of as much.
const NEARLY_AS_STRONG: f64 = 0.95;

/// An estimate and its lower bound, in nats.
#[derive(Clone, Copy, Default)]
struct Figure {
    estimate: f64,
    lower: f64,
}

impl Figure {
    fn of(reading: &Reading, order: Order) -> Self {
        let blended = match order {
            Order::Independent => 1.0,
            _ => reading.view.blended_samples() as f64,
        };
        let [estimate, lower] = [reading.level.estimate, reading.lower()];
        Self {
            estimate: estimate.min(reading.scale.ln_inputs) / blended,
            lower: lower.min(reading.scale.ln_inputs) / blended,
        }
    }

    /// As far above the estimate as the lower bound is below it.
    fn ceiling(self) -> f64 {
        2.0 * self.estimate - self.lower
    }
}

/// `estimate` is that of the plain view. Returns the description of the view that sets the upper
/// bound, unless that is the plain one.
pub(crate) fn weigh(
    estimate: &mut Estimate,
    samples: &Samples,
    order: Order,
    options: &Options,
) -> Option<String> {
    let search = Search::new(samples, order);
    let plain_leaks = estimate.p_value <= options.alpha;
    let plain = Figure {
        estimate: estimate.mi_bits * LN_2,
        lower: estimate.mi_lower_bits * LN_2,
    };
    let known_nats = |readings: &[Reading]| {
        let of_plain = plain.ceiling().min(estimate.mi_upper_bits * LN_2);
        let of_view = strongest(readings, order).map_or(0.0, |best| {
            let upper = best.scale.upper(&best.level, deviate(INTERVAL_RISK));
            Figure::of(best, order).ceiling().min(upper)
        });
        of_view.max(if plain.lower > 0.0 { of_plain } else { 0.0 })
    };
    let learned = search.read_learned();
    let floor = Floor {
        nats: known_nats(&learned),
        z: deviate(INTERVAL_RISK.min(options.closed_risk)),
    };
    let mut readings = search.survey.read_above(&search.fixed, floor);
    readings.extend(learned);
    let floor_nats = known_nats(&readings).max(floor.nats);

    if !plain_leaks {
        let p_value = search.p_value(&readings, options.alpha * VIEW_SHARE);
        estimate.p_value = estimate.p_value.min(p_value / VIEW_SHARE);
    }
    let best = strongest(&readings, order);
    if let Some(best) = best.filter(|_| estimate.p_value <= options.alpha) {
        let figure = Figure::of(best, order);
        let bar = if plain_leaks {
            figure.lower > plain.ceiling()
        } else {
            figure.estimate > plain.estimate
        };
        if bar {
            estimate.mi_bits = figure.estimate / LN_2;
            estimate.mi_lower_bits = figure.lower.max(0.0) / LN_2;
            estimate.view = best.view.name();
            estimate.view_description = best.view.description(samples.width());
            estimate.lag = best.view.lag(estimate.mi_bits, estimate.p_value);
        }
    }

    let counted = readings.iter().filter(|reading| reading.counts(floor_nats));
    let counted: Vec<_> = counted.chain(best).collect();
    let [(upper, _), (closing, widest)] =
        [INTERVAL_RISK, options.closed_risk].map(|risk| upper_bound(&search, &counted, risk));
    // The sum of a vector is spread too widely to bound its exact values. It is among the views.
    if samples.width() > 1 {
        let least_bits = estimate.mi_bits.max(floor_nats / LN_2);
        (estimate.mi_upper_bits, estimate.closing_bits) = (least_bits, least_bits);
    }
    let widest = widest.filter(|_| closing / LN_2 > estimate.closing_bits);
    estimate.mi_upper_bits = estimate.mi_upper_bits.max(upper / LN_2);
    estimate.closing_bits = estimate.closing_bits.max(closing / LN_2);
    estimate.bound_covers = covers(&search);
    widest
}

/// Of the readings that stand out, the simplest that proves nearly as much as any.
fn strongest<'r, 'v>(readings: &'r [Reading<'v>], order: Order) -> Option<&'r Reading<'v>> {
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

/// The highest bound in nats, and the view that has it.
fn upper_bound(search: &Search, readings: &[&Reading], risk: f64) -> (f64, Option<String>) {
    let (samples, z) = (search.survey.samples, deviate(risk));
    let scale = search.survey.weights.scale(samples.len() as f64);
    let of_views = (readings.iter()).map(|own| (own.scale.upper(&own.level, z), Some(own.view)));
    let of_means = search.of_means.map(|level| (scale.upper(&level, z), None));
    let Some((nats, view)) = of_views.chain(of_means).max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return (0.0, None);
    };
    let description = view.map_or("a weighting of the columns".to_owned(), |view| {
        view.description(samples.width())
    });
    (
        (nats + scale.unseen(risk)).min(scale.ln_inputs),
        Some(description),
    )
}

fn covers(search: &Search) -> String {
    let samples = search.survey.samples;
    let bins = (super::survey::COVERED_CELLS / samples.input_count()).max(2);
    let around = coverage(&search.fixed);
    if samples.width() == 1 {
        let plain = "each output against its own input, down to its exact value";
        return match search.order.is_in_time() {
            true => format!("{plain}; and, in up to {bins} bins, {around}"),
            false => format!("{plain}, and no other view, since the samples have no order in time"),
        };
    }
    let learned = match search
        .learned
        .iter()
        .any(|view| view.signal.source == Source::Guess)
    {
        true => "each column, their sum, the slowest column and the learned views",
        false => "each column, their sum and the slowest column",
    };
    match search.order.is_in_time() {
        true => format!("{learned}, in up to {bins} bins; and, for the sum, {around}"),
        false => format!("{learned}, in up to {bins} bins"),
    }
}
