//! Lays the tables of costs out. One that is too wide goes on below itself.

use std::ops::Range;

use tpbench_datasets::Results;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, COLUMNS, FAINT, GAP, layout, paint, points, summary};
use crate::overheads::{self, Kind, Table, grid, quoted, remarks};
use crate::text::{shorten, wrap};

const NAME_COLUMNS: usize = 28;
const FIGURE_COLUMNS: usize = COLUMNS - NAME_COLUMNS - GAP.len();

pub(super) fn section(results: &Results, colour: bool) -> String {
    if !overheads::asked_for(results) {
        return String::new();
    }
    let tables = overheads::tables(results);
    let mut out = heading("Overheads", colour);
    out += &wrap(&remarks::introduction(results, &tables), COLUMNS, "");
    for table in tables.iter().filter(|t| t.kind != Kind::ProgramsInDetail) {
        out += &draw(table, colour);
        out.extend(
            quoted::after(table)
                .iter()
                .map(|theirs| summary::draw(theirs, colour)),
        );
    }
    for remark in remarks::on_run(results) {
        out += &heading(remark.heading, colour);
        out += &points(&remark.points);
    }
    out
}

fn heading(text: &str, colour: bool) -> String {
    let mut out = "\n".to_owned();
    for line in wrap(text, COLUMNS, GAP).lines() {
        out += &(paint(line, colour.then_some(BOLD)) + "\n");
    }
    out
}

fn draw(table: &Table, colour: bool) -> String {
    let grid = grid::summary(table);
    let header = grid
        .columns
        .iter()
        .map(|column| column.name.clone())
        .collect();
    let body = (grid.rows.iter()).map(|row| row.entries.iter().map(summary::text).collect());
    let mut lines: Vec<Vec<String>> = [header].into_iter().chain(body).collect();
    for line in &mut lines {
        for (column, text) in line.iter_mut().enumerate() {
            *text = shorten(
                text,
                if column == 0 {
                    NAME_COLUMNS
                } else {
                    FIGURE_COLUMNS
                },
            );
        }
    }
    for (line, row) in lines[1..].iter_mut().zip(&grid.rows) {
        if row.quoted {
            line[0].insert_str(0, GAP);
        }
    }
    let style = |line: usize, _| match line {
        _ if !colour => None,
        0 => Some(BOLD),
        _ => grid.rows[line - 1].quoted.then_some(FAINT),
    };
    let mut out = heading(&grid.heading, colour) + &wrap(&grid.lead, COLUMNS, "");
    for piece in pieces(&lines) {
        let cut = |line: &Vec<String>| [&line[..1], &line[piece.clone()]].concat();
        let rows: Vec<_> = lines.iter().map(cut).collect();
        out.push('\n');
        out += &layout(&[], &rows, |column| column > 0, style);
    }
    if !grid.notes.is_empty() {
        out.push('\n');
    }
    out + &points(&grid.notes)
}

/// Runs of the columns of figures that fit beside the column of names.
pub(super) fn pieces(lines: &[Vec<String>]) -> Vec<Range<usize>> {
    let width = |columns: Range<usize>| -> usize {
        let widest = |column: usize| lines.iter().map(|line| line[column].width()).max();
        columns
            .map(|column| widest(column).unwrap_or(0) + GAP.len())
            .sum()
    };
    let room = (COLUMNS + GAP.len()).saturating_sub(width(0..1));
    let (mut pieces, mut start, count) = (Vec::new(), 1, lines[0].len());
    for column in 2..count {
        // A slowdown stays with its figure.
        let paired = lines[0]
            .get(column + 1)
            .is_some_and(|name| name == grid::SLOWDOWN);
        if width(start..column + 1 + usize::from(paired)) > room {
            pieces.push(start..column);
            start = column;
        }
    }
    pieces.push(start..count);
    pieces
}
