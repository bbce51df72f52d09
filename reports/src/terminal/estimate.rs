//! What `tpbench estimate` prints.

use mi_estimator::Estimate;

use super::layout::COLUMNS;
use super::tables::bare;
use crate::figures::{self, MI_HEADING, bits, count};
use crate::table::{Column, Entry, Row, Table};
use crate::text::wrap;
use crate::{Finding, remarks, views};

type Cells = Vec<(Column, Entry)>;

/// The verdicts, then the other measures. Warnings are the caller's to print.
pub fn estimate_table(findings: &[Finding], colour: bool) -> String {
    let draw = |cells: &dyn Fn(&Estimate) -> Cells| {
        let mut table = Table::default();
        for Finding { block, estimate } in findings {
            let name = (block.name.iter()).map(|name| (Column::words("block"), Entry::text(name)));
            let mut row = Row::default();
            (table.columns, row.entries) = name.chain(cells(estimate)).unzip();
            table.rows.push(row);
        }
        bare(&table, colour)
    };
    let estimates = findings.iter().map(|finding| &finding.estimate);
    let has_vector = estimates.clone().any(|estimate| estimate.outputs > 1);
    let mut out =
        draw(&|estimate| verdict_cells(estimate, has_vector)) + "\n" + &draw(&measure_cells);

    let other_views = findings.iter().filter(|own| !own.estimate.is_plain());
    let seen = other_views.filter_map(|Finding { block, estimate }| {
        let place = (block.name.as_ref()).map_or(String::new(), |name| format!(" of {name}"));
        Some(format!(
            "* The figure{place} is {}.",
            views::aside(estimate)?
        ))
    });
    let closed = remarks::closed_meaning(estimates.clone());
    for note in (seen.chain(closed)).chain([remarks::measures_meaning(estimates)]) {
        out += &format!("\n{}", wrap(&note, COLUMNS, ""));
    }
    out
}

fn number((name, figure): (&str, String)) -> (Column, Entry) {
    (Column::numbers(name), Entry::Text(figure))
}

fn verdict_cells(estimate: &Estimate, has_vector: bool) -> Cells {
    let verdict = Entry::Finding(estimate.verdict, estimate.verdict.to_string());
    let mi = Entry::Text(figures::marked_mi(estimate));
    let mut cells = vec![
        (Column::words("verdict"), verdict),
        (Column::words(MI_HEADING), mi),
        number(("p-value", figures::p_value(estimate.p_value))),
        number(("samples", count(estimate.samples))),
        number(("inputs", count(estimate.inputs))),
    ];
    cells.extend(has_vector.then(|| number(("columns", count(estimate.outputs)))));
    cells
}

fn measure_cells(estimate: &Estimate) -> Cells {
    let mut cells = Vec::from(figures::measures(estimate).map(number));
    let [m, m0] = match estimate.paper {
        Some(paper) => [paper.m_bits, paper.m0_bits].map(bits),
        None => ["-"; 2].map(String::from),
    };
    cells.extend([("paper M", m), ("paper M0", m0)].map(number));
    cells
}
