//! Why a job stopped, where a stored result holds that only in the words of a warning.

use mi_estimator::Warning;
use tpbench_datasets::{ChannelResult, ControlKind};

use crate::judge::{lost_control, stalled};

/// Stands for a reason, to find where a message holds it.
const HOLE: &str = "\0";

/// What stands in place of the hole in one of these warnings.
fn reason(warnings: &[Warning], pattern: Warning) -> Option<String> {
    let (before, after) = pattern.message.split_once(HOLE)?;
    let mut alike = warnings.iter().filter(|own| own.code == pattern.code);
    alike.find_map(|warning| {
        let why = warning.message.strip_prefix(before)?.strip_suffix(after)?;
        Some(why.to_owned())
    })
}

pub(super) fn measurement(stored: &ChannelResult) -> Option<String> {
    reason(&stored.estimate.warnings, stalled(HOLE).warning)
}

/// For release 0.1, whose controls did not say so themselves.
pub(super) fn control(stored: &ChannelResult, kind: ControlKind) -> Option<String> {
    // `doubts` has the warning even where the verdict is a `leak`, which it does not withdraw.
    let warnings = stored.doubts.as_ref().unwrap_or(&stored.estimate.warnings);
    reason(warnings, lost_control(kind, HOLE).warning)
}
