//! What a paper printed that has no counterpart among our results.

use tpbench_datasets::published::{Measure, Platform};

use super::column::{Column, Source};
use crate::table::{self, Row, Table};

/// Whose figures these are, if they are not ours, and what a reader must know of them.
pub(super) fn credit(column: &Column) -> Vec<String> {
    let Source::Paper(paper, platform) = column.source else {
        return Vec::new();
    };
    let (name, credit, system) = (&column.name, paper.credit(), &platform.system);
    let notes = platform.notes.iter().map(|note| format!("{name}: {note}"));
    let credit = format!("{name} quotes {credit}. They measured {system}.");
    [credit].into_iter().chain(notes).collect()
}

pub(super) fn tables(column: &Column) -> Vec<Table> {
    let Some(platform) = column.published() else {
        return Vec::new();
    };
    let table = |title: &str, lead: String, heads: &[&str], rows: &[Vec<String>]| {
        let heading = format!("{title} ({})", column.name);
        let columns = heads.iter().copied().map(table::Column::words);
        Table {
            groups: vec![
                (String::new(), 1),
                (column.timing(), heads.len().saturating_sub(1)),
            ],
            notes: credit(column),
            rows: rows.iter().map(Row::of_text).collect(),
            ..Table::new(&heading, &lead, columns)
        }
    };
    let own = platform.tables.iter().map(|own| {
        let heads: Vec<_> = own.columns.iter().map(String::as_str).collect();
        let lead = match &*own.unit {
            "" => format!("From {}.", own.source),
            unit => format!("From {}. Unit: {unit}.", own.source),
        };
        table(&own.title, lead, &heads, &own.rows)
    });
    let mut tables: Vec<_> = own.collect();
    tables.push(table(
        "Discrete mutual information",
        "In millibits a sample. This is not M, so it is set against no figure of ours.".to_owned(),
        &["channel, scenario", "MI", "bound with no leak", "source"],
        &discrete(platform),
    ));
    let bounds: Vec<_> = (platform.bounds.iter())
        .map(|b| vec![b.benchmark.clone(), b.text.clone(), b.source.clone()])
        .collect();
    tables.push(table(
        "Limits on costs",
        "What the text says of costs that it only plots.".to_owned(),
        &["benchmark", "limit", "source"],
        &bounds,
    ));
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn discrete(platform: &Platform) -> Vec<Vec<String>> {
    let figures = platform.figures.iter().filter(|f| f.measure != Measure::M);
    let rows = figures.map(|figure| {
        vec![
            format!("{}, {}", figure.channel, figure.scenario),
            figure.m_mb.to_string(),
            figure.m0_mb.map(|mb| mb.to_string()).unwrap_or_default(),
            figure.source.clone(),
        ]
    });
    rows.collect()
}
