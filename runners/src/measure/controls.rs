//! When a control has enough samples, and whether it passed.

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{
    Control, ControlKind, ExtraControls, PlannedControl, StoredSamples, Timing,
};

use super::budget::Limit;
use super::faults::{JobReport, Voids, control_fault, estimator_doubts};

/// What a measurement's controls are held against.
pub struct Measured<'a> {
    /// It allows for the pairing, and for no control.
    pub estimate: &'a Estimate,
    pub report: &'a JobReport,
    pub limit: Option<Limit>,
}

/// Whether a control shows a leak that is large enough to matter.
pub fn shows_clearly(control: &Estimate) -> bool {
    control.verdict == Verdict::Leak && control.mi_lower_bits > control.resolution_bits
}

impl Measured<'_> {
    pub fn extra(&self, timing: Timing) -> ExtraControls {
        let is_within = |bits| self.estimate.mi_upper_bits <= bits;
        match self.estimate.verdict {
            _ if timing != Timing::Hardware => ExtraControls::None,
            _ if self.budget_bits().is_some_and(is_within) => ExtraControls::Alternation,
            Verdict::Closed => ExtraControls::Repeat,
            _ => ExtraControls::None,
        }
    }

    /// Whether this control settles the result, so that those after it could not change it.
    pub fn is_settled_by(&self, planned: &PlannedControl, control: &Control) -> bool {
        let closes_again = (planned.kind, planned.round) == (ControlKind::Repeat, 0)
            && self.estimate.verdict == Verdict::Closed
            && control.closes(self.estimate.resolution_bits);
        let is_turn = matches!(planned.kind, ControlKind::Baseline | ControlKind::Repeat);
        closes_again || is_turn && !control.passed
    }

    fn budget_bits(&self) -> Option<f64> {
        self.limit?.allowed_bits(self.estimate)
    }

    fn closes(control: &Estimate) -> bool {
        control.verdict != Verdict::Leak && control.mi_upper_bits <= control.resolution_bits
    }

    /// Whether its samples show what it must, leaving its pairing aside.
    fn shows(&self, kind: ControlKind, control: &Estimate) -> bool {
        let budget = self.budget_bits();
        match kind {
            ControlKind::Planted | ControlKind::Timer => shows_clearly(control),
            ControlKind::Silent => !shows_clearly(control),
            ControlKind::Repeat => {
                let is_within = budget.is_some_and(|bits| control.mi_upper_bits <= bits);
                // The bound covers a leak that comes late. One that comes early is a mispaired log.
                let is_mispaired = control.lag.is_some_and(|lag| lag.samples < 0);
                let is_bounded = !is_mispaired && estimator_doubts(control).count() == 0;
                is_bounded && (Self::closes(control) || is_within)
            }
            ControlKind::Baseline => {
                control.verdict == Verdict::Leak
                    && budget.is_some_and(|bits| control.mi_lower_bits > bits)
            }
        }
    }

    /// Late turns can hide a leak and cannot feign one, so beside a leak they fail only a repeat.
    fn is_sound(&self, kind: ControlKind, report: &JobReport) -> bool {
        let is_for_a_leak = self.estimate.verdict == Verdict::Leak && kind != ControlKind::Repeat;
        control_fault(kind, &report.pairing, &report.facts)
            .is_none_or(|fault| is_for_a_leak && fault.voids == Voids::Closed)
    }

    /// Whether a control may stop at this look.
    pub fn has_enough(&self, kind: ControlKind, control: &Estimate, report: &JobReport) -> bool {
        let (measured, budget) = (self.estimate, self.budget_bits());
        let leaks = control.verdict == Verdict::Leak;
        let has_failed = match kind {
            ControlKind::Planted | ControlKind::Timer => false,
            ControlKind::Silent => shows_clearly(control),
            ControlKind::Repeat => leaks && budget.is_none_or(|bits| control.mi_lower_bits > bits),
            ControlKind::Baseline => budget.is_none_or(|bits| control.mi_upper_bits <= bits),
        };
        let has_shown = self.shows(kind, control)
            && match kind {
                // Silence has shown its point once it cannot account for the measured leak.
                ControlKind::Silent => {
                    measured.verdict != Verdict::Leak
                        || control.mi_upper_bits < measured.mi_lower_bits
                        || control.samples >= measured.samples
                }
                ControlKind::Repeat if measured.verdict == Verdict::Closed => {
                    leaks || Self::closes(control)
                }
                _ => true,
            };
        // More samples outgrow a brief disturbance, unless it met the measurement too.
        let may_settle = !self.is_sound(kind, report) && self.is_sound(kind, self.report);
        has_failed || has_shown && !may_settle
    }

    /// `estimate` allows for the pairing in `report`.
    pub fn control(
        &self,
        planned: &PlannedControl,
        estimate: &Estimate,
        report: &JobReport,
        stored: StoredSamples,
    ) -> Control {
        let kind = planned.kind;
        let is_sound =
            report.stopped.is_none() && estimate.samples > 0 && self.is_sound(kind, report);
        Control {
            kind,
            scenario: planned.scenario.clone(),
            passed: is_sound && self.shows(kind, estimate),
            verdict: estimate.verdict,
            samples: estimate.samples,
            mi_bits: estimate.mi_bits,
            mi_lower_bits: estimate.mi_lower_bits,
            mi_upper_bits: (estimate.samples > 0).then_some(estimate.mi_upper_bits),
            pairing: Some(report.pairing),
            facts: report.facts.clone(),
            attempt: Some(report.attempt),
            stopped: report.stopped.clone(),
            samples_file: stored.file,
            samples_sha256: stored.sha256,
        }
    }
}

#[cfg(test)]
mod tests {
    use mi_estimator::Lag;
    use tpbench_datasets::Budget;

    use super::*;

    #[test]
    fn a_repeat_may_leak_late_within_its_budget_but_never_early() {
        let budget = Budget {
            channel: String::new(),
            scenario: String::new(),
            max_bits: Some(0.5),
            max_bits_per_second: None,
            max_increase_bits: None,
            closed: false,
        };
        let measured = Measured {
            estimate: &Estimate::default(),
            report: &JobReport::default(),
            limit: Some(Limit::of(&budget, 1.0)),
        };
        let shows = |samples| {
            let repeat = Estimate {
                verdict: Verdict::Leak,
                mi_upper_bits: 0.2,
                lag: Some(Lag {
                    samples,
                    ..Lag::default()
                }),
                ..Estimate::default()
            };
            measured.shows(ControlKind::Repeat, &repeat)
        };
        assert_eq!([2, -2].map(shows), [true, false]);
    }
}
