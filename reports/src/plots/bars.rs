//! Bar charts like the paper's Figure 7, on their side so that names and figures fit a phone.

use tpbench_datasets::distinct;

use super::canvas::{Axis, Canvas, INK, LINE, MARGIN, WIDTH};
use crate::overheads::{Cell, CostTable, Interval, Kind, grid, numbers};
use crate::text::{markup, shorten};

const LEFT: f64 = 88.0;
const RIGHT: f64 = 296.0;
const BAR: f64 = 11.0;
const GROUP_GAP: f64 = 10.0;
const NAME_COLUMNS: usize = 13;
/// Shared among the keys of one line.
const KEY_COLUMNS: usize = 51;
/// Stops of viridis, whose falling lightness survives greyscale and colour-blindness.
const RAMP: [[f64; 3]; 5] = [
    [253.0, 231.0, 37.0],
    [94.0, 201.0, 98.0],
    [33.0, 145.0, 140.0],
    [59.0, 82.0, 139.0],
    [68.0, 1.0, 84.0],
];

/// What the length of a bar stands for.
struct Measure {
    of: fn(&Cell) -> Option<Interval>,
    /// From a figure to the axis's unit.
    scale: f64,
    written: fn(Interval) -> String,
    /// The paper's figure, where it is in the same unit.
    quoted: fn(&Cell) -> Option<f64>,
    keys_in_a_line: usize,
}

const SLOWDOWN: Measure = Measure {
    of: |cell| cell.slowdown,
    scale: 100.0,
    written: numbers::slowdown,
    quoted: |_| None,
    keys_in_a_line: 3,
};

const VALUE: Measure = Measure {
    of: |cell| cell.value,
    scale: 1.0,
    written: numbers::value,
    quoted: Cell::quoted_value,
    keys_in_a_line: 2,
};

/// A group of bars for each program and a bar for each scenario. `None` for a table that is not
/// of programs, or that has no slowdown.
pub fn slowdown_bars(table: &CostTable) -> Option<String> {
    let title = format!("Slowdown of {}", table.heading());
    let is_of_programs = table.kind != Kind::Plain;
    is_of_programs.then(|| bars(table, &SLOWDOWN, "slowdown (%)", &title))?
}

/// A group of bars for each row and a bar for each column. `None` for a table with no figure.
pub(super) fn spread_bars(table: &CostTable) -> Option<String> {
    let unit = &table.cells().find(|cell| cell.value.is_some())?.unit;
    let name = format!("deviation ({})", numbers::unit(unit));
    bars(table, &VALUE, &name, &table.heading())
}

fn bars(table: &CostTable, measure: &Measure, axis_name: &str, title: &str) -> Option<String> {
    let has_figure = |&at: &usize| table.column(at).any(|cell| (measure.of)(cell).is_some());
    let series: Vec<_> = (0..table.columns.len()).filter(has_figure).collect();
    if series.is_empty() {
        return None;
    }
    let mut canvas = Canvas::headed(&table.heading());
    for (index, &column) in series.iter().enumerate() {
        let place = index % measure.keys_in_a_line;
        if place == 0 {
            canvas.y += LINE;
        }
        let x = MARGIN + place as f64 * (WIDTH - MARGIN) / measure.keys_in_a_line as f64;
        let y = canvas.y - LINE / 2.0 + 3.0;
        canvas.shapes += &rectangle(x, x + BAR, y, &colour(index, series.len()));
        canvas.text(
            x + BAR + 3.0,
            y,
            "start",
            &shorten(&table.columns[column], KEY_COLUMNS / measure.keys_in_a_line),
        );
    }

    let figures = || table.cells().filter_map(measure.of);
    let ends = figures().flat_map(|figure| figure.points().map(|x| x * measure.scale));
    let quoted = || table.cells().filter_map(measure.quoted);
    let axis = Axis::new(ends.chain(quoted()), LEFT, RIGHT);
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
            bar(
                &mut canvas,
                measure,
                &axis,
                y,
                &row.cells[column],
                &name,
                &colour,
            );
        }
    }

    axis.draw_name(&mut canvas, bottom + 1.5 * LINE + 4.0, axis_name);
    canvas.y = bottom + 2.0 * LINE + 8.0;
    if figures().any(|figure| !figure.is_exact()) {
        canvas.paragraph(MARGIN, "Whiskers are 95% intervals.");
    }
    if table.kind == Kind::Plain {
        for note in table
            .notes
            .iter()
            .filter(|note| !note.starts_with("Paper:"))
        {
            canvas.paragraph(MARGIN, note);
        }
    }
    footnotes(&mut canvas, table, quoted().next().is_some());
    Some(canvas.finish(title))
}

/// What the diamonds and the marks of warnings mean.
pub(super) fn footnotes(canvas: &mut Canvas, table: &CostTable, has_diamonds: bool) {
    if let Some(timing) = table.paper_timing.filter(|_| has_diamonds) {
        canvas.paragraph(
            MARGIN,
            &format!("Diamonds are the paper's figures ({timing} timing)."),
        );
    }
    let warnings = table.cells().flat_map(|cell| &cell.warnings);
    let key = distinct(warnings.map(grid::mark_key));
    if !key.is_empty() {
        canvas.paragraph(MARGIN, &format!("Warnings: {}", key.join(", ")));
    }
}

fn bar(
    canvas: &mut Canvas,
    measure: &Measure,
    axis: &Axis,
    y: f64,
    cell: &Cell,
    name: &str,
    colour: &str,
) {
    let mut label = grid::word(cell.state).to_owned();
    if let Some(figure) = (measure.of)(cell) {
        let x = |value: f64| axis.x(value * measure.scale);
        let median = figure.median;
        canvas.shapes += &format!(
            "<g><title>{}: {}</title>{}</g>",
            markup(name),
            (measure.written)(figure),
            rectangle(x(median.min(0.0)), x(median.max(0.0)), y, colour)
        );
        if !figure.is_exact() {
            let (from, to, cap) = (x(figure.lower), x(figure.upper), y - 2.5);
            let path = format!("M{from:.1} {cap:.1}v5m0 -2.5H{to:.1}m0 -2.5v5");
            // The halo keeps it visible over a dark bar.
            for (colour, width) in [("#fff", 2), (INK, 1)] {
                canvas.shapes += &format!(
                    "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>"
                );
            }
        }
        label = (measure.written)(Interval::new([median; 3])) + &grid::marks(cell);
    }
    if let Some(theirs) = (measure.quoted)(cell) {
        canvas.diamond(axis.x(theirs), y, INK);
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
