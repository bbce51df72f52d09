//! The benchmarks' rows that the choices ask for.

use super::cells::chosen_scenarios;
use super::choices::{Choices, Scope};
use super::flags::transport;
use crate::target_file::benchmark::BenchmarkEntry;
use crate::{
    Benchmark, Error, JITTER, Manifest, ON_RTL, Only, RAW, Row, SPLASH, Scenario, TargetFile,
    distinct,
};

/// Every row that the choices ask for, each after the one that it is set against.
pub(super) fn rows(
    file: &TargetFile,
    choices: &Choices,
    programs: Option<&Manifest>,
) -> Result<Vec<Row>, Error> {
    let benchmarks: Vec<_> = match (&*choices.benchmarks, choices.only) {
        (_, Some(Only::Channels)) => Vec::new(),
        ([], None) if !choices.channels.is_empty() && programs.is_none() => Vec::new(),
        // They would take hours.
        ([], None) if transport(file, choices)?.as_deref() == Some(ON_RTL) => Vec::new(),
        ([], _) => Benchmark::all().iter().collect(),
        (names, _) => names
            .iter()
            .map(|name| Benchmark::named(name))
            .collect::<Result<_, _>>()?,
    };
    let mut followed = chosen_scenarios(file, choices)?;
    followed.retain(|name| {
        file.scenario(name)
            .is_ok_and(|scenario| !scenario.silent && !scenario.alone && !scenario.assumes_reset)
    });
    let mut rows = Vec::new();
    for benchmark in benchmarks {
        let entries = (file.benchmarks.iter()).filter(|entry| entry.name == benchmark.name);
        for entry in entries.filter(|entry| is_wanted(entry, file, choices)) {
            let mut scenarios = entry.scenarios.clone();
            if scenarios.is_empty() {
                scenarios.clone_from(&followed);
            } else if !choices.scenarios.is_empty() {
                let compared_with = |name: &String| choices.scope == Scope::Defences && name == RAW;
                scenarios.retain(|name| choices.scenarios.contains(name) || compared_with(name));
            }
            for scenario in scenarios {
                for variant in variants(entry, benchmark, programs) {
                    let row = Row {
                        benchmark: entry.name.clone(),
                        variant,
                        scenario: scenario.clone(),
                    };
                    let baseline = entry.baseline(&row);
                    rows.extend(baseline.filter(|base| file.entry(base).is_some()));
                    rows.push(row);
                }
            }
        }
    }
    Ok(distinct(rows))
}

fn variants(
    entry: &BenchmarkEntry,
    benchmark: &Benchmark,
    programs: Option<&Manifest>,
) -> Vec<String> {
    match (programs, &*entry.variants) {
        (Some(manifest), _) if entry.name == SPLASH => {
            Vec::from_iter(manifest.programs.iter().map(|one| one.name.clone()))
        }
        (_, []) => benchmark.variants.clone(),
        (_, named) => named.to_vec(),
    }
}

fn is_wanted(entry: &BenchmarkEntry, file: &TargetFile, choices: &Choices) -> bool {
    let has_default = (file.benchmarks.iter()).any(|one| one.name == entry.name && one.default);
    let is_named = choices.benchmarks.contains(&entry.name) && !has_default;
    // A scenario that the entry is about, and not what it is set against.
    let is_about = |one: &&Scenario| {
        let is_baseline = one.name == RAW || entry.against_scenario.as_ref() == Some(&one.name);
        entry.scenarios.contains(&one.name) && !is_baseline
    };
    let named = (choices.scenarios.iter()).flat_map(|name| file.scenario(name));
    let mut about = named.filter(is_about);
    // Jitter is no price of a defence, so naming a defence does not ask for it.
    let is_price = entry.name != JITTER;
    // Naming a usual scenario asks for no more than leaving it unnamed does.
    let asks =
        |one: &Scenario| !one.has_channels() || is_price && one.is_compared() && !one.default;
    match choices.scope {
        Scope::Defaults => entry.default,
        Scope::Defences if is_price => true,
        _ => entry.default || is_named || about.any(asks),
    }
}
