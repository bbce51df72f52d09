//! The tables of a paper whose machine or programs differ from ours, to follow our own.

use tpbench_datasets::published;

use super::CostTable;
use crate::table::{Column, Row, Table};

/// Our benchmark, a column or row that our table must have, and the paper's dataset and table.
const COUNTERPARTS: &[(&str, &str, &str, &str)] = &[
    (
        "syscall",
        "dkmm",
        "paper:dkmm",
        "What DKMM adds to lmbench's tests",
    ),
    ("syscall", "shielded", "paper:apparition", "lmbench latency"),
    ("requests", "dkmm", "paper:dkmm", "ApacheBench downloads"),
    (
        "cipher",
        "stealth",
        "paper:stealthmem",
        "Encryption speed with a buffer of 50,000 bytes",
    ),
    ("working-set", "stealth", "paper:stealthmem", "SPEC CPU2006"),
    (
        "random-access",
        "shielded",
        "paper:apparition",
        "Programs in ghost memory",
    ),
    (
        "ways",
        "shielded",
        "paper:apparition",
        "Clang in a partition of the last-level cache",
    ),
];

pub(crate) fn after(table: &CostTable) -> Vec<Table> {
    let has = |name: &str| {
        table.columns.iter().any(|column| column == name)
            || table.rows.iter().any(|row| row.name == name)
    };
    let timed = table.cells().any(|cell| cell.value.is_some());
    let fitting =
        (COUNTERPARTS.iter()).filter(|part| timed && part.0 == table.benchmark && has(part.1));
    fitting.filter_map(|part| summary(part.2, part.3)).collect()
}

fn summary(dataset: &str, title: &str) -> Option<Table> {
    let (paper, platform) = published::dataset(dataset)?;
    let table = platform.tables.iter().find(|table| table.title == title)?;
    let column = |(at, name): (usize, &String)| match at {
        0 => Column::words(name),
        _ => Column::numbers(name),
    };
    let columns = table.columns.iter().enumerate().map(column);
    let heading = format!("In the paper: {title} ({} timing)", platform.timing);
    let lead = format!(
        "Unit: {}. Measured with {}, so compare the pattern, not the digits.",
        table.unit, platform.system
    );
    Some(Table {
        rows: table.rows.iter().map(Row::of_text).collect(),
        notes: vec![format!("{} of {}.", table.source, paper.credit())],
        ..Table::new(&heading, &lead, columns)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_counterpart_is_published() {
        for (_, _, dataset, title) in super::COUNTERPARTS {
            assert!(super::summary(dataset, title).is_some(), "{title}");
        }
    }
}
