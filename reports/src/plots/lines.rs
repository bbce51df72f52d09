//! A sweep: a line for each scenario, over the steps that a table's rows name.

use super::canvas::{Axis, Canvas, LINE, MARGIN};
use crate::overheads::{CostTable, Interval, numbers};

pub(super) const LEFT: f64 = 62.0;
pub(super) const RIGHT: f64 = 336.0;
pub(super) const HEIGHT: f64 = 160.0;
const KEY_INDENT: f64 = 40.0;

/// A colour and a pattern of dashes.
type Style = (&'static str, &'static str);
/// Dashes too, so that lines that coincide both show, and colour is not all that tells them apart.
pub(super) const STYLES: [Style; 6] = [
    ("#1b1f2a", "none"),
    ("#0072b2", "8 3"),
    ("#d55e00", "2 3"),
    ("#009e73", "8 3 2 3"),
    ("#cc79a7", "4 6"),
    ("#b8860b", "12 6"),
];

/// `None` unless every row's name begins with a number, and a column has two figures.
pub(super) fn sweep_lines(table: &CostTable) -> Option<String> {
    let numbered = |name: &str| name.starts_with(|first: char| first.is_ascii_digit());
    let column = |at: usize| table.column(at).map(|cell| cell.value);
    let drawn: Vec<_> = (0..table.columns.len())
        .filter(|&at| column(at).flatten().count() > 1)
        .collect();
    if drawn.is_empty() || !table.rows.iter().all(|row| numbered(&row.name)) {
        return None;
    }
    let title = table.heading();
    let mut canvas = Canvas::headed(&title);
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
    for (&at, &style) in drawn.iter().zip(STYLES.iter().cycle()) {
        let figures = column(at).enumerate();
        let points = figures.filter_map(|(step, value)| Some((x(step), value?)));
        curve(&mut canvas, &axis, points, style, &table.columns[at]);
    }
    Some(canvas.finish(&title))
}

/// A line through these figures, each at its x and with its interval, and below all else its key.
pub(super) fn curve(
    canvas: &mut Canvas,
    axis: &Axis,
    figures: impl Iterator<Item = (f64, Interval)>,
    style: Style,
    name: &str,
) {
    let (mut points, colour) = (String::new(), style.0);
    for (x, value) in figures {
        let y = axis.x(value.median);
        points += &format!("{x:.1},{y:.1} ");
        canvas.line((x, axis.x(value.lower)), (x, axis.x(value.upper)), colour);
        canvas.shapes +=
            &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\"/>");
    }
    keyed_line(canvas, points, style, name);
}

pub(super) fn keyed_line(canvas: &mut Canvas, points: String, (colour, dashes): Style, name: &str) {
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
    canvas.paragraph(KEY_INDENT, name);
}
