//! What protection costs, as tables laid out like those of Time Protection.

mod benchmark;
pub(crate) mod grid;
mod jitter;
mod layouts;
pub(crate) mod numbers;
pub(crate) mod quoted;
pub(crate) mod remarks;
pub(crate) mod rows;
mod splash;
mod table;

use tpbench_datasets::{JITTER, Results, SPLASH, distinct};

use benchmark::Benchmark;

pub use table::{Cell, CostTable, Interval, Kind, Row, State};

/// The tables of every benchmark that has a result, in the plan's order.
pub fn tables(results: &Results) -> Vec<CostTable> {
    let of_benchmark = |name| {
        let benchmark = Benchmark::new(results, name);
        let tables = match name {
            "flush" => layouts::flush(&benchmark),
            JITTER => jitter::tables(&benchmark),
            SPLASH => splash::tables(&benchmark),
            _ => vec![layouts::single(&benchmark)],
        };
        tables
            .into_iter()
            .filter_map(move |table| benchmark.finish(table))
    };
    let names = distinct(rows::all(results).map(|row| row[0]));
    names.into_iter().flat_map(of_benchmark).collect()
}
