//! Turns a table of costs into rows of words, for the terminal and the page alike.

use mi_estimator::Warning;
use tpbench_datasets::{Overhead, distinct};

use super::{Cell, CostTable, State, numbers};
use crate::table::{Column, Entry, Row, Table};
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

/// The mark, and what it stands for.
pub(crate) fn mark_key(warning: &Warning) -> String {
    format!("{} {}", mark(warning), warning.code)
}

/// A note on each different warning.
pub(crate) fn explained<'a>(overheads: impl Iterator<Item = &'a Overhead>) -> Vec<String> {
    let warnings = distinct(overheads.flat_map(|overhead| &overhead.warnings));
    let note = |warning: &Warning| format!("{}: {}", mark_key(warning), warning.message);
    warnings.into_iter().map(note).collect()
}

pub(crate) fn marks(cell: &Cell) -> String {
    distinct(cell.warnings.iter().map(mark))
        .into_iter()
        .collect()
}

/// The first column names each row. The paper's figures have a row of their own, below ours.
pub(crate) fn table(table: &CostTable) -> Table {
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

    let mut grid = Table::new(
        &table.heading(),
        &table.lead,
        [Column::words(&table.corner)],
    );
    grid.notes = table.notes.clone();
    // The index of a cell, the part of it to show, and whether that part leads.
    let mut parts = Vec::new();
    for (index, name) in table.columns.iter().enumerate() {
        let slowdowns = table.column(index).any(|cell| cell.slowdown.is_some());
        let values = !slowdowns || table.column(index).any(|cell| cell.value.is_some());
        if values {
            parts.push((index, Part::Value, true));
            grid.columns.push(match units[..] {
                [unit] => Column::numbers(&format!("{name} ({})", numbers::unit(unit))),
                _ => Column::numbers(name),
            });
        }
        if slowdowns {
            parts.push((index, Part::Slowdown, !values));
            let name = if values { SLOWDOWN } else { name };
            grid.columns.push(Column::numbers(name));
        }
    }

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
        grid.rows.push(Row::of_text(ours));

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
            let theirs = Row::new(&format!("paper, {timing}"), figures.map(Entry::or_dash));
            grid.rows.push(theirs.quoted());
        }
    }
    grid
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
