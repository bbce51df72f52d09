//! Reads what a stored result holds only in words, and the results of release 0.1, which kept no
//! control's pairing. Those are judged by today's rules too, and a stricter verdict is a note.

use mi_estimator::{Estimate, Verdict, Warning};
use tpbench_datasets::{ChannelResult, Control, ControlKind, Results};

use super::Audit;
use super::roll::name;
use crate::controls::Extra;
use crate::faults::LOST_REPORT;
use crate::judge::{DOUBTFUL_CONTROL, NOT_REPEATED, lost_control, stalled};

/// Stands for a reason, to find where a message holds it.
const HOLE: &str = "\0";

pub(super) fn wrote(run: &Results, result: &ChannelResult) -> bool {
    run.tool_version != env!("CARGO_PKG_VERSION")
        && (result.controls.iter()).all(|control| control.pairing.is_none())
}

/// What stands in place of the hole in one of these warnings.
fn reason(warnings: &[Warning], pattern: Warning) -> Option<String> {
    let (before, after) = pattern.message.split_once(HOLE)?;
    let mut alike = warnings.iter().filter(|own| own.code == pattern.code);
    alike.find_map(|warning| {
        let why = warning.message.strip_prefix(before)?.strip_suffix(after)?;
        Some(why.to_owned())
    })
}

pub(super) fn why_stopped(stored: &ChannelResult) -> Option<String> {
    reason(&stored.estimate.warnings, stalled(HOLE).warning)
}

/// No baseline took turns with such a result.
pub(super) fn extra(stored: &ChannelResult, today: Extra, verdict: Verdict) -> Extra {
    let has_repeat = (stored.controls.iter()).any(|control| control.kind == ControlKind::Repeat);
    match has_repeat || today != Extra::None && verdict == Verdict::Closed {
        true => Extra::Repeat,
        false => Extra::None,
    }
}

/// A control with the reason why it stopped, and with a pairing unless it `is_earlier`.
pub(super) fn completed(control: &Control, result: &ChannelResult, is_earlier: bool) -> Control {
    let mut control = control.clone();
    if is_earlier {
        // `doubts` has the warning even where the verdict is a `leak`, which it does not withdraw.
        let warnings = result.doubts.as_ref().unwrap_or(&result.estimate.warnings);
        control.stopped = reason(warnings, lost_control(control.kind, HOLE).warning);
    } else {
        control.pairing.get_or_insert_default();
    }
    control
}

/// Allows for a pairing that shows only in the stored bound and verdict. Returns whether it was sound.
pub(super) fn weigh_control(stored: &Control, again: &mut Estimate) -> bool {
    again.mi_upper_bits = again.mi_upper_bits.max(stored.mi_upper_bits.unwrap_or(0.0));
    let was_withdrawn = stored.verdict == Verdict::Inconclusive && again.verdict != stored.verdict;
    // Silence only has to show no leak, which its samples settle.
    !was_withdrawn || stored.kind == ControlKind::Silent
}

/// Whether release 0.1 could have passed this doubt over.
fn is_new(doubt: &Warning) -> bool {
    [NOT_REPEATED, LOST_REPORT, DOUBTFUL_CONTROL].contains(&&*doubt.code)
}

/// Today's result in the stored one's terms. `of_samples` is the verdict of the samples alone.
pub(super) fn as_then(
    stored: &ChannelResult,
    today: &ChannelResult,
    of_samples: Verdict,
    audit: &mut Audit,
) -> ChannelResult {
    let mut then = today.clone();
    let mut rules_differ = [stored, today].iter().any(|result| {
        let mut warnings = (result.doubts.iter().flatten()).chain(&result.estimate.warnings);
        warnings.any(is_new)
    });
    for (own, stored) in then.controls.iter_mut().zip(&stored.controls) {
        (own.pairing, own.stopped) = (None, None);
        own.mi_upper_bits = own.mi_upper_bits.filter(|_| stored.mi_upper_bits.is_some());
        let was_withdrawn =
            stored.verdict == Verdict::Inconclusive && own.verdict != stored.verdict;
        if was_withdrawn || own.kind == ControlKind::Repeat {
            rules_differ |= own.passed != stored.passed;
            (own.passed, own.verdict) = (stored.passed, stored.verdict);
        }
    }
    let (claim, now) = (&stored.estimate, &today.estimate);
    let was_right = claim.verdict == now.verdict
        || claim.verdict == of_samples && today.doubts.iter().flatten().all(is_new);
    if rules_differ && was_right {
        let mut reasons = (today.doubts.iter().flatten()).chain(&now.warnings);
        let why = reasons.next().map(|doubt| format!(": {}", doubt.message));
        audit.notes.push(format!(
            "{} was judged `{}` by the rules of its release. Today's give `{}`{}.",
            name(&stored.cell()),
            claim.verdict,
            now.verdict,
            why.unwrap_or_default()
        ));
        then.doubts.clone_from(&stored.doubts);
        then.estimate = Estimate {
            verdict: claim.verdict,
            warnings: claim.warnings.clone(),
            samples_to_close: claim.samples_to_close,
            ..then.estimate
        };
    }
    then
}
