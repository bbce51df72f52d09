//! What can be wrong with the way that one job ran, whatever its samples say.

use std::collections::BTreeMap;

use mi_estimator::Warning;
use tpbench_datasets::Pairing;

/// Past this share of unpaired, late, overrun or disturbed turns, a job did not run as planned.
const TOLERATED_SHARE: f64 = 0.1;

pub(crate) const LOST_REPORT: &str = "lost-report";

/// Which verdicts a fault withdraws.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Voids {
    Closed,
    Both,
}

#[derive(PartialEq)]
pub(crate) struct Fault {
    pub voids: Voids,
    pub warning: Warning,
}

impl Fault {
    pub fn new(voids: Voids, code: &str, message: impl Into<String>) -> Self {
        let warning = Warning::new(code, message);
        Self { voids, warning }
    }
}

pub(crate) fn unpaired(pairing: &Pairing) -> Fault {
    let message = format!(
        "{} of {} probe slots did not follow exactly one completed sender slot on the intended \
         core ({} record lines were lost). Check the console, and that the slice is long enough",
        pairing.unpaired,
        pairing.drawn(),
        pairing.lost_lines
    );
    Fault::new(Voids::Both, "unpaired", message)
}

/// Where the domains did not take their turns as planned. The gravest comes first.
pub(crate) fn schedule_faults(pairing: &Pairing) -> Vec<Fault> {
    let is_common = |count| pairing.share(count) > TOLERATED_SHARE;
    let mut faults = Vec::new();
    if is_common(pairing.unpaired) {
        faults.push(unpaired(pairing));
    }
    if is_common(pairing.overruns) {
        let message = format!(
            "{} turns outlasted their slice, so the probe may have timed the sender's work itself. \
             Raise `slice_us` in the target file",
            pairing.overruns
        );
        faults.push(Fault::new(Voids::Both, "overruns", message));
    }
    if is_common(pairing.late) {
        let message = format!(
            "{} samples came so late that something else may have wiped the sender's trace. Run it \
             again on an idle machine",
            pairing.late
        );
        faults.push(Fault::new(Voids::Closed, "late", message));
    }
    faults
}

/// What could hide a leak, and could not feign one: a neighbour, and what the target reported
/// against the job or may have in a line that was lost.
pub(crate) fn bound_faults(pairing: &Pairing, facts: &BTreeMap<String, u64>) -> Vec<Fault> {
    let fact = |key: &str| facts.get(key).copied();
    let mut faults = Vec::new();
    let mut add = |code, message: String| faults.push(Fault::new(Voids::Closed, code, message));
    if pairing.share(pairing.disturbed) > TOLERATED_SHARE {
        let message = format!(
            "something else ran on the domains' core during about {:.0}% of the samples, and may \
             have wiped the sender's trace. Run it again on an idle machine",
            100.0 * pairing.share(pairing.disturbed)
        );
        add("disturbed", message);
    }
    if let Some(overruns @ 1..) = fact("pad_overruns") {
        let message = format!(
            "{overruns} switches outlasted the pad, and each may have told how long it took. Raise \
             `pad_ns` in the target file"
        );
        add("pad-overruns", message);
    }
    if fact("counted_switches").is_some_and(|switches| switches / 2 < pairing.paired) {
        let message = "the kernel did not watch every switch, so the pad may have been overrun. \
                       Nothing may print during a batch";
        add("pad-overruns", message.to_owned());
    }
    if let Some(missed) = fact("missed_interrupts").filter(|&n| pairing.share(n) > TOLERATED_SHARE)
    {
        let message = format!(
            "the sender's timer failed to fire {missed} times, so it sent nothing. Check that the \
             target gives its domain a working timer"
        );
        add("missed-interrupts", message);
    }
    if let lost @ 1.. = pairing.lost_reports.unwrap_or(pairing.lost_lines) {
        let message = format!(
            "{lost} lost lines may have reported an overrun pad or missed interrupts. Mend the \
             console, and run it again"
        );
        add(LOST_REPORT, message);
    }
    faults
}
