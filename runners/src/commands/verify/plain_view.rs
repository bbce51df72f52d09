//! Results that were judged by the plain view alone. Their estimator is gone, so their figures are only held
//! against each other, and their samples are judged afresh.

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{ChannelResult, Control, ControlKind, LEAST_TWIN_SAMPLES};

use super::audit::{Audit, VerdictChange};
use super::consistency;

/// A control's pairing that was not recorded shows only in the stored bound and verdict. Allows
/// for it, and returns whether it was sound.
pub fn weigh_control(stored: &Control, again: &mut Estimate) -> bool {
    again.mi_upper_bits = again.mi_upper_bits.max(stored.mi_upper_bits.unwrap_or(0.0));
    let was_withdrawn = stored.verdict == Verdict::Inconclusive && again.verdict != stored.verdict;
    // Silence only has to show no leak, which its samples settle.
    stored.passed && (!was_withdrawn || stored.kind == ControlKind::Silent)
}

/// Checks the counts, names the rest as not checked, and says whether today's verdict differs.
pub fn check(stored: &ChannelResult, today: &ChannelResult, symbols: u32, audit: &mut Audit) {
    let (subject, then, now) = (stored.cell().to_string(), &stored.estimate, &today.estimate);
    consistency::check(&subject, stored, symbols, LEAST_TWIN_SAMPLES, audit);
    audit.compare(&subject, "pairing", &stored.pairing, &today.pairing);
    audit.compare(&subject, "estimate.samples", &then.samples, &now.samples);
    audit.compare(&subject, "estimate.inputs", &then.inputs, &now.inputs);
    let (stated, planned) = (then.resolution_bits, now.resolution_bits);
    audit.compare(&subject, "estimate.resolution_bits", &stated, &planned);
    for (own, again) in stored.controls.iter().zip(&today.controls) {
        let figure = format!("controls[{}].samples", own.kind);
        audit.compare(&subject, &figure, &own.samples, &again.samples);
    }
    if then.verdict != now.verdict {
        let reason = match now.verdict {
            Verdict::Leak => Some(format!(
                "{:.4} bits in {}",
                now.mi_bits, now.view_description
            )),
            Verdict::Closed => None,
            Verdict::Inconclusive => now.warnings.first().map(|own| own.message.clone()),
        };
        audit.verdict_changes.push(VerdictChange {
            subject: subject.clone(),
            stored: then.verdict,
            today: now.verdict,
            reason,
        });
    }
    audit.leave_unchecked(
        &subject,
        "the verdict, the figures and those of the controls",
    );
}
