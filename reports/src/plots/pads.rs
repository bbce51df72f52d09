//! Jitter against the pad, with no defence as a level to compare with.

use tpbench_datasets::RAW;

use super::bars::footnotes;
use super::canvas::{Axis, Canvas, LINE};
use super::lines::{HEIGHT, LEFT, RIGHT, STYLES, curve, keyed_line};

use crate::overheads::{Cell, CostTable, grid, numbers};

const REFERENCE_DASHES: &str = "2 3";

/// `None` unless two of the columns are pads that have figures.
pub(super) fn spread_against_pad(table: &CostTable) -> Option<String> {
    let has_figure = |at| table.column(at).any(|cell| cell.value.is_some());
    let columns = table.columns.iter().enumerate();
    let pads: Vec<_> = columns
        .filter(|&(at, _)| has_figure(at))
        .filter_map(|(at, name)| Some((at, *table.pad_cycles.get(name)? as f64)))
        .collect();
    if pads.len() < 2 {
        return None;
    }
    let undefended = table.columns.iter().position(|name| name == RAW);
    let drawn = || {
        let columns = pads.iter().map(|pad| pad.0).chain(undefended);
        columns.flat_map(|at| table.column(at))
    };
    let padded = || drawn().take(pads.len() * table.rows.len());

    let title = table.heading();
    let mut canvas = Canvas::headed(&title);
    let top = canvas.y + LINE;
    let bottom = top + HEIGHT;
    let quoted = || padded().filter_map(Cell::quoted_value);
    let uppers = drawn().filter_map(|cell| Some(cell.value?.upper));
    let up = Axis::new(uppers.chain(quoted()), bottom, top);
    let unit = numbers::unit(&drawn().find(|cell| cell.value.is_some())?.unit);
    let across = Axis::new(pads.iter().map(|pad| pad.1), LEFT, RIGHT);
    across.draw(&mut canvas, top, bottom + 4.0);
    up.draw_upwards(&mut canvas, LEFT, RIGHT, &format!("deviation ({unit})"));
    across.draw_name(&mut canvas, bottom + 28.0, "pad (cycles)");
    canvas.y = bottom + 38.0;

    for (row, &(colour, _)) in table.rows.iter().zip(&STYLES[1..]) {
        let cells = || {
            pads.iter()
                .map(|&(at, pad)| (across.x(pad), &row.cells[at]))
        };
        for (x, theirs) in cells().filter_map(|(x, cell)| Some((x, cell.quoted_value()?))) {
            canvas.diamond(x, up.x(theirs), colour);
        }
        let figures = || cells().filter_map(|(x, cell)| Some((x, cell.value?)));
        let name = format!("{} deviation", row.name);
        curve(&mut canvas, &up, figures(), (colour, "none"), &name);
        for (x, cell) in cells().filter(|(_, cell)| !cell.warnings.is_empty()) {
            let y = up.x(cell.value.unwrap_or_default().median);
            canvas.text(x + 5.0, y - 7.0, "start", &grid::marks(cell));
        }
        if let Some(level) = undefended.and_then(|at| row.cells[at].value) {
            let y = up.x(level.median);
            let points = format!("{LEFT},{y:.1} {RIGHT},{y:.1}");
            let name = format!("the same in {RAW}, with no fence or flush");
            keyed_line(&mut canvas, points, (colour, REFERENCE_DASHES), &name);
        }
    }
    footnotes(&mut canvas, table, quoted().next().is_some());
    Some(canvas.finish(&title))
}
