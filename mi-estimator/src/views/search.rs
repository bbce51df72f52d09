//! Which views these samples get, and how they are tested.

use std::ops::Range;
use std::slice;

use super::catalogue::{self, View};
use super::guesses;
use super::held_out::{self, halves};
use super::information::Weights;
use super::learner::{self, learn};
use super::signal::{Filter, Source};
use super::strongest::{Figure, known_nats};
use super::survey::{Floor, Reading, Survey};
use crate::bounds::{INTERVAL_RISK, Level, deviate};
use crate::order::Order;
use crate::{Samples, groups};

pub(crate) struct Search<'a> {
    pub(super) survey: Survey<'a>,
    pub(super) order: Order,
    pub(super) parts: Vec<Range<usize>>,
    pub(super) fixed: Vec<View>,
    /// Learnt on the first half of the parts, and so measured only on the second.
    pub(super) learned: Vec<View>,
    /// What the best weighting of a vector's columns carries.
    pub(super) of_means: Option<Level>,
}

pub(crate) struct Readings<'a> {
    pub(super) all: Vec<Reading<'a>>,
    /// The most that the strongest view may carry. Views below it need no bound of their own.
    pub(super) floor_nats: f64,
}

/// The held-out test of the plain view alone, which holds for inputs in any order.
pub(crate) fn plain_p_value(samples: &Samples) -> f64 {
    // The plain view holds no earlier inputs, so it needs no displaced ones.
    let survey = Survey::new(samples, Weights::new(samples), None, Order::Independent);
    let parts = held_out::parts(samples.rows(), Order::Dependent, 1);
    held_out::p_value(&survey, &[View::of(Source::Sum, Filter::None)], &parts)
}

impl<'a> Search<'a> {
    pub fn new(samples: &'a Samples, order: Order) -> Self {
        let (inputs, width) = (samples.input_count(), samples.width());
        let mut fixed = catalogue::fixed(samples.len(), inputs, width);
        fixed.retain(|view| order.is_in_time() || !view.needs_order());
        // Where inputs predict each other, a long memory of outputs would tell the input by itself.
        fixed.retain(|view| order == Order::Independent || view.signal.filter.samples().is_some());
        let learns = width > 1 && inputs <= learner::MOST_INPUTS;
        let halvings = 1 + usize::from(learns);
        let parts = held_out::parts(samples.rows(), order, halvings);
        let weights = Weights::new(samples);
        let learnt = learns.then(|| learn(samples, &weights, &halves(&parts)[0]));
        let sources =
            (learnt.iter()).flat_map(|own| [Source::Guess, Source::Pair(own.pair.0, own.pair.1)]);
        Self {
            order,
            parts,
            fixed,
            learned: sources
                .map(|source| View::of(source, Filter::None))
                .collect(),
            of_means: learnt.as_ref().map(|learnt| learnt.of_means),
            survey: Survey::new(samples, weights, learnt.map(|learnt| learnt.decoder), order),
        }
    }

    /// Reads every view, except those that a first look puts below a leak that others show.
    pub fn read(&self, closed_risk: f64) -> Readings<'_> {
        let (all, plain) = (
            0..self.survey.samples.len(),
            View::of(Source::Sum, Filter::None),
        );
        let of_plain = self
            .survey
            .read(slice::from_ref(&plain), slice::from_ref(&all));
        let learned = self.survey.read(&self.learned, &halves(&self.parts)[1]);
        // In groups only the fixed views are tested, so a learned one must not displace them.
        let learned_nats = match self.order {
            Order::Groups(_) => 0.0,
            order => known_nats(&learned, order),
        };
        let floor = Floor {
            nats: known_nats(&of_plain, self.order).max(learned_nats),
            z: deviate(INTERVAL_RISK.min(closed_risk)),
        };
        let mut all = self.survey.read_above(&self.fixed, floor);
        all.extend(learned);
        Readings {
            floor_nats: known_nats(&all, self.order).max(floor.nats),
            all,
        }
    }

    /// The view of the decoder's guess, and what the share of right guesses proves of it.
    pub(super) fn by_guesses(&self) -> Option<(&View, Figure)> {
        let Survey {
            samples,
            weights,
            decoder,
            ..
        } = &self.survey;
        let decoder = decoder
            .as_ref()
            .filter(|_| self.order == Order::Independent)?;
        let (guessed, held_out) = (decoder.guesses(samples).0, &halves(&self.parts)[1]);
        let figure = guesses::figure(samples.rows(), &guessed, &weights.of_input, held_out);
        Some((&self.learned[0], figure))
    }

    /// The p-value of all views together, or any that is at most `enough`.
    ///
    /// Views are tested only if one of their readings stands out, which can only spare a rejection.
    pub(super) fn p_value(&self, readings: &[Reading], enough: f64) -> f64 {
        let (learned, fixed): (Vec<&Reading>, Vec<_>) = (readings.iter())
            .filter(|reading| reading.stands_out())
            .partition(|reading| reading.view.signal.source.is_learned());
        if let Order::Groups(_) = self.order {
            return self.p_value_of_groups(&fixed);
        }
        let tests = if self.learned.is_empty() { 1.0 } else { 2.0 };
        let mut p_value = 1.0;
        if !learned.is_empty() {
            p_value =
                tests * held_out::p_value(&self.survey, &self.learned, &halves(&self.parts)[1]);
        }
        if !fixed.is_empty() && p_value > enough {
            p_value =
                p_value.min(tests * held_out::p_value(&self.survey, &self.fixed, &self.parts));
        }
        p_value
    }

    /// Within a group there is nothing to compare, so only the boundaries can tell.
    fn p_value_of_groups(&self, readings: &[&Reading]) -> f64 {
        let numbers = readings
            .iter()
            .filter(|reading| reading.view.is_one_number());
        let best = numbers.max_by(|a, b| a.lower().total_cmp(&b.lower()));
        best.map_or(1.0, |best| {
            self.fixed.len() as f64 * groups::p_value(&best.view.numbers(self.survey.samples))
        })
    }
}
