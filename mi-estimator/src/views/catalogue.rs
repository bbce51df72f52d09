//! The views that are tried, with their names. Simpler ones come first.

use super::signal::{Filter, Signal, Source, Values};
use crate::{Estimate, Lag, Samples};

/// No view reaches further than this many samples from its input.
pub(super) const REACH: usize = 16;
/// Views that join several outputs reach this far.
const JOINT_REACH: i32 = 4;
/// A view is left out if its input and the earlier ones have more combinations than this.
const MOST_COMBINATIONS: usize = 4096;
/// The longest history of inputs has at most this many combinations with the input.
const HISTORY_COMBINATIONS: usize = 512;

/// What a receiver holds against an input: some values of a signal, given some earlier inputs.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct View {
    pub signal: Signal,
    /// How many samples after the input each value is taken.
    pub offsets: Vec<i32>,
    /// How many samples before the input each known input lies.
    pub earlier: Vec<usize>,
}

/// The views that need no learning, grouped by signal.
pub(super) fn fixed(inputs: usize, width: usize) -> Vec<View> {
    let mut views = of_one_number(Source::Sum, inputs);
    if width > 1 {
        views.extend((0..width).flat_map(of_column));
        views.extend(of_outputs(Source::Slowest, inputs));
    } else {
        // The plain view has its own, finer treatment.
        views.remove(0);
    }
    views.retain(|view| view.earlier.is_empty() || inputs * inputs <= MOST_COMBINATIONS);
    views
}

fn of_one_number(source: Source, inputs: usize) -> Vec<View> {
    let mut views = of_outputs(source, inputs);
    let difference = View::of(source, Filter::Difference);
    views.extend((0..=REACH as i32).map(|offset| difference.at([offset])));
    views.extend((0..=REACH as i32).map(|offset| difference.at([offset]).given([1])));
    views.extend([Filter::NearLevel, Filter::WideLevel].map(|filter| View::of(source, filter)));
    views
}

fn of_outputs(source: Source, inputs: usize) -> Vec<View> {
    let output = View::of(source, Filter::None);
    let lags = (1..=REACH as i32).flat_map(|distance| [distance, -distance]);
    let mut views = vec![output.clone()];
    views.extend(lags.map(|offset| output.at([offset])));
    views.extend((1..=REACH).map(|distance| output.given([distance])));
    views.extend((1..=REACH as i32).map(|offset| output.at([offset]).given([1])));
    views.extend((1..=JOINT_REACH).map(|distance| output.at([0, -distance])));
    views.extend((1..=JOINT_REACH).map(|offset| output.at([offset, offset - 1])));
    views.extend([output.at([0, -1, -2]), output.at([0, -1]).given([1])]);
    let history = HISTORY_COMBINATIONS.ilog(inputs).saturating_sub(1) as usize;
    views.extend((history > 1).then(|| output.given(1..=history)));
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
pub(super) fn coverage(views: &[View]) -> String {
    let before = match views.iter().any(|view| !view.earlier.is_empty()) {
        true => "outputs and inputs",
        false => "outputs",
    };
    format!(
        "the outputs up to {REACH} samples either way, their differences and drift-free residues, \
         and each output with the {before} just before it"
    )
}

impl View {
    /// The signal of each sample against its own input.
    pub fn of(source: Source, filter: Filter) -> Self {
        Self {
            signal: Signal { source, filter },
            offsets: vec![0],
            earlier: Vec::new(),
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
        self.offsets.len() == 1 && self.earlier.is_empty() && !self.signal.source.is_learned()
    }

    /// How many samples' outputs it holds without their inputs. Where inputs predict each other,
    /// such a view counts the leak of each of those samples.
    pub fn blended_samples(&self) -> usize {
        match self.earlier.is_empty() {
            true => self.offsets.len() + usize::from(self.signal.filter == Filter::Difference),
            false => 1,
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
            let views = fixed(inputs, width);
            let names: BTreeSet<_> = views.iter().map(View::name).collect();
            let words: BTreeSet<_> = views.iter().map(|view| view.description(width)).collect();
            assert_eq!([names.len(), words.len()], [views.len(); 2]);
        }
    }
}
