//! Turns a table of costs into rows of words, for the terminal and the page alike.

use mi_estimator::Warning;

use tpbench_datasets::distinct;

use super::{Cell, State, Table, numbers};
use crate::summary::{Column, Entry, Row, Summary};
use crate::text::shorten;

/// The heading of a column that belongs with the one before it.
pub(crate) const SLOWDOWN: &str = "slowdown";
const PROGRAM_COLUMNS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Value,
    Slowdown,
}

/// What stands beside a figure that has this warning.
pub(crate) fn mark(warning: &Warning) -> char {
    match &*warning.code {
        "noisy" => '~',
        "few-runs" => '*',
        "untimed" => '^',
        _ => '!',
    }
}

pub(crate) fn marks(cell: &Cell) -> String {
    distinct(cell.warnings.iter().map(mark))
        .into_iter()
        .collect()
}

/// The first column names each row. The paper's figures have a row of their own, below ours.
pub(crate) fn summary(table: &Table) -> Summary {
    let units = table.cells().flat_map(|cell| {
        let theirs = cell.paper.filter(|cost| cost.value.is_some());
        [
            cell.value.map(|_| &*cell.unit),
            theirs.map(|cost| &*cost.unit),
        ]
    });
    let units = distinct(units.flatten());
    let with_unit = |figure: String, unit: &str| match units.len() {
        1 => figure,
        _ => format!("{figure} {}", numbers::unit(unit)),
    };

    let column = |name: &str, numeric| Column {
        name: name.to_owned(),
        numeric,
    };
    let mut columns = vec![column(&table.corner, false)];
    // The index of a cell, the part of it to show, and whether that part leads.
    let mut parts = Vec::new();
    for (index, name) in table.columns.iter().enumerate() {
        let cells = || table.rows.iter().map(|row| &row.cells[index]);
        let slowdowns = cells().any(|cell| cell.slowdown.is_some());
        let values = !slowdowns || cells().any(|cell| cell.value.is_some());
        if values {
            parts.push((index, Part::Value, true));
            columns.push(match units[..] {
                [unit] => column(&format!("{name} ({})", numbers::unit(unit)), true),
                _ => column(name, true),
            });
        }
        if slowdowns {
            parts.push((index, Part::Slowdown, !values));
            columns.push(column(if values { SLOWDOWN } else { name }, true));
        }
    }

    let mut rows = Vec::new();
    for row in &table.rows {
        let mut ours = vec![row.name.clone()];
        for &(index, part, leads) in &parts {
            let cell = &row.cells[index];
            let figure = match part {
                Part::Value => cell.value.map(|v| with_unit(numbers::value(v), &cell.unit)),
                Part::Slowdown => cell.slowdown.map(numbers::slowdown),
            };
            ours.push(match figure {
                Some(figure) => named(figure + &marks(cell), cell.of.as_deref()),
                None if leads => word(cell.state).to_owned() + &marks(cell),
                None => "-".to_owned(),
            });
        }
        rows.push(line(ours, false));

        let quotes = row.cells.iter().any(|cell| cell.paper.is_some());
        if let Some(timing) = table.paper_timing.filter(|_| quotes) {
            let figures = parts.iter().map(|&(index, part, _)| {
                let cost = row.cells[index].paper?;
                let figure = match (part, cost.value, cost.slowdown_percent) {
                    (Part::Value, Some(value), _) => with_unit(numbers::quoted(value), &cost.unit),
                    (Part::Slowdown, _, Some(percent @ ..=0.0)) => format!("{percent}%"),
                    (_, _, percent) => format!("+{}%", percent?),
                };
                Some(named(figure, cost.of.as_deref()))
            });
            let mut theirs = vec![format!("paper, {timing}")];
            theirs.extend(figures.map(|figure| figure.unwrap_or("-".to_owned())));
            rows.push(line(theirs, true));
        }
    }
    Summary {
        heading: table.heading(),
        lead: table.lead.clone(),
        groups: Vec::new(),
        columns,
        rows,
        notes: table.notes.clone(),
    }
}

/// What stands in place of a figure.
pub(crate) fn word(state: State) -> &'static str {
    match state {
        State::Untimed => "ran",
        State::Skipped => "skipped",
        State::Pending => "pending",
        State::Measured | State::Absent => "-",
    }
}

fn named(figure: String, of: Option<&str>) -> String {
    match of {
        Some(name) => format!("{figure} ({})", shorten(name, PROGRAM_COLUMNS)),
        None => figure,
    }
}

fn line(texts: Vec<String>, quoted: bool) -> Row {
    let entries = texts.into_iter().map(Entry::Text).collect();
    Row { quoted, entries }
}
