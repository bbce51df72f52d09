//! The samples as one view shows them, for a map.

use super::catalogue::View;
use super::held_out::{halves, ln_odds};
use super::ranks::Spans;
use super::search::Search;
use super::survey::Survey;
use crate::Samples;
use crate::order::Order;

/// The samples as a view shows them, for a map of input against output.
pub struct Viewed {
    /// One output for each input.
    pub samples: Samples,
    /// What those outputs are, in a few words for an axis.
    pub axis: String,
    /// Whether they are inputs that a receiver guessed, and not times.
    pub are_guesses: bool,
}

/// The samples as the view of this name shows them. `None` for `plain` and for an unknown name.
///
/// A view of several numbers is shown as the input that a receiver would guess from them. The
/// receiver learns on half of the samples, and only the other half is returned.
pub fn viewed(samples: &Samples, view: &str) -> Option<Viewed> {
    if view == crate::Estimate::PLAIN_VIEW || samples.input_count() < 2 {
        return None;
    }
    let search = Search::new(samples, Order::of(samples));
    let [learning, scoring] = halves(&search.parts);
    let named = |views: &[View]| views.iter().find(|own| own.name() == view).cloned();
    let (view, [learning, scoring]) = match named(&search.fixed) {
        Some(view) => (view, [learning, scoring]),
        None => (named(&search.learned)?, halves(&scoring)),
    };
    if view.is_one_number() {
        let axis = view.description(samples.width());
        return Some(Viewed {
            samples: view.numbers(samples),
            axis: axis.strip_prefix("the ").unwrap_or(&axis).to_owned(),
            are_guesses: false,
        });
    }
    Some(Viewed {
        samples: guesses(&search.survey, &view, &learning, &scoring),
        axis: "input guessed by a receiver".to_owned(),
        are_guesses: true,
    })
}

fn guesses(survey: &Survey, view: &View, learning: &Spans, scoring: &Spans) -> Samples {
    let labels = survey.samples.inputs();
    let pairs = survey.each(&[view], &[learning, scoring].concat(), |view, counter| {
        let readings = survey.levels(view, counter, learning).into_iter();
        let Some(best) = readings.max_by(|a, b| a.lower().total_cmp(&b.lower())) else {
            return Vec::new();
        };
        let likeliest = |odds: &[f64]| {
            let best = odds.iter().zip(labels).max_by(|a, b| a.0.total_cmp(b.0));
            best.map_or(0.0, |(_, &label)| f64::from(label))
        };
        let odds = ln_odds(counter, &best, learning);
        let guesses: Vec<f64> = odds.chunks(labels.len()).map(likeliest).collect();
        let mut pairs = Vec::new();
        for span in scoring {
            counter.visit(best.depth, span.clone(), |cell| {
                pairs.push((labels[cell % labels.len()], guesses[cell / labels.len()]));
            });
        }
        pairs
    });
    Samples::of_pairs(pairs)
}
