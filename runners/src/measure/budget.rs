//! When a cell that a policy gives a budget has enough samples.

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{Budget, Timing};

/// A budget in bits per sample, at one job's rate of sampling.
#[derive(Clone, Copy)]
pub struct Limit {
    bits: f64,
    widest_bits: Option<f64>,
    closed: bool,
}

/// Whether a measurement may stop at this look.
pub fn is_settled(estimate: &Estimate, limit: Option<&Limit>, timing: Timing) -> bool {
    match limit {
        Some(limit) => limit.is_decided(estimate, timing),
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
            closed: budget.closed,
        }
    }

    /// What a result that is not closed may leak. The limit that baselines set is the gate's to
    /// find, so the result's own bound stands in for theirs.
    pub fn allowed_bits(&self, measured: &Estimate) -> Option<f64> {
        let by_increase = self.widest_bits.map(|more| measured.mi_upper_bits + more);
        (self.bits.is_finite().then_some(self.bits))
            .or(by_increase)
            .filter(|_| !self.closed)
    }

    /// By the bound at this look's error rate, so that looking often lets no leak through.
    fn is_met(&self, estimate: &Estimate) -> bool {
        estimate.closing_bits.max(estimate.mi_upper_bits) <= self.bits
    }

    fn is_exceeded(&self, estimate: &Estimate) -> bool {
        estimate.verdict == Verdict::Leak && (self.closed || estimate.mi_lower_bits > self.bits)
    }

    fn is_decided(&self, estimate: &Estimate, timing: Timing) -> bool {
        // On hardware only `closed` passes by itself, so a result goes on while it may still close.
        let needs_verdict = self.closed || timing == Timing::Hardware;
        if needs_verdict && estimate.verdict == Verdict::Inconclusive {
            return false;
        }
        let may_stop = self
            .widest_bits
            .is_none_or(|widest| match estimate.verdict {
                Verdict::Leak => estimate.mi_upper_bits - estimate.mi_lower_bits <= widest,
                verdict => verdict == Verdict::Closed,
            });
        self.is_exceeded(estimate) || may_stop && self.is_met(estimate)
    }
}
