//! Draws a matrix. It is sized for a phone, and scales up from there.

use super::input_axis;
use super::matrix::Matrix;
use super::rows::Rows;
use super::scale::{self, SHADES};
use crate::text::{markup, shorten};

const WIDTH: u32 = 360;
const TITLE_HEIGHT: u32 = 24;
const TITLE_LINE_HEIGHT: u32 = 14;
const TITLE_COLUMNS: usize = 52;
const AXIS_NAME_COLUMNS: usize = 34;
pub(super) const PLOT_LEFT: f64 = 68.0;
pub(super) const PLOT_WIDTH: f64 = 284.0;
const PLOT_TOP: f64 = 20.0;
const PLOT_HEIGHT: f64 = 208.0;
const OVERFLOW_HEIGHT: f64 = 10.0;
const OVERFLOW_GAP: f64 = 6.0;
pub(super) const AXIS_BOTTOM: f64 = PLOT_TOP + PLOT_HEIGHT + OVERFLOW_GAP + OVERFLOW_HEIGHT;
/// What fits to the left of the plot.
const OUTPUT_LABEL_CHARS: usize = 7;
const MAX_OUTPUT_LABELS: f64 = 7.0;

/// The opening tag of a picture with this text alternative.
pub(super) fn open(height: u32, title: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" \
         font-family=\"system-ui,sans-serif\" font-size=\"11\" fill=\"#445\"><title>{}</title>",
        markup(title)
    )
}

pub(super) fn inline(matrix: &Matrix, title: &str, output: &str) -> String {
    let (shapes, height) = plot(matrix, output);
    open(height, title) + &shapes + "</svg>"
}

pub(super) fn file(matrix: &Matrix, titles: &[&str], output: &str) -> String {
    let (shapes, height) = plot(matrix, output);
    framed(titles, &shapes, height, &scale::legend_shapes())
}

/// A file that has these lines above the shapes, and a legend below.
pub(super) fn framed(titles: &[&str], shapes: &str, height: u32, legend: &str) -> String {
    let line = |(title, index): (&&str, u32)| {
        format!(
            "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\" font-weight=\"600\">{}</text>",
            WIDTH / 2,
            16 + index * TITLE_LINE_HEIGHT,
            markup(&shorten(title, TITLE_COLUMNS))
        )
    };
    let top = TITLE_HEIGHT + TITLE_LINE_HEIGHT * titles.len().saturating_sub(1) as u32;
    let legend_top = top + height;
    let height = legend_top + scale::LEGEND_HEIGHT + 4;
    format!(
        "{}<rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>{}\
         <g transform=\"translate(0 {top})\">{shapes}</g>\
         <g transform=\"translate(0 {legend_top})\">{legend}</g></svg>\n",
        open(height, &titles.join(": ")),
        titles.iter().zip(0..).map(line).collect::<String>()
    )
}

/// The cells and both axes, and their height.
fn plot(matrix: &Matrix, output: &str) -> (String, u32) {
    let (input_axis, axis_height) = input_axis::draw(matrix);
    let above = matrix.rows.count + 1;
    let above_top = PLOT_TOP - OVERFLOW_GAP - OVERFLOW_HEIGHT;
    let below_top = AXIS_BOTTOM - OVERFLOW_HEIGHT;
    let parts = [
        panel(matrix, above..above + 1, above_top, OVERFLOW_HEIGHT),
        output_label("above", above_top + OVERFLOW_HEIGHT / 2.0 - 1.0),
        panel(matrix, 1..above, PLOT_TOP, PLOT_HEIGHT),
        panel(matrix, 0..1, below_top, OVERFLOW_HEIGHT),
        output_label("below", below_top + OVERFLOW_HEIGHT / 2.0 + 1.0),
        output_axis(&matrix.rows, output),
        input_axis,
    ];
    (parts.concat(), (AXIS_BOTTOM + axis_height) as u32)
}

/// Some rows in a frame. One path for each shade, in units of cells, keeps the file small.
fn panel(matrix: &Matrix, rows: std::ops::Range<usize>, top: f64, height: f64) -> String {
    let mut paths = vec![String::new(); SHADES];
    for (x, column) in matrix.columns.iter().enumerate() {
        let downwards = column.probabilities[rows.clone()].iter().rev();
        let shades: Vec<_> = downwards.map(|&p| scale::shade(p)).collect();
        let mut y = 0;
        for run in shades.chunk_by(PartialEq::eq) {
            if let Some(shade) = run[0] {
                paths[shade] += &format!("M{x} {y}h1v{}h-1z", run.len());
            }
            y += run.len();
        }
    }
    let mut svg = format!(
        "<rect x=\"{PLOT_LEFT}\" y=\"{top}\" width=\"{PLOT_WIDTH}\" height=\"{height}\" fill=\"#fff\" stroke=\"#99a\"/>\
         <g transform=\"translate({PLOT_LEFT} {top}) scale({:.4} {:.4})\" shape-rendering=\"crispEdges\">",
        PLOT_WIDTH / matrix.columns.len() as f64,
        height / rows.len() as f64
    );
    for (shade, path) in paths
        .iter()
        .enumerate()
        .filter(|(_, path)| !path.is_empty())
    {
        svg += &format!("<path fill=\"{}\" d=\"{path}\"/>", scale::colour(shade));
    }
    svg + "</g>"
}

fn output_label(label: &str, y: f64) -> String {
    format!(
        "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{label}</text>",
        PLOT_LEFT - 6.0,
        y + 4.0
    )
}

fn output_axis(rows: &Rows, name: &str) -> String {
    let mut ticks = output_ticks(rows);
    let mut name = shorten(name, AXIS_NAME_COLUMNS);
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
        name = format!("{} − {first}", shorten(&name, AXIS_NAME_COLUMNS / 2));
        for (output, label) in &mut ticks {
            let units = ((*output - origin) / 10f64.powf(decade)).round();
            *label = match decade {
                0.0..=4.0 => format!("+{:.0}", *output - origin),
                _ if units == 0.0 => "+0".to_owned(),
                _ => format!("+{units}e{decade}"),
            };
        }
    }
    let mut svg = format!(
        "<text transform=\"translate(11 {}) rotate(-90)\" text-anchor=\"middle\">{}</text>",
        PLOT_TOP + PLOT_HEIGHT / 2.0,
        markup(&name)
    );
    for (output, label) in ticks {
        let share = (output - rows.bottom) / rows.height / rows.count as f64;
        let y = PLOT_TOP + PLOT_HEIGHT * (1.0 - share);
        svg += &format!("<path d=\"M{PLOT_LEFT} {y:.1}h-4\" stroke=\"#99a\"/>");
        svg += &output_label(&label, y);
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
    let least = (rows.top() - rows.bottom) / MAX_OUTPUT_LABELS;
    let decade = 10f64.powf(least.log10().floor());
    let round = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade);
    let Some(spacing) = round
        .into_iter()
        .find(|&spacing| spacing >= least && spacing.is_normal())
    else {
        return Vec::new();
    };
    let decimals = (-spacing.log10().floor()) as usize;
    let first = (rows.bottom / spacing).ceil();
    (0..=MAX_OUTPUT_LABELS as u32)
        .map(|tick| (first + f64::from(tick)) * spacing)
        .filter(|&output| output <= rows.top())
        .map(|output| (output, format!("{output:.decimals$}")))
        .collect()
}
