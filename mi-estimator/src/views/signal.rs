//! The numbers that a view is made of: one for each sample, computed from the outputs alone.

use std::borrow::Cow;

use super::learner::Decoder;
use super::ranks::{Ranks, sorted_picks};
use crate::Samples;
use crate::outputs::Outputs;

/// The near level is that of this many samples, and the wide level that of this many near ones.
const NEAR_SAMPLES: usize = 16;
const WIDE_LEVELS: usize = 9;
/// The bins of outputs reach their exact values, where a leak in the lowest bit lies.
const OUTPUT_DEPTH: u32 = 12;
const DERIVED_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The output, or the sum of a vector's.
    Sum,
    Column(usize),
    /// The number of the column that lies furthest above its usual output.
    Slowest,
    /// The input that a linear decoder guesses, and how clearly.
    Guess,
    /// The two columns whose covariance depends most on the input.
    Pair(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filter {
    None,
    Difference,
    NearLevel,
    WideLevel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Signal {
    pub source: Source,
    pub filter: Filter,
}

impl Source {
    pub fn is_learned(self) -> bool {
        matches!(self, Self::Guess | Self::Pair(..))
    }
}

impl Signal {
    /// `None` for the output itself.
    pub fn name(self) -> Option<String> {
        let source = match self.source {
            Source::Sum => None,
            Source::Column(column) => Some(format!("column-{column}")),
            Source::Slowest => Some("slowest-column".to_owned()),
            Source::Guess => Some("learned".to_owned()),
            Source::Pair(first, second) => Some(format!("columns-{first}-{second}")),
        };
        let filter = match self.filter {
            Filter::None => return source,
            Filter::Difference => "difference",
            Filter::NearLevel => "residue",
            Filter::WideLevel => "wide-residue",
        };
        Some(source.map_or(filter.to_owned(), |source| format!("{source}-{filter}")))
    }

    pub fn description(self, width: usize) -> String {
        let source = match self.source {
            Source::Sum if width == 1 => "the output".to_owned(),
            Source::Sum => "the sum of the outputs".to_owned(),
            Source::Column(column) => format!("column {column}"),
            Source::Slowest => "the number of the slowest column".to_owned(),
            Source::Guess => "a learned weighting of the columns".to_owned(),
            Source::Pair(first, second) => format!("columns {first} and {second} together"),
        };
        match self.filter {
            Filter::None => source,
            Filter::Difference => format!("the change in {source}"),
            Filter::NearLevel => format!("{source} less the level of {NEAR_SAMPLES} neighbours"),
            Filter::WideLevel => format!(
                "{source} less the level of {} neighbours",
                NEAR_SAMPLES * WIDE_LEVELS
            ),
        }
    }

    /// One set of ranks for each number that the signal has in a sample.
    pub fn ranks(self, samples: &Samples, decoder: Option<&Decoder>) -> Vec<Ranks> {
        let of_column = |column| {
            let values = Values::new(Source::Column(column), Filter::None, samples);
            Ranks::new(samples.len(), DERIVED_DEPTH, |at| values.get(at))
        };
        match (self.source, decoder) {
            (Source::Guess, Some(decoder)) => decoder.ranks(samples),
            (Source::Pair(first, second), _) => vec![of_column(first), of_column(second)],
            _ => {
                let values = Values::new(self.source, self.filter, samples);
                let depth = match self.filter {
                    Filter::None => OUTPUT_DEPTH,
                    _ => DERIVED_DEPTH,
                };
                vec![Ranks::new(samples.len(), depth, |at| values.get(at))]
            }
        }
    }
}

/// The values of a signal that needs no learning.
pub(super) struct Values<'a> {
    outputs: Cow<'a, Outputs>,
    filter: Filter,
    /// For a residue, the level of every `NEAR_SAMPLES` samples.
    levels: Vec<f64>,
}

impl<'a> Values<'a> {
    pub fn new(source: Source, filter: Filter, samples: &'a Samples) -> Self {
        let outputs = match source {
            Source::Column(column) => Cow::Borrowed(&samples.columns()[column]),
            Source::Slowest => Cow::Owned(slowest_columns(samples)),
            _ => Cow::Borrowed(samples.sums()),
        };
        let levels = match filter {
            Filter::None | Filter::Difference => Vec::new(),
            Filter::NearLevel => near_levels(&outputs, samples.len()),
            Filter::WideLevel => wide_levels(&near_levels(&outputs, samples.len())),
        };
        Self {
            outputs,
            filter,
            levels,
        }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> f64 {
        let output = self.outputs.get(at);
        match self.filter {
            Filter::None => output,
            Filter::Difference => output - self.outputs.get(at.saturating_sub(1)),
            Filter::NearLevel | Filter::WideLevel => output - self.levels[at / NEAR_SAMPLES],
        }
    }
}

/// The mean of each stretch without its slowest sample, which may have met an interrupt. A median
/// would jump between the modes that the inputs make. Whole outputs get a whole level.
fn near_levels(outputs: &Outputs, samples: usize) -> Vec<f64> {
    let level = |start: usize| {
        let (first, end) = (outputs.get(start), samples.min(start + NEAR_SAMPLES));
        let (mut sum, mut slowest) = (0.0, 0.0);
        for at in start..end {
            let above = outputs.get(at) - first;
            sum += above;
            slowest = if above > slowest { above } else { slowest };
        }
        let mean = first + (sum - slowest) / (end - start - 1).max(1) as f64;
        match first.fract() == 0.0 && sum.fract() == 0.0 {
            true => (mean + 0.5).floor(),
            false => mean,
        }
    };
    (0..samples).step_by(NEAR_SAMPLES).map(level).collect()
}

/// The median of every few near levels.
fn wide_levels(near: &[f64]) -> Vec<f64> {
    let mut levels = near.to_vec();
    for stretch in levels.chunks_mut(WIDE_LEVELS) {
        stretch.sort_unstable_by(f64::total_cmp);
        stretch.fill(stretch[stretch.len() / 2]);
    }
    levels
}

fn slowest_columns(samples: &Samples) -> Outputs {
    let mut furthest = vec![f64::MIN; samples.len()];
    let mut numbers = vec![0.0; samples.len()];
    for (number, column) in samples.columns().iter().enumerate() {
        let picks = sorted_picks(samples.len(), 1024, |at| column.get(at));
        let usual = picks[picks.len() / 2];
        for (at, (furthest, slowest)) in furthest.iter_mut().zip(&mut numbers).enumerate() {
            let above = column.get(at) - usual;
            if above > *furthest {
                (*furthest, *slowest) = (above, number as f32);
            }
        }
    }
    Outputs::Narrow(numbers)
}
