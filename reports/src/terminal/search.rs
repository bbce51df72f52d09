//! What `tpbench search` shows.

use std::path::Path;

use tpbench_datasets::Search;

use super::layout::{COLUMNS, GAP};
use super::tables::bare;
use crate::figures::mi_with_interval;
use crate::table::{Column, Row, Table};
use crate::text::{printable, wrap};

pub fn search_text(search: &Search, folder: &Path, colour: bool) -> String {
    let (target, scenario) = (&search.target, &search.scenario);
    let headline = format!(
        "{}: {} timing, seed {}",
        target.name, target.timing, search.seed
    );
    let mut out = wrap(&headline, COLUMNS, GAP) + &wrap(&search.summary(), COLUMNS, GAP);
    if search.assumes_reset {
        let note = format!(
            "`{scenario}` assumes a reset of replacement state which a real Sabre may lack."
        );
        out += &wrap(&note, COLUMNS, GAP);
    }
    let Some(first) = search.findings.first() else {
        return out;
    };
    let columns = ["channel", "MI, bits of 1 [95% interval]", "main cause"];
    let mut table = Table::new("", "", columns.map(Column::words));
    for found in &search.findings {
        let cause = found.causes.first().map_or("", |cause| &cause.state);
        let size = mi_with_interval(&found.estimate);
        table
            .rows
            .push(Row::of_text([&found.channel, &size, cause]));
    }
    if search.findings.iter().all(|found| found.causes.is_empty()) {
        table.columns.pop();
        table
            .rows
            .iter_mut()
            .for_each(|row| drop(row.entries.pop()));
    }
    let file = printable(&folder.join(&first.target_file).display().to_string());
    let command = format!(
        "--target {file} --channel {} --scenario {scenario}",
        first.channel
    );
    format!(
        "{out}\n{}\nTo measure one, with any --kernel, --model and --noise of this search:\n{GAP}tpbench run {command}\n",
        bare(&table, colour)
    )
}
