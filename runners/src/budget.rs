//! When a cell that a policy gives a budget has enough samples.

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{Budget, Cell};

use crate::Plan;

/// A budget in bits per sample, at one job's rate of sampling.
pub(crate) struct Limit {
    pub bits: f64,
    widest_bits: Option<f64>,
}

impl Plan {
    pub(crate) fn limit(&self, cell: &Cell, samples_per_second: f64) -> Option<Limit> {
        let mut budgets = self.settings.budgets.iter();
        let budget = budgets.find(|b| (&b.channel, &b.scenario) == (&cell.channel, &cell.scenario));
        budget.map(|budget| Limit::of(budget, samples_per_second))
    }
}

/// Whether a measurement may stop at this look.
pub(crate) fn is_settled(estimate: &Estimate, limit: Option<&Limit>) -> bool {
    match limit {
        Some(limit) => limit.is_decided(estimate),
        None => estimate.verdict != Verdict::Inconclusive,
    }
}

impl Limit {
    pub fn of(budget: &Budget, samples_per_second: f64) -> Self {
        let by_rate = budget
            .max_bits_per_second
            .map(|most| most / samples_per_second);
        Self {
            bits: budget
                .max_bits
                .into_iter()
                .chain(by_rate)
                .fold(f64::INFINITY, f64::min),
            widest_bits: budget.max_increase_bits,
        }
    }

    /// By the bound at this look's error rate, so that looking often lets no leak through.
    pub fn is_met(&self, estimate: &Estimate) -> bool {
        estimate.closing_bits.max(estimate.mi_upper_bits) <= self.bits
    }

    pub fn is_exceeded(&self, estimate: &Estimate) -> bool {
        estimate.verdict == Verdict::Leak && estimate.mi_lower_bits > self.bits
    }

    pub fn is_decided(&self, estimate: &Estimate) -> bool {
        let may_stop = self
            .widest_bits
            .is_none_or(|widest| match estimate.verdict {
                Verdict::Leak => estimate.mi_upper_bits - estimate.mi_lower_bits <= widest,
                verdict => verdict == Verdict::Closed,
            });
        self.is_exceeded(estimate) || may_stop && self.is_met(estimate)
    }
}
