//! The `[[benchmark]]` entries of a target file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{MAX_SLICE_US, Params, plain_name, within, yes};
use crate::{Benchmark, Row};

const MAX_TIMINGS: u64 = 100_000;

/// Some variants of one benchmark, in some scenarios.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BenchmarkEntry {
    pub name: String,
    /// With `false`, it runs only under `--defences`, or if its benchmark or a scenario is named.
    #[serde(default = "yes")]
    pub default: bool,
    /// Empty for the benchmark's usual ones.
    #[serde(default)]
    pub variants: Vec<String>,
    /// Empty for those that the run measures its channels in.
    #[serde(default)]
    pub scenarios: Vec<String>,
    /// What the slowdown is against, where that differs from the row itself.
    pub against_variant: Option<String>,
    pub against_scenario: Option<String>,
    /// How many timings one run takes.
    pub timings: Option<u64>,
    pub slice_us: Option<u64>,
    /// Handed to the port, over those of the scenario.
    #[serde(default)]
    pub params: Params,
    /// Why the target cannot give these rows.
    pub skip: Option<String>,
}

impl BenchmarkEntry {
    pub(super) fn check(&self) -> Result<(), String> {
        let benchmark = Benchmark::named(&self.name).map_err(|error| error.to_string())?;
        for variant in self.variants.iter().chain(&self.against_variant) {
            plain_name(variant)?;
            if !benchmark.has(variant) {
                let known = benchmark.variants.join(", ");
                return Err(format!(
                    "{} has no variant `{variant}`, only {known}",
                    self.name
                ));
            }
        }
        within("timings", self.timings, MAX_TIMINGS)?;
        within("slice_us", self.slice_us, MAX_SLICE_US)
    }

    /// The row that this one's slowdown is against.
    pub fn baseline(&self, row: &Row) -> Option<Row> {
        let or = |given: &Option<String>, own: &String| given.as_ref().unwrap_or(own).clone();
        let baseline = Row {
            benchmark: row.benchmark.clone(),
            variant: or(&self.against_variant, &row.variant),
            scenario: or(&self.against_scenario, &row.scenario),
        };
        (baseline != *row).then_some(baseline)
    }
}
