//! The `[[benchmark]]` entries of a target file, and the rows that they give a plan.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tpbench_datasets::Row;

use super::benchmarks::{BENCHMARKS, Benchmark, JITTER, SPLASH};
use crate::choices::{Only, Scope, chosen_scenarios};
use crate::programs::Manifest;
use crate::target_file::{MAX_SLICE_US, plain_name, within};
use crate::{Choices, Error, TargetFile};

const MAX_TIMINGS: u64 = 100_000;

/// Some variants of one benchmark, in some scenarios.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub name: String,
    /// With `false`, it runs only under `--defences`, or if its benchmark or a scenario is named.
    #[serde(default = "crate::defaults::yes")]
    default: bool,
    /// Empty for the benchmark's usual ones.
    #[serde(default)]
    variants: Vec<String>,
    /// Empty for those that the run measures its channels in.
    #[serde(default)]
    scenarios: Vec<String>,
    /// What the slowdown is against, where that differs from the row itself.
    against_variant: Option<String>,
    against_scenario: Option<String>,
    /// How many timings one run takes.
    pub timings: Option<u64>,
    pub slice_us: Option<u64>,
    /// Handed to the port, over those of the scenario.
    #[serde(default)]
    pub params: BTreeMap<String, u64>,
    /// Why the target cannot give these rows.
    pub skip: Option<String>,
}

impl Entry {
    pub fn check(&self, file: &TargetFile) -> Result<(), String> {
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
        for scenario in self.scenarios.iter().chain(&self.against_scenario) {
            plain_name(scenario)?;
            if self.skip.is_none() {
                file.scenario(scenario).map_err(|error| error.to_string())?;
            }
        }
        within("timings", self.timings, MAX_TIMINGS)?;
        within("slice_us", self.slice_us, MAX_SLICE_US)?;
        file.check_params(&self.params)
    }

    fn variants(&self, benchmark: &Benchmark, programs: Option<&Manifest>) -> Vec<String> {
        match (programs, &*self.variants) {
            (Some(manifest), _) if self.name == SPLASH => manifest
                .programs
                .iter()
                .map(|program| program.name.clone())
                .collect(),
            (_, []) => benchmark
                .variants
                .iter()
                .map(|&name| name.to_owned())
                .collect(),
            (_, named) => named.to_vec(),
        }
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

    /// Whether this is a scenario that the entry is about, and not what it is set against.
    fn is_about(&self, scenario: &String) -> bool {
        let is_baseline = scenario == "raw" || self.against_scenario.as_ref() == Some(scenario);
        self.scenarios.contains(scenario) && !is_baseline
    }

    fn is_wanted(&self, file: &TargetFile, choices: &Choices, scope: Scope) -> bool {
        let has_default =
            || (file.benchmarks.iter()).any(|one| one.name == self.name && one.default);
        let is_its_own = |name: &String| {
            self.is_about(name) && file.scenario(name).is_ok_and(|one| !file.has_channels(one))
        };
        // Naming a usual scenario asks for no more than leaving it unnamed does.
        let is_its_defence = |name: &String| {
            self.is_about(name)
                && file.is_compared(name)
                && file.scenario(name).is_ok_and(|one| !one.default)
        };
        match scope {
            Scope::Defaults => self.default,
            // It is no price of a defence, so naming a defence does not ask for it.
            _ if self.name == JITTER && !self.default => {
                choices.benchmarks.contains(&self.name) && !has_default()
                    || choices.scenarios.iter().any(is_its_own)
            }
            Scope::Usual => {
                self.default
                    || choices.benchmarks.contains(&self.name) && !has_default()
                    || choices
                        .scenarios
                        .iter()
                        .any(|name| is_its_own(name) || is_its_defence(name))
            }
            Scope::Defences => true,
        }
    }

    /// The entry that governs a row: one that names its scenario, before one that names none.
    /// An entry that is not a default never takes over a row of the default run.
    pub fn of<'a>(row: &Row, file: &'a TargetFile) -> Option<&'a Self> {
        let fits = |entry: &&Self| {
            let usual =
                Benchmark::named(&entry.name).is_ok_and(|b| b.variants.contains(&&*row.variant));
            let named = entry.variants.contains(&row.variant) || entry.variants.is_empty() && usual;
            entry.name == row.benchmark && named
        };
        let among = |fits: &dyn Fn(&&Self) -> bool| {
            let usual = file.scenario(&row.scenario).is_ok_and(|one| one.default);
            let covers = |entry: &&Self| {
                entry.scenarios.is_empty() || entry.scenarios.contains(&row.scenario)
            };
            let entries = file.benchmarks.iter().filter(fits).filter(covers);
            entries.min_by_key(|entry| {
                (
                    usual && !entry.default,
                    entry.scenarios.is_empty(),
                    !entry.default,
                )
            })
        };
        // The user's programs, and the mean, go by any entry for the suite.
        among(&fits).or_else(|| among(&|entry| entry.name == SPLASH && row.benchmark == SPLASH))
    }
}

/// Every row that the choices ask for, each after the one that it is set against.
pub(crate) fn rows(
    file: &TargetFile,
    choices: &Choices,
    scope: Scope,
    programs: Option<&Manifest>,
) -> Result<Vec<Row>, Error> {
    let benchmarks: Vec<_> = match (&*choices.benchmarks, choices.only) {
        (_, Some(Only::Channels)) => Vec::new(),
        ([], None) if !choices.channels.is_empty() && programs.is_none() => Vec::new(),
        ([], _) => BENCHMARKS.iter().collect(),
        (names, _) => names
            .iter()
            .map(|name| Benchmark::named(name))
            .collect::<Result<_, _>>()?,
    };
    let mut followed = chosen_scenarios(file, choices, scope)?;
    followed.retain(|name| {
        file.scenario(name)
            .is_ok_and(|scenario| !scenario.silent && !scenario.alone)
    });
    let mut rows = Vec::new();
    for benchmark in benchmarks {
        for entry in file
            .benchmarks
            .iter()
            .filter(|entry| entry.name == benchmark.name && entry.is_wanted(file, choices, scope))
        {
            let mut scenarios = entry.scenarios.clone();
            if scenarios.is_empty() {
                scenarios.clone_from(&followed);
            } else if !choices.scenarios.is_empty() {
                let compared_with = |name: &String| scope == Scope::Defences && name == "raw";
                scenarios.retain(|name| choices.scenarios.contains(name) || compared_with(name));
            }
            for scenario in scenarios {
                for variant in entry.variants(benchmark, programs) {
                    let row = Row {
                        benchmark: entry.name.clone(),
                        variant,
                        scenario: scenario.clone(),
                    };
                    let baseline = entry
                        .baseline(&row)
                        .filter(|base| Entry::of(base, file).is_some());
                    for row in baseline.into_iter().chain([row]) {
                        if !rows.contains(&row) {
                            rows.push(row);
                        }
                    }
                }
            }
        }
    }
    Ok(rows)
}
