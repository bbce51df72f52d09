//! How the views behind a figure are named, the same in every table, page and finding.

use std::cmp::Reverse;

use mi_estimator::{Estimate, Verdict};

use tpbench_datasets::distinct;

use crate::figures::bits;

/// Stands beside a figure of a release that had no views.
pub(crate) const PLAIN_ALONE: &str = "the plain view alone";
pub(crate) const M_IS_PLAIN: &str = "M sees only the plain view, each output against its own input";

/// Such as "seen in the output 3 samples later". The plain view needs no words.
pub fn seen_in(estimate: &Estimate) -> Option<String> {
    (!estimate.is_plain()).then(|| format!("seen in {}", estimate.view_description))
}

/// What must stand beside a figure, unless it is of the plain view and no other was stronger.
pub(crate) fn aside(estimate: &Estimate) -> Option<String> {
    let Some(plain_bits) = estimate.paired_mi_bits else {
        return Some(PLAIN_ALONE.to_owned());
    };
    let (seen, plain_bits) = (seen_in(estimate)?, bits(plain_bits));
    Some(match estimate.outputs {
        ..=1 => format!("{seen}; each output against its own input gives {plain_bits} bits"),
        _ => format!("{seen}; the sum of the columns gives {plain_bits} bits"),
    })
}

/// One sentence on what the bounds of the closed ones cover. Where they differ it gives the
/// commonest, since each may take sixty words.
pub fn coverage<'a>(estimates: impl Iterator<Item = &'a Estimate>) -> Option<String> {
    let closed: Vec<_> = estimates
        .filter(|estimate| estimate.verdict == Verdict::Closed)
        .collect();
    let covers: Vec<_> = (closed.iter())
        .filter(|estimate| estimate.paired_mi_bits.is_some())
        .map(|estimate| &estimate.bound_covers)
        .collect();
    let count = |text: &String| covers.iter().filter(|own| **own == text).count();
    let commonest =
        (distinct(covers.iter().copied()).into_iter()).min_by_key(|c| Reverse(count(c)));
    let Some(commonest) = commonest else {
        return (!closed.is_empty()).then(|| format!("The bound covers {PLAIN_ALONE}."));
    };
    let mut text = match count(commonest) {
        all if all == closed.len() => format!("The bound covers {commonest}."),
        some => format!(
            "In {some} of the {} closed results, the bound covers {commonest}.",
            closed.len()
        ),
    };
    if count(commonest) < covers.len() {
        text += " The field `bound_covers` gives that of each.";
    }
    if let earlier @ 1.. = closed.len() - covers.len() {
        text += &format!(" In {earlier}, from an earlier release, it covers {PLAIN_ALONE}.");
    }
    Some(text)
}
