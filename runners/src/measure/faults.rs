//! What can be wrong with the way that one job ran, whatever its samples say.

use mi_estimator::{Estimate, Verdict, Warning};
use tpbench_datasets::{ControlKind, Pairing, Params};

/// Past this share of unpaired, late, overrun or disturbed turns, a job did not run as planned.
const TOLERATED_SHARE: f64 = 0.1;

/// How one job ran.
#[derive(Clone, Debug, Default)]
pub struct JobReport {
    pub pairing: Pairing,
    pub facts: Params,
    /// How many starts failed before this one.
    pub attempt: u32,
    /// Why it stopped before it was told to.
    pub stopped: Option<String>,
}

/// Which verdicts a fault withdraws.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Voids {
    Closed,
    Both,
}

#[derive(PartialEq)]
pub struct Doubt {
    pub voids: Voids,
    pub warning: Warning,
}

impl Doubt {
    pub fn new(voids: Voids, code: &str, message: impl Into<String>) -> Self {
        let warning = Warning::new(code, message);
        Self { voids, warning }
    }
}

pub fn unpaired(pairing: &Pairing) -> Doubt {
    let message = format!(
        "{} of {} probe slots did not follow exactly one completed sender slot on the intended \
         core ({} record lines were lost). Check the console, and that the slice is long enough",
        pairing.unpaired,
        pairing.drawn(),
        pairing.lost_lines
    );
    Doubt::new(Voids::Both, "unpaired", message)
}

/// Where the domains did not take their turns as planned. The gravest comes first.
pub fn schedule_faults(pairing: &Pairing) -> Vec<Doubt> {
    let is_common = |count| pairing.share(count) > TOLERATED_SHARE;
    let mut faults = Vec::new();
    if is_common(pairing.unpaired) {
        faults.push(unpaired(pairing));
    }
    if is_common(pairing.overruns) {
        let message = format!(
            "{} turns outlasted their slice, so the probe may have timed the sender's work itself. \
             Raise `slice_us` in the target file, or a simulator's `spare_percent`",
            pairing.overruns
        );
        faults.push(Doubt::new(Voids::Both, "overruns", message));
    }
    if is_common(pairing.late) {
        let message = format!(
            "{} samples came so late that something else may have wiped the sender's trace. Run it \
             again on an idle machine",
            pairing.late
        );
        faults.push(Doubt::new(Voids::Closed, "late", message));
    }
    faults
}

/// What could hide a leak, and could not feign one: a neighbour, and what the target reported
/// against the job or may have in a line that was lost.
pub fn bound_faults(pairing: &Pairing, facts: &Params) -> Vec<Doubt> {
    let fact = |key: &str| facts.get(key).copied();
    let mut faults = Vec::new();
    let mut add = |code, message: String| faults.push(Doubt::new(Voids::Closed, code, message));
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
        add("lost-report", message);
    }
    faults
}

/// Withdraws the verdict, if the fault bears on it.
pub fn withdraw(estimate: &mut Estimate, fault: Doubt) {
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

pub fn weigh_pairing(estimate: &mut Estimate, report: &JobReport, symbols: u32) {
    let pairing = &report.pairing;

    // A slot that gave no sample might have carried its whole symbol.
    let most_bits = f64::from(symbols).log2();
    let unseen_bits = pairing.share(pairing.unpaired) * most_bits;
    estimate.mi_upper_bits = (estimate.mi_upper_bits + unseen_bits).min(most_bits);
    estimate.closing_bits = (estimate.closing_bits + unseen_bits).min(most_bits);

    if let Some(why) = &report.stopped {
        let message =
            format!("the job did not finish: {why}. See console.log; on a busy host, run it again");
        return withdraw(estimate, Doubt::new(Voids::Both, "stalled", message));
    }
    let mut faults = schedule_faults(pairing);
    let hides_a_leak =
        estimate.verdict == Verdict::Closed && estimate.closing_bits > estimate.resolution_bits;
    if hides_a_leak && !faults.contains(&unpaired(pairing)) {
        faults.insert(0, unpaired(pairing));
    }
    for fault in faults
        .into_iter()
        .chain(bound_faults(pairing, &report.facts))
    {
        withdraw(estimate, fault);
    }
    if estimate.verdict == Verdict::Closed && estimate.inputs < symbols.into() {
        let message = format!(
            "only {} of {symbols} symbols were sent. Raise --samples",
            estimate.inputs
        );
        let fault = Doubt::new(Voids::Closed, "missing-symbols", message);
        withdraw(estimate, fault);
    }
}

/// The gravest reason to doubt a control. A repeat is a measurement, and is held to as much.
pub fn control_fault(kind: ControlKind, pairing: &Pairing, facts: &Params) -> Option<Doubt> {
    let of_bound = (kind == ControlKind::Repeat).then(|| bound_faults(pairing, facts));
    (schedule_faults(pairing).into_iter())
        .chain(of_bound.into_iter().flatten())
        .next()
}

pub const MISSING_PAIRS: &str = "missing-pairs";
/// An estimate's own reasons, other than too few samples, why its bound may not hold.
const ESTIMATOR_DOUBTS: [&str; 4] = [
    "too-many-outputs",
    "outputs-never-repeat",
    "grouped-inputs",
    MISSING_PAIRS,
];

pub fn estimator_doubts(estimate: &Estimate) -> impl Iterator<Item = &Warning> {
    (estimate.warnings.iter()).filter(|warning| ESTIMATOR_DOUBTS.contains(&&*warning.code))
}
