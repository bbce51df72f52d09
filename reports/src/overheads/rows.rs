//! A run as benchmarks against variants and scenarios, whatever the order of its results.

use tpbench_datasets::{BUILT_IN_SUITE, Overhead, Results, Row, SPLASH, distinct};

/// A benchmark, a variant and a scenario.
pub(crate) type Key<'a> = [&'a str; 3];

pub(crate) fn key(row: &Row) -> Key<'_> {
    [&row.benchmark, &row.variant, &row.scenario]
}

/// Every row that is planned, measured or skipped. Some come twice.
pub(crate) fn all(results: &Results) -> impl Iterator<Item = Key<'_>> {
    (results.settings.overheads.rows.iter().map(key))
        .chain((results.overheads.iter()).map(|o| [&*o.benchmark, &o.variant, &o.scenario]))
        .chain(skipped(results).map(|(key, _)| key))
}

/// Each with its reason.
pub(crate) fn skipped(results: &Results) -> impl Iterator<Item = (Key<'_>, &str)> {
    let skipped = results.skipped.iter().filter(|s| !s.variant.is_empty());
    skipped.map(|s| ([&*s.what, &s.variant, &s.scenario], &*s.reason))
}

pub(crate) fn find<'a>(results: &'a Results, key: Key) -> Option<&'a Overhead> {
    (results.overheads.iter()).find(|o| [&*o.benchmark, &o.variant, &o.scenario] == key)
}

pub(crate) fn asked_for(results: &Results) -> bool {
    all(results).next().is_some()
}

/// What a slowdown is set against: another scenario, or else another variant.
pub(crate) fn baseline(overhead: &Overhead) -> Option<&str> {
    let slowdown = overhead.slowdown.as_ref()?;
    Some(match slowdown.variant == overhead.variant {
        true => &slowdown.scenario,
        false => &slowdown.variant,
    })
}

/// What the programs are called together.
pub(crate) fn suite(results: &Results) -> String {
    let named = results
        .overheads
        .iter()
        .filter(|o| o.benchmark == SPLASH && !o.suite.is_empty());
    match distinct(named.map(|o| &*o.suite)).join(", ") {
        suites if !suites.is_empty() => suites,
        _ if results.settings.overheads.programs.is_some() => "Supplied programs".to_owned(),
        _ => BUILT_IN_SUITE.to_owned(),
    }
}
