//! Tables for a terminal or a pipe. Each string ends in a line feed.

mod overheads;
mod summary;

use mi_estimator::{Estimate, Paper, Verdict};
use tpbench_datasets::Results;
use unicode_width::UnicodeWidthStr;

use crate::Finding;
use crate::figures::{self, MI_HEADING, RESULT_HEADINGS};
use crate::text::{printable, wrap};
use crate::{cells, remarks, views};

const COLUMNS: usize = 100;
const GAP: &str = "  ";

/// A select-graphic-rendition code.
type Style = &'static str;
const BOLD: Style = "1";
const FAINT: Style = "2";
const ALARM: Style = "1;7;31";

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
    for line in
        (crate::summary::provenance(results).into_iter()).chain(remarks::plain_alone(results))
    {
        out += &wrap(&line, COLUMNS, GAP);
    }
    if !cells::left_out(results) {
        out += &format!("\n{}", result_table(results, colour));
    }
    for remark in remarks::on_run(results) {
        out += &format!("\n{}\n", paint(remark.heading, colour.then_some(BOLD)));
        out += &points(&remark.points);
    }
    for table in crate::summary::of_run(results) {
        out += &summary::draw(&table, colour);
    }
    out += &overheads::section(results, colour);
    // The headline has scrolled away by now.
    if !results.target.label.is_empty() {
        out.push('\n');
        for line in wrap(&format!("Label: {}", results.target.label), COLUMNS, GAP).lines() {
            out += &(paint(line, colour.then_some(BOLD)) + "\n");
        }
    }
    if let Some(alarm) = crate::summary::alarm(results) {
        out.push('\n');
        for line in wrap(&alarm, COLUMNS, "").lines() {
            out += &(paint(line, colour.then_some(ALARM)) + "\n");
        }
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
    let mut lines = Vec::new();
    for indices in channels {
        if parted && !lines.is_empty() {
            lines.push(None);
        }
        lines.extend(indices.iter().map(|&index| Some(&results.channels[index])));
    }
    let rows: Vec<_> = lines
        .iter()
        .map(|line| line.map_or(Vec::new(), |result| figures::result_row(result).to_vec()))
        .collect();
    let style = |row: usize, column| match (row, column) {
        _ if !colour => None,
        (0, _) => Some(BOLD),
        (_, 2) => lines[row - 1].map(|result| verdict_style(result.estimate.verdict)),
        _ => None,
    };
    layout(&RESULT_HEADINGS, &rows, |column| column >= 4, style)
}

fn points(points: &[String]) -> String {
    let mut out = String::new();
    for point in points {
        for line in wrap(point, COLUMNS - GAP.len(), GAP).lines() {
            out += &format!("{GAP}{line}\n");
        }
    }
    out
}

/// The verdicts, then the other measures. Warnings are the caller's to print.
pub fn estimate_table(findings: &[Finding], colour: bool) -> String {
    let named = usize::from(findings.iter().any(|finding| finding.block.name.is_some()));
    let draw = |cells: &dyn Fn(&Estimate) -> Vec<(&'static str, String)>, first_right: usize| {
        let (mut header, mut rows) = (Vec::new(), Vec::new());
        for finding in findings {
            let name = finding.block.name.clone().map(|name| ("block", name));
            let row;
            (header, row) = name.into_iter().chain(cells(&finding.estimate)).unzip();
            rows.push(row);
        }
        layout(
            &header,
            &rows,
            |column| column >= named + first_right,
            |row, column| match row {
                _ if !colour => None,
                0 => Some(BOLD),
                _ => (header[column] == "verdict")
                    .then(|| verdict_style(findings[row - 1].estimate.verdict)),
            },
        )
    };
    let estimates = findings.iter().map(|finding| &finding.estimate);
    let has_vector = estimates.clone().any(|estimate| estimate.outputs > 1);
    let mut out =
        draw(&|estimate| verdict_cells(estimate, has_vector), 2) + "\n" + &draw(&measure_cells, 0);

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

fn verdict_cells(estimate: &Estimate, has_vector: bool) -> Vec<(&'static str, String)> {
    let mut cells = vec![
        ("verdict", estimate.verdict.to_string()),
        (MI_HEADING, figures::marked_mi(estimate)),
        ("p-value", figures::p_value(estimate.p_value)),
        ("samples", figures::count(estimate.samples)),
        ("inputs", figures::count(estimate.inputs)),
    ];
    cells.extend(has_vector.then(|| ("columns", figures::count(estimate.outputs))));
    cells
}

fn measure_cells(estimate: &Estimate) -> Vec<(&'static str, String)> {
    let paper = |cell: fn(Paper) -> String| estimate.paper.map_or("-".to_owned(), cell);
    let mut cells = figures::measures(estimate).to_vec();
    cells.extend([
        ("paper M", paper(|paper| figures::bits(paper.m_bits))),
        ("paper M0", paper(|paper| figures::bits(paper.m0_bits))),
    ]);
    cells
}

/// A plain table, aligned to the left. An empty header prints no line.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    layout(header, rows, |_| false, |_, _| None)
}

/// `right` picks the columns that are aligned to the right. `style` takes the line and column.
fn layout(
    header: &[&str],
    rows: &[Vec<String>],
    right: impl Fn(usize) -> bool,
    style: impl Fn(usize, usize) -> Option<Style>,
) -> String {
    let header = (!header.is_empty()).then(|| header.iter().map(|cell| printable(cell)).collect());
    let body = rows
        .iter()
        .map(|row| row.iter().map(|cell| printable(cell)).collect());
    let lines: Vec<Vec<String>> = header.into_iter().chain(body).collect();

    let mut widths = vec![0; lines.iter().map(Vec::len).max().unwrap_or(0)];
    for line in &lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.width().max(*width);
        }
    }

    let mut out = String::new();
    for (row, line) in lines.iter().enumerate() {
        let cells = line.iter().enumerate().map(|(column, cell)| {
            let padding = " ".repeat(widths[column] - cell.width());
            let cell = paint(cell, style(row, column));
            if right(column) {
                padding + &cell
            } else {
                cell + &padding
            }
        });
        out += cells.collect::<Vec<_>>().join(GAP).trim_end();
        out.push('\n');
    }
    out
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Leak => "1;31",
        Verdict::Closed => "32",
        Verdict::Inconclusive => "33",
    }
}

fn paint(text: &str, style: Option<Style>) -> String {
    match style {
        Some(style) => format!("\x1b[{style}m{text}\x1b[0m"),
        None => text.to_owned(),
    }
}
