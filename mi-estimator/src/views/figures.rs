//! Gives an estimate the figure of the strongest view, and a bound that covers them all.

use std::f64::consts::LN_2;

use super::catalogue::coverage;
use super::search::{Readings, Search};
use super::strongest::{Figure, strongest};
use super::survey::{COVERED_CELLS, Reading};
use crate::bounds::{INTERVAL_RISK, deviate};
use crate::significance::VIEW_SHARE;
use crate::{Estimate, Options};

/// `estimate` is that of the plain view. Returns the description of the view that sets the upper
/// bound, unless that is the plain one.
pub(crate) fn weigh(
    estimate: &mut Estimate,
    search: &Search,
    readings: &Readings,
    may_test: bool,
    options: &Options,
) -> Option<String> {
    let (samples, plain_leaks) = (search.survey.samples, estimate.p_value <= options.alpha);
    let plain = Figure {
        estimate: estimate.mi_bits * LN_2,
        lower: estimate.mi_lower_bits * LN_2,
    };
    if may_test && !plain_leaks {
        let p_value = search.p_value(&readings.all, options.alpha * VIEW_SHARE);
        estimate.p_value = estimate.p_value.min(p_value / VIEW_SHARE);
    }
    let best = strongest(&readings.all, search.order);
    if estimate.p_value <= options.alpha {
        let of_tables = best.map(|best| (best.view, Figure::of(best, search.order)));
        let is_beyond =
            |own: &(_, Figure)| of_tables.is_none_or(|(_, other)| own.1.lower > other.estimate);
        let found = search.by_guesses().filter(is_beyond).or(of_tables);
        let is_stronger = |(_, figure): &(_, Figure)| match plain_leaks {
            true => figure.lower > plain.ceiling(),
            false => figure.estimate > plain.estimate,
        };
        if let Some((view, figure)) = found.filter(is_stronger) {
            estimate.mi_bits = figure.estimate / LN_2;
            estimate.mi_lower_bits = figure.lower.max(0.0) / LN_2;
            estimate.view = view.name();
            estimate.view_description = view.description(samples.width());
            estimate.lag = view.lag(estimate.mi_bits, estimate.p_value);
        }
    }

    let counted = (readings.all.iter()).filter(|reading| reading.counts(readings.floor_nats));
    let counted: Vec<_> = counted.chain(best).collect();
    let [(upper, _), (closing, widest)] =
        [INTERVAL_RISK, options.closed_risk].map(|risk| upper_bound(search, &counted, risk));
    // The sum of a vector is spread too widely to bound its exact values. It is among the views.
    if samples.width() > 1 {
        (estimate.mi_upper_bits, estimate.closing_bits) = (0.0, 0.0);
    }
    let widest = widest.filter(|_| closing / LN_2 > estimate.closing_bits);
    let least_bits = estimate.mi_bits.max(readings.floor_nats / LN_2);
    estimate.mi_upper_bits = estimate.mi_upper_bits.max(upper / LN_2).max(least_bits);
    estimate.closing_bits = estimate.closing_bits.max(closing / LN_2).max(least_bits);
    estimate.bound_covers = covers(search);
    widest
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
    let bins = (COVERED_CELLS / samples.input_count()).max(2);
    let around = coverage(samples.input_count());
    if samples.width() == 1 {
        let plain = "each output against its own input, down to its exact value";
        return match search.order.is_in_time() {
            true => format!("{plain}; and, in up to {bins} bins, {around}"),
            false => format!("{plain}, and no other view, since the samples have no order in time"),
        };
    }
    let learned = match !search.learned.is_empty() {
        true => "each column, their sum, the slowest column and the learned views",
        false => "each column, their sum and the slowest column",
    };
    match search.order.is_in_time() {
        true => format!("{learned}, in up to {bins} bins; and, for the sum, {around}"),
        false => format!("{learned}, in up to {bins} bins"),
    }
}
