//! What protection costs, as tables laid out like those of Time Protection.

mod benchmark;
pub(crate) mod grid;
pub(crate) mod jitter;
mod layouts;
pub(crate) mod numbers;
pub(crate) mod quoted;
pub(crate) mod remarks;
pub(crate) mod splash;
mod table;

use tpbench_datasets::{Results, distinct};

use benchmark::Benchmark;
pub use table::{Cell, Interval, Kind, Row, State, Table};

/// The tables of every benchmark that has a result, in the plan's order.
pub fn tables(results: &Results) -> Vec<Table> {
    let of_benchmark = |name| {
        let benchmark = Benchmark::new(results, name);
        let tables = match name {
            "ipc" => vec![layouts::ipc(&benchmark)],
            "switch" => vec![layouts::switch(&benchmark)],
            "flush" => layouts::flush(&benchmark),
            "clone" => vec![layouts::clone(&benchmark)],
            "syscall" => vec![layouts::syscall(&benchmark)],
            "pipeline" => vec![layouts::pipeline(&benchmark)],
            jitter::NAME => jitter::tables(&benchmark),
            splash::NAME => splash::tables(&benchmark),
            _ => vec![layouts::described(&benchmark)],
        };
        tables
            .into_iter()
            .filter_map(move |table| benchmark.finish(table))
    };
    let names = distinct(rows(results).map(|row| row[0]));
    names.into_iter().flat_map(of_benchmark).collect()
}

pub(crate) fn asked_for(results: &Results) -> bool {
    rows(results).next().is_some()
}

/// Every benchmark, variant and scenario that is planned, measured or skipped. Some come twice.
pub(crate) fn rows(results: &Results) -> impl Iterator<Item = [&str; 3]> {
    let planned = results.settings.overheads.rows.iter();
    let skipped = results.skipped.iter().filter(|s| !s.variant.is_empty());
    planned
        .map(|row| [&*row.benchmark, &row.variant, &row.scenario])
        .chain((results.overheads.iter()).map(|o| [&*o.benchmark, &o.variant, &o.scenario]))
        .chain(skipped.map(|s| [&*s.what, &s.variant, &s.scenario]))
}
