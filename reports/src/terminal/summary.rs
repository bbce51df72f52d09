//! Lays a summary out in columns.

use unicode_width::UnicodeWidthStr;

use super::{ALARM, BOLD, COLUMNS, FAINT, GAP, Style, layout, paint, points, verdict_style};
use crate::summary::{Entry, Summary};
use crate::text::{printable, wrap};

pub(super) fn draw(summary: &Summary, colour: bool) -> String {
    let header: Vec<_> = summary.columns.iter().map(|column| &*column.name).collect();
    let rows: Vec<Vec<_>> = (summary.rows.iter())
        .map(|row| row.entries.iter().map(text).collect())
        .collect();
    let names = header.iter().map(|&name| name.to_owned()).collect();
    let lines: Vec<Vec<String>> = [names].into_iter().chain(rows.clone()).collect();
    // One that is too wide goes on below itself, unless names span its columns.
    let pieces = match summary.groups.is_empty() {
        true => super::overheads::pieces(&lines),
        false => std::iter::once(1..header.len()).collect(),
    };
    let tables = pieces.into_iter().map(|piece| {
        let shown: Vec<_> = [0].into_iter().chain(piece).collect();
        let header: Vec<_> = shown.iter().map(|&column| header[column]).collect();
        let cut = |row: &Vec<String>| shown.iter().map(|&column| row[column].clone()).collect();
        layout(
            &header,
            &rows.iter().map(cut).collect::<Vec<_>>(),
            |column| summary.columns[shown[column]].numeric,
            |line, column| style(summary, line, shown[column]).filter(|_| colour),
        )
    });
    let table = tables.collect::<Vec<_>>().join("\n");
    format!(
        "\n{}\n{}\n{}{table}{}{}",
        paint(&summary.heading, colour.then_some(BOLD)),
        wrap(&summary.lead, COLUMNS, ""),
        groups(summary, &rows),
        if summary.notes.is_empty() { "" } else { "\n" },
        points(&summary.notes)
    )
}

pub(super) fn text(entry: &Entry) -> String {
    printable(&entry.plain())
}

fn style(summary: &Summary, line: usize, column: usize) -> Option<Style> {
    let Some(row) = line.checked_sub(1).map(|row| &summary.rows[row]) else {
        return Some(BOLD);
    };
    match &row.entries[column] {
        Entry::Verdict { verdict, .. } | Entry::Finding(verdict, _) => {
            Some(verdict_style(*verdict))
        }
        Entry::Compared(cell) => cell.verdict.as_ref().map(|own| verdict_style(own.0)),
        Entry::Alarm(_) => Some(ALARM),
        Entry::Text(text) => (row.quoted && !text.is_empty()).then_some(FAINT),
    }
}

/// The line of names that span columns, or nothing.
fn groups(summary: &Summary, rows: &[Vec<String>]) -> String {
    if summary.groups.is_empty() {
        return String::new();
    }
    let mut widths = summary.columns.iter().enumerate().map(|(index, column)| {
        let cells = rows.iter().map(|row| row[index].width());
        cells.fold(column.name.width(), usize::max) + GAP.len()
    });
    let names = summary.groups.iter().map(|&(name, span)| {
        let width = widths.by_ref().take(span).sum::<usize>() - GAP.len();
        match name {
            "" => " ".repeat(width),
            name => format!("{:-^width$}", format!(" {name} ")),
        }
    });
    names.collect::<Vec<_>>().join(GAP) + "\n"
}
