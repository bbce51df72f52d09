//! Inputs with a handful of samples beside common ones.
//!
//! Weighted as much as the others, their noise would drown any leak. So the common inputs are also
//! judged alone. That can show a leak, and never that the channel is closed.

use crate::{Estimate, Options, Samples, Verdict, Warning};

/// An input is rare with fewer samples than this, and under a twentieth of the most common one's.
const FEW_SAMPLES: u32 = 30;
const RARITY: u32 = 20;
/// The part of alpha that the test of all samples gets, for a leak in the rare inputs themselves.
const SHARE_OF_ALL: f64 = 0.05;

/// The samples of the common inputs, if there are two or more of those and any rare one.
pub(crate) fn common_samples(samples: &Samples) -> Option<Samples> {
    let totals = samples.row_totals();
    let most = *totals.iter().max()?;
    let is_common = |total: u32| total >= FEW_SAMPLES || RARITY * total >= most;
    let common = totals.iter().filter(|&&total| is_common(total)).count();
    (2..totals.len())
        .contains(&common)
        .then(|| samples.of_rows(|row| is_common(totals[row])))
}

pub(crate) fn judge_both(
    all: &Samples,
    common: &Samples,
    options: &Options,
    judge: impl Fn(&Samples, &Options) -> Estimate,
) -> Estimate {
    let with_share = |samples, share: f64, shuffles| {
        let alpha = share * options.alpha;
        let found = judge(
            samples,
            &Options {
                alpha,
                shuffles,
                ..*options
            },
        );
        Estimate {
            p_value: (found.p_value / share).min(1.0),
            alpha: options.alpha,
            ..found
        }
    };
    // A fixed number of shuffles may reach alpha and no less.
    let share = options.shuffles.map_or(1.0 - SHARE_OF_ALL, |_| 1.0);
    let (whole, part) = (
        with_share(all, SHARE_OF_ALL, None),
        with_share(common, share, options.shuffles),
    );
    let whole_shows_more =
        whole.verdict == Verdict::Leak && whole.mi_lower_bits > part.mi_lower_bits;
    if part.verdict != Verdict::Leak || whole_shows_more {
        return whole;
    }
    let message = format!(
        "the figure is that of the {} common inputs; {} more have only {} samples in all, which \
         count only in the upper bound; measure them as often as the others",
        part.inputs,
        whole.inputs - part.inputs,
        whole.samples - part.samples
    );
    let mut warnings = vec![Warning::new("rare-inputs", message)];
    warnings.extend(part.warnings.iter().cloned());
    Estimate {
        samples: whole.samples,
        inputs: whole.inputs,
        mi_upper_bits: whole.mi_upper_bits.max(part.mi_upper_bits),
        closing_bits: whole.closing_bits.max(part.closing_bits),
        discrete_mi_bits: whole.discrete_mi_bits,
        warnings,
        ..part
    }
}
