//! What an estimate says. The field names are those of the JSON form.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer for one channel. Information is in bits per sample, for uniform inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    /// The number of samples.
    pub samples: u64,
    /// The number of different inputs.
    pub inputs: u64,
    /// The number of outputs in each sample.
    #[serde(default = "one")]
    pub outputs: u64,
    /// What the samples show.
    pub verdict: Verdict,
    /// The chance of evidence this strong if outputs were independent of inputs.
    pub p_value: f64,
    /// The mutual information of the strongest view, corrected for sampling bias.
    pub mi_bits: f64,
    /// The lower end of the 95% interval.
    pub mi_lower_bits: f64,
    /// The upper end of the 95% interval. It covers every view that was tried.
    pub mi_upper_bits: f64,
    /// The name of the strongest view, which is `plain` for an output against its own input.
    #[serde(default = "plain")]
    pub view: String,
    /// That view in plain words, such as "the output 3 samples later".
    #[serde(default)]
    pub view_description: String,
    /// The views and bins that the upper bound covers, in plain words.
    #[serde(default)]
    pub bound_covers: String,
    /// The mutual information of the plain view. It is absent from the results of a release that
    /// had no views.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired_mi_bits: Option<f64>,
    /// The most that any distribution of inputs could carry. It never supports `closed`.
    #[serde(default)]
    pub capacity_bits: f64,
    /// The logarithm of the factor by which one output improves the best guess of the input.
    #[serde(default)]
    pub min_entropy_bits: f64,
    /// The MI of the histogram of exact outputs, for comparison with the literature.
    #[serde(default)]
    pub discrete_mi_bits: f64,
    /// The smallest leak that this many samples could have shown, nine times in ten. It is that
    /// of the shape that is easiest to see: the upper bound says what could still hide.
    #[serde(default)]
    pub detectable_bits: f64,
    /// Present if the strongest view is the output of another sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lag: Option<Lag>,
    /// The upper bound at [`Options::closed_risk`](crate::Options), which decides `closed`.
    pub closing_bits: f64,
    /// The level of the test.
    pub alpha: f64,
    /// The largest upper bound that counts as closed.
    pub resolution_bits: f64,
    /// The number of shuffles behind the p-value.
    #[serde(default)]
    pub shuffles: u64,
    /// The share of samples whose output was seen only once. The upper bound assumes that
    /// these leak no more than the others.
    #[serde(default)]
    pub seen_once_share: f64,
    /// Roughly how many samples in all would settle an inconclusive result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub samples_to_close: Option<u64>,
    /// The paper's estimate, which has no part in the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paper: Option<Paper>,
    /// What a reader should know. An inconclusive verdict always has one.
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

impl Estimate {
    /// The name of the view that holds each output against its own input.
    pub const PLAIN_VIEW: &str = "plain";

    /// Whether the figure is that of each output against its own input.
    pub fn is_plain(&self) -> bool {
        self.view.is_empty() || self.view == Self::PLAIN_VIEW
    }
}

fn one() -> u64 {
    1
}

fn plain() -> String {
    Estimate::PLAIN_VIEW.to_owned()
}

/// What the samples show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The test rejects independence.
    Leak,
    /// It does not, and the upper bound is within the resolution.
    Closed,
    /// Neither.
    #[default]
    Inconclusive,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Leak => "leak",
            Self::Closed => "closed",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// A leak that shows in the output of another sample than its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lag {
    /// How many samples after its input the leak shows. Negative if it shows before.
    pub samples: i32,
    /// The MI between the inputs and the outputs at that distance.
    pub mi_bits: f64,
    /// The p-value, corrected for the number of distances tried.
    pub p_value: f64,
}

/// The estimate of Ge et al., "Time Protection: The Missing OS Abstraction", section 5.1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paper {
    /// M, the mutual information of one Gaussian kernel density estimate per input.
    pub m_bits: f64,
    /// M0, the mean of M over 100 shuffles plus 1.96 standard deviations.
    pub m0_bits: f64,
    /// Whether M exceeds M0 and reaches the paper's resolution of 1 mb.
    pub leak: bool,
}

/// A limit on what an estimate can be taken to mean.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// A stable name, for scripts.
    pub code: String,
    /// The cause and the remedy, for people.
    pub message: String,
}

impl Warning {
    /// A warning with this code and message.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
        }
    }
}
