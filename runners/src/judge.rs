//! Withdraws a verdict that the pairing or the controls do not support.

use std::collections::BTreeMap;

use mi_estimator::{Estimate, Verdict, Warning};
use tpbench_datasets::{Control, ControlKind, Pairing, Timing};

use crate::faults::{Fault, Voids, bound_faults, schedule_faults, unpaired};
use crate::sampler::Haul;

/// The warning on a result whose job did not finish.
pub(crate) const STALLED: &str = "stalled";
pub(crate) const NOT_REPEATED: &str = "not-repeated";
pub(crate) const DOUBTFUL_CONTROL: &str = "doubtful-control";

fn object(estimate: &mut Estimate, fault: Fault) {
    if fault.voids == Voids::Closed && estimate.verdict == Verdict::Leak {
        return;
    }
    estimate.verdict = Verdict::Inconclusive;
    // More samples would not mend a fault, and the first warning is the one that people read.
    estimate.samples_to_close = None;
    estimate
        .warnings
        .retain(|warning| warning.code != "outputs-seen-once");
    estimate.warnings.insert(0, fault.warning);
}

pub(crate) fn stalled(why: &str) -> Fault {
    let message =
        format!("the job did not finish: {why}. See console.log; on a busy host, run it again");
    Fault::new(Voids::Both, STALLED, message)
}

pub(crate) fn weigh_pairing(estimate: &mut Estimate, haul: &Haul, symbols: u32) {
    let pairing = &haul.pairing;

    // A slot that gave no sample might have carried its whole symbol.
    let most_bits = f64::from(symbols).log2();
    let unseen_bits = pairing.share(pairing.unpaired) * most_bits;
    estimate.mi_upper_bits = (estimate.mi_upper_bits + unseen_bits).min(most_bits);
    estimate.closing_bits = (estimate.closing_bits + unseen_bits).min(most_bits);

    if let Some(why) = &haul.stopped {
        return object(estimate, stalled(why));
    }
    let mut faults = schedule_faults(pairing);
    let hides_a_leak =
        estimate.verdict == Verdict::Closed && estimate.closing_bits > estimate.resolution_bits;
    if hides_a_leak && !faults.contains(&unpaired(pairing)) {
        faults.insert(0, unpaired(pairing));
    }
    for fault in faults.into_iter().chain(bound_faults(pairing, &haul.facts)) {
        object(estimate, fault);
    }
    if estimate.verdict == Verdict::Closed && estimate.inputs < symbols.into() {
        let message = format!(
            "only {} of {symbols} symbols were sent. Raise --samples",
            estimate.inputs
        );
        let fault = Fault::new(Voids::Closed, "missing-symbols", message);
        object(estimate, fault);
    }
}

/// The gravest reason to doubt a control. A repeat is a measurement, and is held to as much.
pub(crate) fn control_fault(
    kind: ControlKind,
    pairing: &Pairing,
    facts: &BTreeMap<String, u64>,
) -> Option<Fault> {
    let of_bound = (kind == ControlKind::Repeat).then(|| bound_faults(pairing, facts));
    (schedule_faults(pairing).into_iter())
        .chain(of_bound.into_iter().flatten())
        .next()
}

/// What a control that has not passed says against its result.
fn objection(control: &Control, resolution_bits: f64) -> Option<Fault> {
    let kind = control.kind;
    let shows = control.verdict == Verdict::Leak && control.mi_lower_bits > resolution_bits;
    let doubt = (control.pairing.as_ref())
        .and_then(|pairing| control_fault(kind, pairing, &control.facts))
        .filter(|_| control.stopped.is_none() && !(kind == ControlKind::Silent && shows));
    let (voids, code, message) = match (kind, doubt) {
        // It says nothing of the result itself. The gate asks for it before it passes a leak.
        (ControlKind::Baseline, _) => return None,
        (_, Some(Fault { voids, warning })) => {
            let message = format!("in the {kind} control, {}", warning.message);
            let voids = voids.min(voids_of(kind));
            return Some(Fault::new(voids, DOUBTFUL_CONTROL, message));
        }
        (ControlKind::Silent, _) => (
            Voids::Both,
            "silent-control",
            "the silent control, whose sender ignores its input, showed a leak or did not \
             finish. That is a fault of the harness or the port, and voids the result",
        ),
        (ControlKind::Planted, _) => (
            Voids::Closed,
            "blind-probe",
            "the probe did not see an effect planted in its own domain, so it is blind here \
             and its silence proves nothing. Only a probe tuned to this machine would settle it",
        ),
        (ControlKind::Timer, _) => (
            Voids::Closed,
            "blind-timer",
            "the probe's timer did not show a known delay under this defence. Give it a finer one",
        ),
        (ControlKind::Repeat, _) => return Some(not_repeated()),
    };
    Some(Fault::new(voids, code, message))
}

fn not_repeated() -> Fault {
    let message = "a second measurement did not bear this bound out, so the first may have met a \
                   spell in which something else wiped the sender's trace. Run it again on an \
                   idle machine, or with more --samples";
    Fault::new(Voids::Closed, NOT_REPEATED, message)
}

/// Only the silent control vouches for a leak.
fn voids_of(kind: ControlKind) -> Voids {
    match kind {
        ControlKind::Silent => Voids::Both,
        _ => Voids::Closed,
    }
}

/// A control that the target declined or that stalled says nothing of the probe.
pub(crate) fn lost_control(kind: ControlKind, why: &str) -> Fault {
    let message = format!("the {kind} control did not run to its end: {why}");
    Fault::new(voids_of(kind), "lost-control", message)
}

/// All that a measurement's verdict rests on, beside its own samples.
pub(crate) struct Evidence<'a> {
    pub haul: &'a Haul,
    pub symbols: u32,
    pub controls: &'a [Control],
    pub timing: Timing,
}

/// The estimator's own reasons, other than too few samples, why a bound may not hold.
const ESTIMATOR_DOUBTS: [&str; 3] = ["too-many-outputs", "outputs-never-repeat", "grouped-inputs"];

pub(crate) fn estimator_doubts(estimate: &Estimate) -> impl Iterator<Item = &Warning> {
    (estimate.warnings.iter()).filter(|warning| ESTIMATOR_DOUBTS.contains(&&*warning.code))
}

impl Evidence<'_> {
    /// Weighs the controls against an estimate that already allows for its pairing. Returns all that
    /// would withdraw `closed`, whatever the verdict is, since a budget rests on the same bound.
    pub fn judge(&self, estimate: &mut Estimate) -> Vec<Warning> {
        let resolution_bits = estimate.resolution_bits;
        self.weigh_controls(estimate, resolution_bits);
        // A repeat may pass by a budget, and yet not close.
        let is_open = |control: &Control| {
            control.kind == ControlKind::Repeat && !control.closes(resolution_bits)
        };
        if estimate.verdict == Verdict::Closed && self.controls.iter().any(is_open) {
            object(estimate, not_repeated());
        }

        let mut supposed = Estimate {
            verdict: Verdict::Closed,
            inputs: estimate.inputs,
            // The bound itself already allows for unpaired slots.
            resolution_bits: f64::INFINITY,
            ..Estimate::default()
        };
        weigh_pairing(&mut supposed, self.haul, self.symbols);
        self.weigh_controls(&mut supposed, resolution_bits);
        supposed
            .warnings
            .extend(estimator_doubts(estimate).cloned());
        supposed.warnings
    }

    fn weigh_controls(&self, estimate: &mut Estimate, resolution_bits: f64) {
        // After a stall the result is void already, and no control is run.
        if self.haul.stopped.is_some() {
            return;
        }
        let failed = |kind| (self.controls.iter()).find(|c| c.kind == kind && !c.passed);
        if self.timing == Timing::Untimed {
            let message =
                "this target has no real timing, so the run only shows that the plumbing works";
            object(estimate, Fault::new(Voids::Both, "untimed", message));
        } else {
            let kinds = [
                ControlKind::Silent,
                ControlKind::Planted,
                ControlKind::Repeat,
                ControlKind::Timer,
            ];
            let failures = kinds.into_iter().filter_map(failed);
            for fault in failures.filter_map(|control| objection(control, resolution_bits)) {
                object(estimate, fault);
            }
        }
        for control in self.controls {
            if let (Some(why), false) = (&control.stopped, control.kind == ControlKind::Baseline) {
                object(estimate, lost_control(control.kind, why));
            }
        }
    }
}
