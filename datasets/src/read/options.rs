//! What a user can say about a file, where its content leaves a doubt.

use std::fmt;

/// Anything left as `None` is detected.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Option<Format>,
    /// A space stands for any run of white space.
    pub delimiter: Option<char>,
    pub decimal: Option<Decimal>,
    /// A name in the header, or a number from 1.
    pub input_column: Option<String>,
    /// Several, as `A,B` or the range `A..B`, are a vector.
    pub output_column: Option<String>,
    pub count_column: Option<String>,
    /// The columns whose values split the rows into blocks, or `none`.
    pub group_column: Option<String>,
    pub comments: Option<Comments>,
    /// The one block of a log, or group of rows, to read.
    pub block: Option<String>,
}

impl Options {
    pub(super) fn chooses_columns(&self) -> bool {
        self.input_column.is_some() || self.output_column.is_some() || self.count_column.is_some()
    }

    /// Whether the layout is left wholly to the reader.
    pub(super) fn is_open(&self) -> bool {
        self.format.is_none() && !self.chooses_columns()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Samples,
    ColumnPerClass,
    LongHistogram,
    WideHistogram,
    TransposedHistogram,
    CountMatrix,
    ChannelBench,
}

impl Format {
    pub const ALL: [Self; 7] = [
        Self::Samples,
        Self::ColumnPerClass,
        Self::LongHistogram,
        Self::WideHistogram,
        Self::TransposedHistogram,
        Self::CountMatrix,
        Self::ChannelBench,
    ];

    /// The value of `--format`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::ColumnPerClass => "column-per-class",
            Self::LongHistogram => "long-histogram",
            Self::WideHistogram => "wide-histogram",
            Self::TransposedHistogram => "transposed-histogram",
            Self::CountMatrix => "count-matrix",
            Self::ChannelBench => "channel-bench",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Samples => "a sample on each line",
            Self::ColumnPerClass => "a column of outputs for each input",
            Self::LongHistogram => "an input, an output and a count on each line",
            Self::WideHistogram => {
                "counts, with a row for each input and the outputs in the header"
            }
            Self::TransposedHistogram => {
                "counts, with a row for each output and the inputs in the header"
            }
            Self::CountMatrix => {
                "counts alone, with a row for each input and a column for each output"
            }
            Self::ChannelBench => "a console log of channel-bench",
        }
    }

    pub(super) fn is_matrix(self) -> bool {
        matches!(
            self,
            Self::WideHistogram | Self::TransposedHistogram | Self::CountMatrix
        )
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The decimal mark. The other one may then stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

/// What a line is that starts with `#`, but has the shape of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comments {
    Skip,
    Data,
}
