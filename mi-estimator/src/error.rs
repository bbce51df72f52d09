//! What the estimator refuses, and why.

/// Bad samples or options. Every message names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An output was NaN or infinite.
    #[error("the output {0} is not a finite number; correct or remove that sample")]
    NonFiniteOutput(f64),
    /// More than [`Samples::MAX_SAMPLES`](crate::Samples::MAX_SAMPLES) samples.
    #[error("there are more than {0} samples; split the data and estimate each part")]
    TooManySamples(usize),
    /// More than [`Samples::MAX_INPUTS`](crate::Samples::MAX_INPUTS) different inputs.
    #[error(
        "there are more than {0} different inputs; check that inputs and outputs are not swapped"
    )]
    TooManyInputs(usize),
    /// No outputs in a sample, or more than [`Samples::MAX_WIDTH`](crate::Samples::MAX_WIDTH).
    #[error("a sample has {0} outputs; give it from 1 to 1024")]
    BadWidth(usize),
    /// A sample has more or fewer outputs than those before it.
    #[error("a sample has {found} outputs, and those before it {expected}; give each as many")]
    UnequalWidths {
        /// The outputs of each earlier sample.
        expected: usize,
        /// The outputs of this one.
        found: usize,
    },
    /// An array of outputs does not have a row for each input.
    #[error("there are {inputs} inputs and {rows} rows of outputs; give one row for each input")]
    UnequalRows {
        /// The number of inputs.
        inputs: usize,
        /// The number of rows.
        rows: usize,
    },
    /// An option lies outside its range.
    #[error("{name} is {value}; choose a value {range}")]
    OutOfRange {
        /// The option.
        name: &'static str,
        /// What it was set to.
        value: f64,
        /// What it may be set to.
        range: &'static str,
    },
    /// No outcome of this many shuffles could be called a leak.
    #[error(
        "{shuffles} shuffles cannot reach alpha {alpha}; use at least {needed}, or a larger alpha"
    )]
    TooFewShuffles {
        /// The number asked for.
        shuffles: u64,
        /// The level of the test.
        alpha: f64,
        /// The least number that reaches it.
        needed: u64,
    },
}
