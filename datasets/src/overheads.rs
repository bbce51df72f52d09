//! What the benchmarks cost, as `results.json` holds it.

use mi_estimator::Warning;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Benchmark;

/// The variant that holds the geometric mean of a suite's programs.
pub const GEOMETRIC_MEAN: &str = "geomean";

const MOST_LOOKS: u32 = 4;

/// One variant of one benchmark in one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub benchmark: String,
    pub variant: String,
    pub scenario: String,
}

/// What the user asked of the benchmarks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OverheadSettings {
    /// Everything to time, in order.
    pub rows: Vec<Row>,
    /// How many independent runs or boots, where the user said.
    pub runs: Option<u64>,
    /// Whether the workloads have the paper's sizes.
    pub full_size: bool,
    /// The user's own programs, which take the place of the built-in ones in `splash`.
    pub programs: Option<ProgramManifest>,
    /// From a policy: a benchmark takes more rounds while one of these rows is undecided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<RowLimit>,
}

/// How much slower than its baseline a row may be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowLimit {
    pub row: Row,
    pub max_regression: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProgramManifest {
    /// Absolute, since the files that it names are relative to it.
    pub path: String,
    pub text: String,
}

/// The cost of one variant of one benchmark in one scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overhead {
    pub benchmark: String,
    pub variant: String,
    pub scenario: String,
    /// `cycles`, `ns`, `us` or `ms`; for a count, `%` or `lines`.
    pub unit: String,
    /// Of `run_medians`, with its 95% interval.
    pub median: f64,
    pub lower: f64,
    pub upper: f64,
    pub runs: u64,
    /// In `splash`: `Splash-2-style` for the built-in programs, or what the manifest calls its own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suite: String,
    /// Over the files of a user's program.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub program_sha256: String,
    /// The median of each independent run or boot, in `unit` and in order.
    #[serde(default)]
    pub run_medians: Vec<f64>,
    /// On a host, how long some fixed work took around each run's timings: the core's speed then.
    /// It is 0 where the run did not have the core to itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub yardstick_ticks: Vec<u64>,
    /// The same for work that follows the core's clock and nothing else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clock_ticks: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<Slowdown>,
    /// Absent from a geometric mean, which has none of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

/// A cost against another of the same benchmark, run by run. A fraction: 0.05 is 5% slower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slowdown {
    /// What it is set against.
    pub variant: String,
    pub scenario: String,
    pub median: f64,
    pub lower: f64,
    pub upper: f64,
}

/// The raw timings. A timing stands for (its ticks − `timer_ticks`) / `operations`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    /// Each sample's input is the number of a run, and its output is one timing in ticks.
    pub samples_file: String,
    pub samples_sha256: String,
    /// What reading the counter cost in each run.
    pub timer_ticks: Vec<u64>,
    pub operations: u64,
    pub timer_hz: u64,
}

impl Overhead {
    /// Whether the figure is no time, so that it may be zero and has no slowdown.
    pub fn is_count(&self) -> bool {
        matches!(&*self.unit, "%" | "lines")
    }

    /// Whether the figure is how far timings differ, so that it may be zero and has no slowdown.
    pub fn is_spread(&self) -> bool {
        Benchmark::named(&self.benchmark).is_ok_and(|one| one.kind(&self.variant).is_spread())
    }

    pub fn row(&self) -> Row {
        Row {
            benchmark: self.benchmark.clone(),
            variant: self.variant.clone(),
            scenario: self.scenario.clone(),
        }
    }
}

impl OverheadSettings {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// How often a row may be judged, with twice the runs each time. They share one error rate.
    pub fn looks(&self) -> u32 {
        if self.limits.is_empty() {
            1
        } else {
            MOST_LOOKS
        }
    }
}

impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} {} in {}",
            self.benchmark, self.variant, self.scenario
        )
    }
}
