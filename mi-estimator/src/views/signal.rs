//! The numbers that a view is made of: one for each sample, computed from the outputs alone.

use std::borrow::Cow;

use super::learner::Decoder;
use super::ranks::{Ranks, Spans};
use super::running_level::RunningLevel;
use crate::Samples;
use crate::outputs::Outputs;
use crate::random::sorted_picks;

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
    /// Less the mean of the outputs on either side.
    Residue,
    /// Less the running level of the outputs before.
    SlowResidue,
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

impl Filter {
    /// The number of samples that it draws on, unless that has no limit.
    pub fn samples(self) -> Option<usize> {
        match self {
            Self::None => Some(1),
            Self::Difference => Some(2),
            Self::Residue => Some(3),
            Self::SlowResidue => None,
        }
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
            Filter::Residue => "residue",
            Filter::SlowResidue => "slow-residue",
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
            Filter::Residue => format!("{source} less the mean of its two neighbours"),
            Filter::SlowResidue => format!("{source} less its running level"),
        }
    }

    /// One set of ranks for each number that the signal has in a sample.
    pub fn ranks(self, samples: &Samples, decoder: Option<&Decoder>, spans: &Spans) -> Vec<Ranks> {
        let of_column = |column| {
            let values = Values::new(Source::Column(column), Filter::None, samples);
            Ranks::new(samples.len(), DERIVED_DEPTH, spans, |at| values.get(at))
        };
        match (self.source, decoder) {
            (Source::Guess, Some(decoder)) => decoder.ranks(samples, spans),
            (Source::Pair(first, second), _) => vec![of_column(first), of_column(second)],
            _ => {
                let values = Values::new(self.source, self.filter, samples);
                let depth = match self.filter {
                    Filter::None => OUTPUT_DEPTH,
                    _ => DERIVED_DEPTH,
                };
                vec![Ranks::new(samples.len(), depth, spans, |at| values.get(at))]
            }
        }
    }
}

/// The values of a signal that needs no learning.
pub(super) struct Values<'a> {
    outputs: Cow<'a, Outputs>,
    filter: Filter,
    level: Option<RunningLevel>,
    len: usize,
}

impl<'a> Values<'a> {
    pub fn new(source: Source, filter: Filter, samples: &'a Samples) -> Self {
        let outputs = match source {
            Source::Column(column) => Cow::Borrowed(&samples.columns()[column]),
            Source::Slowest => Cow::Owned(slowest_columns(samples)),
            _ => Cow::Borrowed(samples.sums()),
        };
        let len = samples.len();
        Self {
            level: (filter == Filter::SlowResidue).then(|| RunningLevel::new(&outputs, len)),
            outputs,
            filter,
            len,
        }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> f64 {
        if let Some(level) = &self.level {
            return level.residue(&self.outputs, at);
        }
        let output = self.outputs.get(at);
        let above = |other: usize| output - self.outputs.get(other.min(self.len - 1));
        match self.filter {
            Filter::None | Filter::SlowResidue => output,
            Filter::Difference => above(at.saturating_sub(1)),
            Filter::Residue => (above(at.saturating_sub(1)) + above(at + 1)) / 2.0,
        }
    }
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
