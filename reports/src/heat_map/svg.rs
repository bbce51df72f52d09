//! Draws a matrix.

use super::frame::{self, AXIS_BOTTOM, Panel};
use super::matrix::Matrix;
use super::rows::Rows;
use super::{input_axis, scale};
use crate::figures::round_step;

const PLOT_TOP: f64 = 20.0;
const PLOT_HEIGHT: f64 = AXIS_BOTTOM - OVERFLOW_HEIGHT - OVERFLOW_GAP - PLOT_TOP;
const OVERFLOW_HEIGHT: f64 = 10.0;
const OVERFLOW_GAP: f64 = 6.0;
/// What fits to the left of the plot.
const OUTPUT_LABEL_CHARS: usize = 7;
const MAX_OUTPUT_LABELS: f64 = 7.0;

/// The cells and both axes.
pub(super) fn plot(matrix: &Matrix, output: &str) -> Panel {
    let above = matrix.rows.count + 1;
    let above_top = PLOT_TOP - OVERFLOW_GAP - OVERFLOW_HEIGHT;
    let below_top = AXIS_BOTTOM - OVERFLOW_HEIGHT;
    let parts = [
        strip(matrix, above..above + 1, above_top, OVERFLOW_HEIGHT),
        frame::label("above", above_top + OVERFLOW_HEIGHT / 2.0 - 1.0),
        strip(matrix, 1..above, PLOT_TOP, PLOT_HEIGHT),
        strip(matrix, 0..1, below_top, OVERFLOW_HEIGHT),
        frame::label("below", below_top + OVERFLOW_HEIGHT / 2.0 + 1.0),
        output_axis(&matrix.rows, output),
    ];
    input_axis::panel(parts.concat(), &matrix.inputs, scale::legend_shapes())
}

fn strip(matrix: &Matrix, rows: std::ops::Range<usize>, top: f64, height: f64) -> String {
    let shades = |column: &Vec<f64>| {
        let downwards = column[rows.clone()].iter().rev();
        downwards.map(|&p| scale::shade(p)).collect()
    };
    let columns: Vec<_> = matrix.columns.iter().map(shades).collect();
    frame::cells(&columns, top, height, scale::colour)
}

fn output_axis(rows: &Rows, name: &str) -> String {
    let mut ticks = output_ticks(rows);
    let mut name = name.to_owned();
    // Long values are shown as distances from the first, in units of their spacing's decade.
    if let [(origin, first), (second, _), ..] = &ticks.clone()[..]
        && (second - origin).is_normal()
        && ticks.iter().any(|tick| tick.1.len() > OUTPUT_LABEL_CHARS)
    {
        let decade = ((second - origin) * 1.001).log10().floor();
        let first = if first.len() > 20 {
            &format!("{origin:e}")
        } else {
            first
        };
        name += &format!(" − {first}");
        for (output, label) in &mut ticks {
            let units = ((*output - origin) / 10f64.powf(decade)).round();
            *label = match decade {
                0.0..=4.0 => format!("+{:.0}", *output - origin),
                _ if units == 0.0 => "+0".to_owned(),
                _ => format!("+{units}e{decade}"),
            };
        }
    }
    let mut svg = frame::axis_name(&name);
    for (output, label) in ticks {
        let share = (output - rows.bottom) / rows.height / rows.count as f64;
        let y = PLOT_TOP + PLOT_HEIGHT * (1.0 - share);
        svg += &frame::tick(&label, y);
    }
    svg
}

/// Each row's own value where there are few, and otherwise round numbers.
fn output_ticks(rows: &Rows) -> Vec<(f64, String)> {
    if rows.step > 0.0 && rows.count as f64 <= MAX_OUTPUT_LABELS {
        let middles = (0..rows.count).map(|row| rows.bottom + rows.height * (row as f64 + 0.5));
        return middles
            .map(|middle| (middle, format!("{middle:.0}")))
            .collect();
    }
    let spacing = round_step((rows.top() - rows.bottom) / MAX_OUTPUT_LABELS);
    if !spacing.is_normal() {
        return Vec::new();
    }
    let decimals = (-spacing.log10().floor()) as usize;
    let first = (rows.bottom / spacing).ceil();
    (0..=MAX_OUTPUT_LABELS as u32)
        .map(|tick| (first + f64::from(tick)) * spacing)
        .filter(|&output| output <= rows.top())
        .map(|output| (output, format!("{output:.decimals$}")))
        .collect()
}
