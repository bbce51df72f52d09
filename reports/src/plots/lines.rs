//! A sweep: a line for each scenario, over the steps that a table's rows name.

use super::canvas::{Axis, Canvas, LINE, MARGIN};
use crate::overheads::{Table, numbers};

const LEFT: f64 = 62.0;
const RIGHT: f64 = 336.0;
const HEIGHT: f64 = 160.0;
const KEY_INDENT: f64 = 40.0;
/// Dashes too, so that lines that coincide both show, and colour is not all that tells them apart.
const STYLES: [(&str, &str); 6] = [
    ("#1b1f2a", "none"),
    ("#0072b2", "8 3"),
    ("#d55e00", "2 3"),
    ("#009e73", "8 3 2 3"),
    ("#cc79a7", "4 6"),
    ("#b8860b", "12 6"),
];

/// `None` unless every row's name begins with a number, and a column has two figures.
pub fn sweep_lines(table: &Table) -> Option<String> {
    let numbered = |name: &str| name.starts_with(|first: char| first.is_ascii_digit());
    let column = |at: usize| table.rows.iter().map(move |row| row.cells[at].value);
    let drawn: Vec<_> = (0..table.columns.len())
        .filter(|&at| column(at).flatten().count() > 1)
        .collect();
    if drawn.is_empty() || !table.rows.iter().all(|row| numbered(&row.name)) {
        return None;
    }
    let title = table.heading();
    let mut canvas = Canvas::default();
    canvas.bold(|canvas| canvas.paragraph(MARGIN, &title));
    let top = canvas.y + LINE;
    let bottom = top + HEIGHT;
    let uppers = table.cells().filter_map(|cell| Some(cell.value?.upper));
    let axis = Axis::new(uppers, bottom, top);
    let unit = &table.cells().find(|cell| cell.value.is_some())?.unit;
    axis.draw_upwards(&mut canvas, LEFT, RIGHT, numbers::unit(unit));

    let x = |step: usize| LEFT + (RIGHT - LEFT) * step as f64 / (table.rows.len() - 1) as f64;
    for (step, row) in table.rows.iter().enumerate() {
        canvas.text(x(step), bottom + 11.0, "middle", &row.name);
    }
    canvas.text((LEFT + RIGHT) / 2.0, bottom + 26.0, "middle", &table.corner);
    canvas.y = bottom + 36.0;
    for (&at, (colour, dashes)) in drawn.iter().zip(STYLES.iter().cycle()) {
        let mut points = String::new();
        for (step, value) in column(at)
            .enumerate()
            .filter_map(|(step, value)| Some((step, value?)))
        {
            let (x, y) = (x(step), axis.x(value.median));
            points += &format!("{x:.1},{y:.1} ");
            canvas.line((x, axis.x(value.lower)), (x, axis.x(value.upper)), colour);
            canvas.shapes +=
                &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\"/>");
        }
        let y = canvas.y + LINE / 2.0;
        for points in [
            points,
            format!("{MARGIN},{y:.1} {},{y:.1}", KEY_INDENT - MARGIN),
        ] {
            canvas.shapes += &format!(
                "<polyline points=\"{points}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.6\" \
                 stroke-dasharray=\"{dashes}\"/>"
            );
        }
        canvas.paragraph(KEY_INDENT, &table.columns[at]);
    }
    Some(canvas.finish(&title))
}
