//! The views that are tried, with their names. Simpler ones come first.

use super::signal::{Filter, Signal, Source, Values};
use crate::{Estimate, Lag, Samples};

/// No view reaches further than this many samples from its input.
pub(super) const REACH: usize = 16;
/// Late outputs are joined with other outputs and inputs up to this far.
const JOINT_REACH: i32 = 4;
/// Views with earlier inputs have at most this many combinations of those and the input.
const MOST_COMBINATIONS: usize = 4096;
/// The output given the previous input is tried up to this many different inputs.
const MOST_INPUTS_GIVEN: usize = 256;
/// The longest history of inputs has at most this many combinations, or else two inputs.
const HISTORY_COMBINATIONS: usize = 512;
/// Stretches of time have these many samples for each input, or are an eighth of all.
const STRETCH_SAMPLES: [usize; 2] = [32, 256];
/// The stretches and inputs of a view have at most this many combinations.
const MOST_STRETCH_COMBINATIONS: usize = 1 << 15;

/// What a receiver holds against an input: some values of a signal, given some earlier inputs.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct View {
    pub signal: Signal,
    /// How many samples after the input each value is taken.
    pub offsets: Vec<i32>,
    /// How many samples before the input each known input lies.
    pub earlier: Vec<usize>,
    /// The length of the stretches, if each is judged apart since the effect may change with time.
    pub stretch: Option<usize>,
}

/// The views that need no learning, grouped by signal.
pub(super) fn fixed(samples: usize, inputs: usize, width: usize) -> Vec<View> {
    let (output, difference) = (
        View::of(Source::Sum, Filter::None),
        View::of(Source::Sum, Filter::Difference),
    );
    let mut views = of_outputs(Source::Sum, inputs);
    let mut lengths = STRETCH_SAMPLES
        .map(|each| (each * inputs).max(samples * inputs / MOST_STRETCH_COMBINATIONS + 1))
        .to_vec();
    lengths.retain(|&length| length < samples / 8);
    lengths.push(samples.div_ceil(8).max(1));
    lengths.dedup();
    let within = |length| View {
        stretch: Some(length),
        ..output.clone()
    };
    views.extend(
        lengths
            .into_iter()
            .rev()
            .map(within)
            .filter(|_| 8 * inputs <= MOST_COMBINATIONS),
    );
    views.extend(
        [0].into_iter()
            .chain(lags())
            .map(|offset| difference.at([offset])),
    );
    views.extend((0..=REACH as i32).map(|offset| difference.at([offset]).given([1])));
    views
        .extend([Filter::Residue, Filter::SlowResidue].map(|filter| View::of(Source::Sum, filter)));
    if width > 1 {
        views.extend((0..width).flat_map(of_column));
        views.extend(of_outputs(Source::Slowest, inputs));
    } else {
        // The plain view has its own, finer treatment.
        views.remove(0);
    }
    let is_small =
        |view: &View| inputs.saturating_pow(view.earlier.len() as u32 + 1) <= MOST_COMBINATIONS;
    let is_kept = |view: &View| *view == output.given([1]) && inputs <= MOST_INPUTS_GIVEN;
    views.retain(|view| view.earlier.is_empty() || is_small(view) || is_kept(view));
    views
}

fn lags() -> impl Iterator<Item = i32> {
    (1..=REACH as i32).flat_map(|distance| [distance, -distance])
}

fn of_outputs(source: Source, inputs: usize) -> Vec<View> {
    let output = View::of(source, Filter::None);
    let mut views = vec![output.clone()];
    views.extend(lags().map(|offset| output.at([offset])));
    for distance in 1..=REACH {
        views.extend([output.given([distance]), output.at([0, -(distance as i32)])]);
        views.push(output.at([distance as i32]).given([1]));
    }
    for offset in 1..=JOINT_REACH {
        views.extend([1, 2].map(|distance| output.at([offset, offset - distance])));
        views.push(output.at([offset]).given([2]));
    }
    views.extend([output.at([0, -1, -2]), output.at([0, -1]).given([1])]);
    let history = HISTORY_COMBINATIONS.ilog(inputs).saturating_sub(1).max(2);
    views.push(output.given(1..=history as usize));
    views
}

fn of_column(column: usize) -> Vec<View> {
    let output = View::of(Source::Column(column), Filter::None);
    let mut views: Vec<_> = (0..=REACH as i32).map(|lag| output.at([lag])).collect();
    views.extend([output.given([1]), output.at([0, -1])]);
    views.push(View::of(Source::Column(column), Filter::Difference));
    views
}

/// What the bound of these views covers, beyond the plain view.
pub(super) fn coverage(inputs: usize) -> String {
    let before = match inputs * inputs <= MOST_COMBINATIONS {
        true => "output or input",
        false => "output",
    };
    format!(
        "the outputs and their differences up to {REACH} samples either way, drift-free residues, \
         and each output with any one {before} of the {REACH} before it"
    )
}

impl View {
    /// The signal of each sample against its own input.
    pub fn of(source: Source, filter: Filter) -> Self {
        Self {
            signal: Signal { source, filter },
            offsets: vec![0],
            earlier: Vec::new(),
            stretch: None,
        }
    }

    fn at(&self, offsets: impl IntoIterator<Item = i32>) -> Self {
        Self {
            offsets: offsets.into_iter().collect(),
            ..self.clone()
        }
    }

    fn given(&self, earlier: impl IntoIterator<Item = usize>) -> Self {
        Self {
            earlier: earlier.into_iter().collect(),
            ..self.clone()
        }
    }

    /// Whether it makes sense only for samples in the order of measurement.
    pub fn needs_order(&self) -> bool {
        *self != Self::of(self.signal.source, Filter::None)
    }

    /// Whether it is one number for each input, which a map can show as it is.
    pub fn is_one_number(&self) -> bool {
        self.offsets.len() == 1 && !self.has_context() && !self.signal.source.is_learned()
    }

    /// Whether the receiver knows more than outputs.
    pub fn has_context(&self) -> bool {
        !self.earlier.is_empty() || self.stretch.is_some()
    }

    /// Where inputs predict each other, a view of several samples' outputs without their inputs
    /// counts the leak of each. This is the most by which that multiplies it.
    pub fn gain(&self) -> f64 {
        match self.earlier.is_empty() {
            true => (self.offsets.len() * self.signal.filter.samples().unwrap_or(1)) as f64,
            false => 1.0,
        }
    }

    /// The samples of a view that is one number.
    pub fn numbers(&self, samples: &Samples) -> Samples {
        let values = Values::new(self.signal.source, self.signal.filter, samples);
        let pairs = samples.iter().enumerate().filter_map(|(at, (input, _))| {
            let at = at.checked_add_signed(self.offsets[0] as isize)?;
            (at < samples.len()).then(|| (input, values.get(at)))
        });
        Samples::of_pairs(pairs)
    }

    pub fn lag(&self, mi_bits: f64, p_value: f64) -> Option<Lag> {
        let samples = self.offsets[0];
        (self.is_one_number() && self.signal.filter == Filter::None && samples != 0).then_some(
            Lag {
                samples,
                mi_bits,
                p_value,
            },
        )
    }

    /// The name in JSON, such as `later-3` or `column-7-difference`.
    pub fn name(&self) -> String {
        let mut words = Vec::from_iter(self.signal.name());
        match self.offsets[0] {
            0 => {}
            offset @ 1.. => words.push(format!("later-{offset}")),
            offset => words.push(format!("earlier-{}", -offset)),
        }
        match self.offsets[..] {
            [_] => {}
            [first, second] => words.push(format!("with-output-{}", first - second)),
            _ => words.push(format!("with-{}-outputs", self.offsets.len() - 1)),
        }
        match self.earlier[..] {
            [] => {}
            [distance] => words.push(format!("given-input-{distance}")),
            _ => words.push(format!("given-{}-inputs", self.earlier.len())),
        }
        words.extend(self.stretch.map(|length| format!("within-{length}")));
        match words.is_empty() {
            true => Estimate::PLAIN_VIEW.to_owned(),
            false => words.join("-"),
        }
    }

    pub fn description(&self, width: usize) -> String {
        let samples = |count: usize| match count {
            1 => "1 sample".to_owned(),
            _ => format!("{count} samples"),
        };
        let mut text = self.signal.description(width);
        match self.offsets[0] {
            0 => {}
            offset @ 1.. => text += &format!(" {} later", samples(offset as usize)),
            offset => text += &format!(" {} earlier", samples(-offset as usize)),
        }
        match self.offsets[..] {
            [_] => {}
            [first, second] if first - second == 1 => text += " with the one before it",
            [first, second] => {
                text += &format!(" with the one {} samples before it", first - second)
            }
            _ => text += &format!(" with the {} before it", self.offsets.len() - 1),
        }
        match self.earlier[..] {
            [] => {}
            [1] => text += ", given the previous input",
            [distance] => text += &format!(", given the input {distance} samples before"),
            _ => text += &format!(", given the {} previous inputs", self.earlier.len()),
        }
        if let Some(length) = self.stretch {
            text += &format!(", within each stretch of {length} samples");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_view_has_its_own_name_and_words() {
        for (inputs, width) in [(2, 1), (8, 3), (500, 2)] {
            let views = fixed(100_000, inputs, width);
            let names: BTreeSet<_> = views.iter().map(View::name).collect();
            let words: BTreeSet<_> = views.iter().map(|view| view.description(width)).collect();
            assert_eq!([names.len(), words.len()], [views.len(); 2]);
        }
    }
}
