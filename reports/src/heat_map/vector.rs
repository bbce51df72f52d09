//! A vector as a picture: inputs across, its columns up, and the shift of each as colour.

use mi_estimator::Samples;
use tpbench_datasets::read::Labels;

use super::frame::{self, AXIS_BOTTOM, Panel};
use super::input_axis;
use super::inputs::Inputs;
use super::shifts::shifts;

/// Past this, a row would be too thin to see, so neighbouring columns share one.
const MAX_ROWS: usize = 128;
const MAX_TICKS: usize = 8;
const TOP: f64 = 4.0;
/// From the lowest shift to the highest. Blue and orange differ under any colour-blindness.
const COLOURS: [&str; 10] = [
    "#08306b", "#08519c", "#3182bd", "#6baed6", "#bdd7e7", "#fdd0a2", "#fd9e4f", "#e6550d",
    "#a63603", "#6b2202",
];
const LEVELS: usize = COLOURS.len() / 2;

/// One vector's map of input against column, ready to draw.
pub(crate) struct VectorMap {
    inputs: Inputs,
    /// By the input's place and then by row, the largest shift among the row's columns.
    shifts: Vec<Vec<f64>>,
    width: usize,
    columns_per_row: usize,
}

impl VectorMap {
    pub const HOW_TO_READ: &str = "A map of input against column shows where each input moves a \
        vector: orange where a column's typical output is above its usual one over all inputs, \
        and blue where it is below. A leak that is spread thinly, or that lies only in how \
        columns vary together, leaves it white.";

    /// `None` unless the samples are vectors.
    pub fn new(samples: &Samples, labels: &Labels) -> Option<Self> {
        let width = Some(samples.width()).filter(|&width| width > 1)?;
        let inputs = Inputs::new(samples, labels)?;
        let (by_column, columns_per_row) = (shifts(samples, &inputs), width.div_ceil(MAX_ROWS));
        // A mean would dilute the one slow set among its neighbours.
        let largest = |row: &[Vec<f64>], place: usize| {
            let shifts = row.iter().map(|column| column[place]);
            (shifts.max_by(|a, b| a.abs().total_cmp(&b.abs()))).unwrap_or(0.0)
        };
        let of_place = |place| {
            let rows = by_column.chunks(columns_per_row);
            rows.map(|row| largest(row, place)).collect()
        };
        Some(Self {
            shifts: (0..inputs.labels.len()).map(of_place).collect(),
            inputs,
            width,
            columns_per_row,
        })
    }

    /// SVG for a page, with its own legend. `name` is plain text, for screen readers.
    pub fn inline(&self, name: &str) -> String {
        let panel = self.panel();
        let scale = "Colour scale: a darker cell is a larger shift";
        panel.inline(&format!("Input against column in {name}"))
            + &frame::legend(scale, &panel.legend)
    }

    pub fn panel(&self) -> Panel {
        let most = (self.shifts.iter().flatten()).fold(0.0, |most, shift| shift.abs().max(most));
        let shade = |&shift: &f64| {
            let level = ((shift.abs() / most * LEVELS as f64) as usize).min(LEVELS - 1);
            (shift != 0.0).then(|| match shift > 0.0 {
                true => LEVELS + level,
                false => LEVELS - 1 - level,
            })
        };
        let shades: Vec<Vec<_>> = (self.shifts.iter())
            .map(|rows| rows.iter().rev().map(shade).collect())
            .collect();

        let cells = frame::cells(&shades, TOP, AXIS_BOTTOM - TOP, |at| COLOURS[at].to_owned());
        input_axis::panel(cells + &self.column_axis(), &self.inputs, legend(most))
    }

    fn column_axis(&self) -> String {
        let mut svg = frame::axis_name(&match self.columns_per_row {
            1 => "column".to_owned(),
            pooled => format!("column (the largest shift of each {pooled})"),
        });
        let row_height = (AXIS_BOTTOM - TOP) / self.shifts[0].len() as f64;
        for column in (0..self.width).step_by(self.width.div_ceil(MAX_TICKS)) {
            let rows_below = (column as f64 + 0.5) / self.columns_per_row as f64;
            svg += &frame::tick(&column.to_string(), AXIS_BOTTOM - rows_below * row_height);
        }
        svg
    }
}

/// `most` is the shift that gets the darkest shade.
fn legend(most: f64) -> String {
    const LEFT: usize = 90;
    const SHADE_WIDTH: usize = 26;
    if most == 0.0 {
        return "<text x=\"210\" y=\"24\" text-anchor=\"middle\">no column shifts by more than its noise</text>".to_owned();
    }
    let most = match most {
        0.01..10.0 => format!("{most:.2}"),
        10.0..1e7 => format!("{most:.0}"),
        _ => format!("{most:.1e}"),
    };
    let svg = format!(
        "<text x=\"{LEFT}\" y=\"12\">typical output, less the column's usual one</text>\
         <rect x=\"30\" y=\"19\" width=\"22\" height=\"12\" fill=\"#fff\" stroke=\"#99a\"/>\
         <text x=\"41\" y=\"45\" text-anchor=\"middle\">within noise</text>\
         <text x=\"{LEFT}\" y=\"45\">−{most}</text><text x=\"220\" y=\"45\" text-anchor=\"middle\">0</text>\
         <text x=\"350\" y=\"45\" text-anchor=\"end\">+{most}</text>"
    );
    svg + &frame::swatches(LEFT, SHADE_WIDTH, COLOURS.into_iter().map(String::from))
}
