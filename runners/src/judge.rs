//! Withdraws a verdict that the pairing or the controls do not support.

use mi_estimator::{Estimate, Verdict, Warning};
use tpbench_datasets::{Control, ControlKind, Timing};

use crate::sampler::Haul;

/// Past this share of unpaired, late or overrun turns, the domains did not keep their schedule.
const TOLERATED_SHARE: f64 = 0.1;

/// The warning on a result whose job did not finish.
pub(crate) const STALLED: &str = "stalled";

/// Which verdicts a fault withdraws.
#[derive(Clone, Copy, PartialEq)]
enum Voids {
    Closed,
    Both,
}

fn object(estimate: &mut Estimate, voids: Voids, code: &str, message: String) {
    if voids == Voids::Closed && estimate.verdict == Verdict::Leak {
        return;
    }
    estimate.verdict = Verdict::Inconclusive;
    // More samples would not mend a fault, and the first warning is the one that people read.
    estimate.samples_to_close = None;
    estimate
        .warnings
        .retain(|warning| warning.code != "outputs-seen-once");
    estimate.warnings.insert(0, Warning::new(code, message));
}

pub(crate) fn weigh_pairing(estimate: &mut Estimate, haul: &Haul, symbols: u32) {
    let pairing = &haul.pairing;
    let share = |count: u64| count as f64 / haul.drawn().max(1) as f64;

    // A slot that gave no sample might have carried its whole symbol.
    let most_bits = f64::from(symbols).log2();
    let unseen_bits = share(pairing.unpaired) * most_bits;
    estimate.mi_upper_bits = (estimate.mi_upper_bits + unseen_bits).min(most_bits);
    estimate.closing_bits = (estimate.closing_bits + unseen_bits).min(most_bits);

    if let Some(why) = &haul.stopped {
        let message =
            format!("the job did not finish: {why}. See console.log; on a busy host, run it again");
        return object(estimate, Voids::Both, STALLED, message);
    }
    let hides_a_leak =
        estimate.verdict == Verdict::Closed && estimate.closing_bits > estimate.resolution_bits;
    if share(pairing.unpaired) > TOLERATED_SHARE || hides_a_leak {
        let message = format!(
            "{} of {} probe slots did not follow exactly one completed sender slot on the intended \
             core ({} record lines were lost). Check the console, and that the slice is long enough",
            pairing.unpaired,
            haul.drawn(),
            pairing.lost_lines
        );
        object(estimate, Voids::Both, "unpaired", message);
    }
    if share(pairing.overruns) > TOLERATED_SHARE {
        let message = format!(
            "{} turns outlasted their slice, so the probe may have timed the sender's work itself. \
             Raise `slice_us` in the target file",
            pairing.overruns
        );
        object(estimate, Voids::Both, "overruns", message);
    }
    if share(pairing.late) > TOLERATED_SHARE {
        let message = format!(
            "{} samples came so late that something else may have wiped the sender's trace. Run it \
             again on an idle machine",
            pairing.late
        );
        object(estimate, Voids::Closed, "late", message);
    }
    let fact = |key: &str| haul.facts.get(key).copied();
    if let Some(overruns @ 1..) = fact("pad_overruns") {
        let message = format!(
            "{overruns} switches outlasted the pad, and each may have told how long it took. Raise \
             `pad_ns` in the target file"
        );
        object(estimate, Voids::Closed, "pad-overruns", message);
    }
    if fact("counted_switches").is_some_and(|switches| switches < 2 * pairing.paired) {
        let message = "the kernel did not watch every switch, so the pad may have been overrun. \
                       Nothing may print during a batch";
        object(estimate, Voids::Closed, "pad-overruns", message.to_owned());
    }
    if let Some(missed) = fact("missed_interrupts").filter(|&n| share(n) > TOLERATED_SHARE) {
        let message = format!(
            "the sender's timer failed to fire {missed} times, so it sent nothing. Check that the \
             target gives its domain a working timer"
        );
        object(estimate, Voids::Closed, "missed-interrupts", message);
    }
    if estimate.verdict == Verdict::Closed && estimate.inputs < symbols.into() {
        let message = format!(
            "only {} of {symbols} symbols were sent. Raise --samples",
            estimate.inputs
        );
        object(estimate, Voids::Closed, "missing-symbols", message);
    }
}

/// Whether a control shows a leak that is large enough to matter.
pub(crate) fn shows_clearly(control: &Estimate) -> bool {
    control.verdict == Verdict::Leak && control.mi_lower_bits > control.resolution_bits
}

/// `ran` is whether it gave samples to its end. `measured` is not yet weighed by any control.
pub(crate) fn passes(
    kind: ControlKind,
    control: &Estimate,
    ran: bool,
    measured: &Estimate,
) -> bool {
    match kind {
        ControlKind::Planted | ControlKind::Timer => shows_clearly(control),
        ControlKind::Silent => ran && !shows_clearly(control),
        // A small leak that meets its budget may show again. The gate weighs its size.
        ControlKind::Repeat => {
            ran && (control.verdict != Verdict::Leak || measured.verdict == Verdict::Leak)
        }
    }
}

pub(crate) fn weigh_controls(estimate: &mut Estimate, controls: &[Control], timing: Timing) {
    let passed = |kind| {
        controls
            .iter()
            .find(|control| control.kind == kind)
            .map(|control| control.passed)
    };
    if timing == Timing::Untimed {
        let message =
            "this target has no real timing, so the run only shows that the plumbing works";
        return object(estimate, Voids::Both, "untimed", message.to_owned());
    }
    // That warning doubts the timer, which a passed control has just seen at work.
    if passed(ControlKind::Planted) == Some(true) && passed(ControlKind::Timer) != Some(false) {
        estimate
            .warnings
            .retain(|warning| warning.code != "constant-outputs");
    }
    if passed(ControlKind::Silent) != Some(true) {
        let message = "the silent control, whose sender ignores its input, showed a leak or did not \
                       finish. That is a fault of the harness or the port, and voids the result";
        object(estimate, Voids::Both, "silent-control", message.to_owned());
    }
    if passed(ControlKind::Planted) != Some(true) {
        let message = "the probe did not see an effect planted in its own domain, so it is blind here \
                       and its silence proves nothing. Only a probe tuned to this machine would settle it";
        object(estimate, Voids::Closed, "blind-probe", message.to_owned());
    }
    if passed(ControlKind::Repeat) == Some(false) {
        let message = "a second measurement showed a leak or did not finish, so the first may have \
                       met a spell in which something else wiped the sender's trace. Run it again \
                       on an idle machine";
        object(estimate, Voids::Closed, "not-repeated", message.to_owned());
    }
    if passed(ControlKind::Timer) == Some(false) {
        let message =
            "the probe's timer did not show a known delay under this defence. Give it a finer one";
        object(estimate, Voids::Closed, "blind-timer", message.to_owned());
    }
}

/// A control that the target declined or that stalled says nothing of the probe.
pub(crate) fn weigh_lost_control(estimate: &mut Estimate, kind: ControlKind, why: &str) {
    let voids = if kind == ControlKind::Silent {
        Voids::Both
    } else {
        Voids::Closed
    };
    let message = format!("the {kind} control did not run to its end: {why}");
    object(estimate, voids, "lost-control", message);
}

/// The estimator's own reasons, other than too few samples, why a bound may not hold.
const ESTIMATOR_DOUBTS: [&str; 3] = ["too-many-outputs", "outputs-never-repeat", "grouped-inputs"];

/// All that would withdraw `closed`, whatever the verdict is. A budget rests on the same bound.
pub(crate) fn doubts(
    estimate: &Estimate,
    haul: &Haul,
    symbols: u32,
    controls: &[Control],
    lost: &[(ControlKind, String)],
    timing: Timing,
) -> Vec<Warning> {
    let mut supposed = Estimate {
        verdict: Verdict::Closed,
        inputs: estimate.inputs,
        // The bound itself already allows for unpaired slots.
        resolution_bits: f64::INFINITY,
        ..Estimate::default()
    };
    weigh_pairing(&mut supposed, haul, symbols);
    if haul.stopped.is_none() {
        // The gate holds a repeat to the budget, which may allow a leak.
        let others = controls
            .iter()
            .filter(|control| control.kind != ControlKind::Repeat);
        weigh_controls(&mut supposed, &others.cloned().collect::<Vec<_>>(), timing);
    }
    for (kind, why) in lost {
        weigh_lost_control(&mut supposed, *kind, why);
    }
    let own = estimate
        .warnings
        .iter()
        .filter(|warning| ESTIMATOR_DOUBTS.contains(&&*warning.code));
    supposed.warnings.extend(own.cloned());
    supposed.warnings
}
