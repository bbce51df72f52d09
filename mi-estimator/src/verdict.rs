//! Turns the figures into a verdict, and says what limits it.

use crate::bounds::LEAST_SAMPLES_PER_INPUT;
use crate::columns::MOST_COLUMNS;
use crate::order::Order;
use crate::{Estimate, Options, Samples, Verdict, Warning, caveats};

/// What the samples showed, beyond the figures of the estimate.
pub(crate) struct Evidence {
    pub order: Order,
    /// The length of the cycle, if the inputs go round one.
    pub period: Option<usize>,
    /// How many times the samples of the rarest input the most common one has, if that is no chance.
    pub imbalance: f64,
    pub doubt: Option<Doubt>,
    /// There are too few samples per input for any upper bound.
    pub is_sparse: bool,
    pub is_constant: bool,
    /// There were too many different outputs to count each.
    pub is_binned: bool,
    pub never_repeats: bool,
    /// The least that the upper bound can be with these many samples.
    pub unseen_bits: f64,
    /// The view that sets the upper bound, unless that is the plain one.
    pub widest_view: Option<String>,
}

/// Why samples that the test does not call a leak are still not closed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubt {
    /// They look extreme, but too few shuffles were affordable to tell if they reach alpha.
    Unaffordable,
    /// The groups differ, but drift could be the cause.
    Drift,
    /// The inputs go round a cycle, and their outputs do not drift together.
    ColumnsDrift,
}

/// The estimate before any evidence: the MI may be anything that the inputs can carry.
pub(crate) fn unknown(samples: &Samples, options: &Options) -> Estimate {
    // A channel has at least two inputs, and an upper bound of 0 would pass for a closed one.
    let most_bits = libm::log2(samples.input_count().max(2) as f64);
    Estimate {
        samples: samples.len() as u64,
        inputs: samples.input_count() as u64,
        outputs: samples.width() as u64,
        p_value: 1.0,
        view: Estimate::PLAIN_VIEW.to_owned(),
        view_description: match samples.width() {
            1 => "each output against its own input".to_owned(),
            _ => "the sum of a sample's outputs against its own input".to_owned(),
        },
        bound_covers: "every view, since it is all that the inputs can carry".to_owned(),
        paired_mi_bits: Some(0.0),
        mi_upper_bits: most_bits,
        closing_bits: most_bits,
        detectable_bits: most_bits,
        alpha: options.alpha,
        resolution_bits: options.resolution_bits,
        ..Estimate::default()
    }
}

/// Why samples with fewer than two inputs show nothing.
pub(crate) fn nothing_to_compare(samples: &Samples) -> Warning {
    if samples.len() < 2 {
        let message =
            "fewer than two samples show nothing; measure some thousands, over two or more inputs";
        Warning::new("too-few-samples", message)
    } else {
        let message = "every sample has the same input, so there is nothing to compare; measure two or more inputs";
        Warning::new("single-input", message)
    }
}

/// Sets the verdict, the warnings and `samples_to_close`.
pub(crate) fn decide(estimate: &mut Estimate, evidence: &Evidence, options: &Options) {
    let may_be_blind = evidence.is_constant && !options.timer_is_checked;
    let doubtful = evidence.doubt.is_some() || evidence.is_sparse || may_be_blind;
    estimate.verdict = if estimate.p_value <= options.alpha {
        Verdict::Leak
    } else if !doubtful && estimate.closing_bits <= options.resolution_bits {
        Verdict::Closed
    } else {
        Verdict::Inconclusive
    };
    // There a caveat is the reason, and more samples would not help.
    let is_explained =
        may_be_blind || matches!(evidence.doubt, Some(Doubt::Drift | Doubt::ColumnsDrift));
    if estimate.verdict == Verdict::Inconclusive && !is_explained {
        let (warning, samples_to_close) = why_inconclusive(estimate, evidence);
        estimate.warnings.push(warning);
        estimate.samples_to_close = samples_to_close;
    }
    let caveats = caveats::list(estimate, evidence, may_be_blind);
    estimate.warnings.extend(caveats);
}

fn why_inconclusive(estimate: &Estimate, evidence: &Evidence) -> (Warning, Option<u64>) {
    let &Estimate {
        samples,
        inputs,
        closing_bits,
        resolution_bits,
        alpha,
        shuffles,
        ..
    } = estimate;
    if evidence.doubt == Some(Doubt::Unaffordable) {
        let needed = 2 * samples;
        let message = format!(
            "the data suggest a leak, but {shuffles} shuffles cannot show it at alpha {alpha}; \
             measure about {needed} samples in all, or ask for more shuffles"
        );
        return (Warning::new("suspected-leak", message), Some(needed));
    }
    if evidence.is_binned {
        let message = format!(
            "over {MOST_COLUMNS} different outputs were counted in bins, so a leak in the finest \
             digits cannot be ruled out; supply the timer's own counts, unscaled"
        );
        return (Warning::new("too-many-outputs", message), None);
    }
    if evidence.never_repeats && samples >= 1000 {
        let message = "no output occurs twice, so a leak in the finest digits cannot be ruled out; \
                       supply the timer's own counts, unscaled";
        return (Warning::new("outputs-never-repeat", message), None);
    }

    // Near zero the upper bound falls about as 1/n, and even constant outputs leave `unseen`.
    let bound_bits = closing_bits.max(evidence.unseen_bits);
    let growth = (1.25 * bound_bits / resolution_bits).max(1.5);
    let needed = ((growth * samples as f64) as u64).max(LEAST_SAMPLES_PER_INPUT as u64 * inputs);
    let cause = if evidence.is_sparse {
        format!("{samples} samples are too few for {inputs} inputs")
    } else {
        let view =
            (evidence.widest_view.as_ref()).map_or(String::new(), |view| format!(" ({view})"));
        format!(
            "no leak shows, but one of up to {closing_bits:.4} bits could hide in {samples} samples{view}, \
             and the resolution is {resolution_bits}"
        )
    };
    let message = format!("{cause}; about {needed} samples in all would settle it");
    (Warning::new("too-few-samples", message), Some(needed))
}
