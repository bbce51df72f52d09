//! All that a terminal shows of a run.

use tpbench_datasets::Results;

use super::layout::{ALARM, BOLD, COLUMNS, GAP, heading, points};
use super::tables::{bare, draw};
use crate::figures::{self, RESULT_HEADINGS};
use crate::overheads::{self, Kind, grid, quoted, rows};
use crate::remarks::{self, Remark};
use crate::table::{Column, Entry, Row, Table};
use crate::text::{shorten, wrap};
use crate::{cells, summary};

const NAME_COLUMNS: usize = 28;
const FIGURE_COLUMNS: usize = COLUMNS - NAME_COLUMNS - GAP.len();

/// The target, the table of results, what a reader must know about them, the summaries and the
/// overheads. Those come last, so that they are what stays on the screen after a long run.
pub fn run_table(results: &Results, colour: bool) -> String {
    let results = &results.labelled();
    let (platform, kernel) = (&results.target.platform, &results.target.kernel);
    let hypervisor = match platform.virtualisation.as_str() {
        "" | "none" => String::new(),
        name => format!("virtualised ({name})"),
    };
    let mut machine = vec![platform.cpu.as_str(), &kernel.version, &hypervisor];
    machine.retain(|part| !part.is_empty());

    let mut out = wrap(&figures::headline(results), COLUMNS, GAP);
    if !machine.is_empty() {
        out += &wrap(&machine.join(", "), COLUMNS, GAP);
    }
    for line in (remarks::provenance(results).into_iter()).chain(remarks::plain_alone(results)) {
        out += &wrap(&line, COLUMNS, GAP);
    }
    if !cells::left_out(results) {
        out += &format!("\n{}", result_table(results, colour));
    }
    out += &listed(remarks::on_run(results), colour);
    for table in summary::of_run(results) {
        out += &draw(&table, colour);
    }
    if rows::asked_for(results) {
        out += &costs(results, colour);
    }
    // The headline has scrolled away by now.
    if !results.target.label.is_empty() {
        let label = format!("Label: {}", results.target.label);
        out += &heading(&label, GAP, colour.then_some(BOLD));
    }
    if let Some(alarm) = summary::alarm(results) {
        out += &heading(&alarm, "", colour.then_some(ALARM));
    }
    out
}

/// A blank line parts channels that have several scenarios.
fn result_table(results: &Results, colour: bool) -> String {
    let channels = cells::by_channel(results);
    if channels.is_empty() {
        return "No channel has been measured.\n".to_owned();
    }
    let parted = channels.iter().any(|indices| indices.len() > 2);
    let mut table = Table::new("", "", RESULT_HEADINGS.map(Column::words));
    for column in &mut table.columns[4..] {
        column.numeric = true;
    }
    for indices in channels {
        if parted && !table.rows.is_empty() {
            table.rows.push(Row::default());
        }
        for result in indices.iter().map(|&index| &results.channels[index]) {
            let mut row = Row::of_text(figures::result_row(result));
            row.entries[2] = Entry::Finding(result.estimate.verdict, row.entries[2].plain());
            table.rows.push(row);
        }
    }
    bare(&table, colour)
}

fn listed(remarks: Vec<Remark>, colour: bool) -> String {
    let shown = remarks.iter().filter(|remark| !remark.1.is_empty());
    let draw = |(title, own): &Remark| heading(title, GAP, colour.then_some(BOLD)) + &points(own);
    shown.map(draw).collect()
}

fn costs(results: &Results, colour: bool) -> String {
    let tables = overheads::tables(results);
    let introduction = overheads::remarks::introduction(results, &tables);
    let mut out = heading("Overheads", GAP, colour.then_some(BOLD));
    out += &wrap(&introduction, COLUMNS, "");
    for table in tables.iter().filter(|t| t.kind != Kind::ProgramsInDetail) {
        out += &draw(&narrowed(grid::table(table)), colour);
        for theirs in quoted::after(table) {
            out += &draw(&theirs, colour);
        }
    }
    out + &listed(overheads::remarks::on_run(results), colour)
}

/// Any one figure then fits beside its name. The paper's rows are indented below ours.
fn narrowed(mut table: Table) -> Table {
    for (at, column) in table.columns.iter_mut().enumerate() {
        let room = if at == 0 {
            NAME_COLUMNS
        } else {
            FIGURE_COLUMNS
        };
        column.name = shorten(&column.name, room);
        for row in &mut table.rows {
            let indent = if at == 0 && row.quoted { GAP } else { "" };
            let text = shorten(&row.entries[at].plain(), room);
            row.entries[at] = Entry::Text(indent.to_owned() + &text);
        }
    }
    table
}
