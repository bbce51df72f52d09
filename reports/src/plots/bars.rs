//! The chart of the paper's Figure 7, on its side so that names and figures fit a phone.

use super::canvas::{Axis, Canvas, INK, LINE, MARGIN, WIDTH};
use crate::overheads::{Cell, Interval, Kind, Table, grid, numbers};
use crate::text::{markup, shorten};

const LEFT: f64 = 88.0;
const RIGHT: f64 = 296.0;
const BAR: f64 = 11.0;
const GROUP_GAP: f64 = 10.0;
const NAME_COLUMNS: usize = 13;
const KEY_COLUMNS: usize = 17;
const KEYS_IN_A_LINE: usize = 3;
/// Stops of viridis, whose falling lightness survives greyscale and colour-blindness.
const RAMP: [[f64; 3]; 5] = [
    [253.0, 231.0, 37.0],
    [94.0, 201.0, 98.0],
    [33.0, 145.0, 140.0],
    [59.0, 82.0, 139.0],
    [68.0, 1.0, 84.0],
];

/// A group of bars for each program and a bar for each scenario. `None` for a table that is not
/// of programs, or that has no slowdown.
pub fn slowdown_bars(table: &Table) -> Option<String> {
    let slowed = |&column: &usize| {
        table
            .rows
            .iter()
            .any(|row| row.cells[column].slowdown.is_some())
    };
    let series: Vec<_> = (0..table.columns.len()).filter(slowed).collect();
    if table.kind == Kind::Plain || series.is_empty() {
        return None;
    }
    let mut canvas = Canvas::default();
    canvas.bold(|canvas| canvas.paragraph(MARGIN, &table.heading()));
    for (index, &column) in series.iter().enumerate() {
        let place = index % KEYS_IN_A_LINE;
        if place == 0 {
            canvas.y += LINE;
        }
        let x = MARGIN + place as f64 * (WIDTH - MARGIN) / KEYS_IN_A_LINE as f64;
        let y = canvas.y - LINE / 2.0 + 3.0;
        canvas.shapes += &rectangle(x, x + BAR, y, &colour(index, series.len()));
        canvas.text(
            x + BAR + 3.0,
            y,
            "start",
            &shorten(&table.columns[column], KEY_COLUMNS),
        );
    }

    let ends = table.cells().filter_map(|cell| cell.slowdown);
    let ends = ends.flat_map(|s| [s.lower, s.median, s.upper].map(|x| x * 100.0));
    let axis = Axis::new(ends, LEFT, RIGHT);
    let (top, group) = (canvas.y + GROUP_GAP, series.len() as f64 * BAR + GROUP_GAP);
    let bottom = top + group * table.rows.len() as f64;
    axis.draw(&mut canvas, top, bottom);
    for (place, row) in table.rows.iter().enumerate() {
        let top = top + place as f64 * group;
        let name = shorten(&row.name, NAME_COLUMNS);
        canvas.text(LEFT - MARGIN, top + group / 2.0, "end", &name);
        for (index, &column) in series.iter().enumerate() {
            let y = top + GROUP_GAP / 2.0 + (index as f64 + 0.5) * BAR;
            let name = format!("{}, {}", row.name, table.columns[column]);
            let colour = colour(index, series.len());
            bar(&mut canvas, &axis, y, &row.cells[column], &name, &colour);
        }
    }
    canvas.y = bottom + 2.0 * LINE + 4.0;
    canvas.text(
        (LEFT + RIGHT) / 2.0,
        canvas.y - LINE / 2.0,
        "middle",
        "slowdown (%)",
    );
    canvas.y += 4.0;
    if table
        .cells()
        .any(|cell| cell.slowdown.is_some_and(|s| !s.is_exact()))
    {
        canvas.paragraph(MARGIN, "Whiskers are 95% intervals.");
    }
    let warnings = table.cells().flat_map(|cell| &cell.warnings);
    let key = crate::cells::distinct(warnings.map(|w| format!("{} {}", grid::mark(w), w.code)));
    if !key.is_empty() {
        canvas.paragraph(MARGIN, &format!("Warnings: {}", key.join(", ")));
    }
    Some(canvas.finish(&format!("Slowdown of {}", table.heading())))
}

fn bar(canvas: &mut Canvas, axis: &Axis, y: f64, cell: &Cell, name: &str, colour: &str) {
    let mut label = grid::word(cell.state).to_owned();
    if let Some(slowdown) = cell.slowdown {
        let x = |fraction: f64| axis.x(fraction * 100.0);
        let median = slowdown.median;
        canvas.shapes += &format!(
            "<g><title>{}: {}</title>{}</g>",
            markup(name),
            numbers::slowdown(slowdown),
            rectangle(x(median.min(0.0)), x(median.max(0.0)), y, colour)
        );
        if !slowdown.is_exact() {
            let (from, to, cap) = (x(slowdown.lower), x(slowdown.upper), y - 2.5);
            let path = format!("M{from:.1} {cap:.1}v5m0 -2.5H{to:.1}m0 -2.5v5");
            // The halo keeps it visible over a dark bar.
            for (colour, width) in [("#fff", 2), (INK, 1)] {
                canvas.shapes += &format!(
                    "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>"
                );
            }
        }
        let (lower, upper) = (median, median);
        label = numbers::slowdown(Interval {
            median,
            lower,
            upper,
        }) + &grid::marks(cell);
    }
    canvas.shapes += "<g font-size=\"10\">";
    canvas.text(WIDTH - MARGIN, y, "end", &label);
    canvas.shapes += "</g>";
}

fn rectangle(left: f64, right: f64, y: f64, colour: &str) -> String {
    format!(
        "<rect x=\"{left:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{}\" fill=\"{colour}\" \
         stroke=\"{INK}\" stroke-width=\".5\"/>",
        y - BAR / 2.0 + 1.0,
        (right - left).max(0.5),
        BAR - 2.0
    )
}

fn colour(index: usize, count: usize) -> String {
    let place = (index * (RAMP.len() - 1)) as f64 / (count - 1).max(1) as f64;
    let (from, to) = (RAMP[place.floor() as usize], RAMP[place.ceil() as usize]);
    let [red, green, blue] = [0, 1, 2].map(|c| (from[c] + (to[c] - from[c]) * place.fract()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
