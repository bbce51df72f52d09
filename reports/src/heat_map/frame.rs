//! What stands around a map. It is sized for a phone, and scales up from there.

use std::collections::BTreeMap;

use crate::text::{markup, shorten, wrap};

const WIDTH: u32 = 360;
const TITLE_HEIGHT: u32 = 24;
const TITLE_LINE_HEIGHT: u32 = 14;
const TITLE_COLUMNS: usize = 52;
const AXIS_NAME_COLUMNS: usize = 40;
const LEGEND_HEIGHT: u32 = 50;
pub(super) const PLOT_LEFT: f64 = 68.0;
pub(super) const PLOT_WIDTH: f64 = 284.0;
pub(super) const AXIS_BOTTOM: f64 = 244.0;

/// One map with its axes, and the shapes of its legend.
pub(crate) struct Panel {
    pub shapes: String,
    pub height: u32,
    pub legend: String,
}

impl Panel {
    /// SVG for a page, without its legend. `title` is plain text, for screen readers.
    pub fn inline(&self, title: &str) -> String {
        open(WIDTH, self.height, title) + &self.shapes + "</svg>"
    }

    /// An SVG file that stands alone, under these lines and with the legend.
    pub fn file(self, titles: &[&str]) -> String {
        file(titles, &[self])
    }
}

/// The opening tag of a picture with this text alternative.
fn open(width: u32, height: u32, title: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
         font-family=\"system-ui,sans-serif\" font-size=\"11\" fill=\"#445\"><title>{}</title>",
        markup(title)
    )
}

pub(super) fn legend(title: &str, shapes: &str) -> String {
    open(WIDTH, LEGEND_HEIGHT, title) + shapes + "</svg>"
}

/// A legend's colours, side by side.
pub(super) fn swatches(left: usize, width: usize, colours: impl Iterator<Item = String>) -> String {
    let swatch = |(colour, x)| {
        format!(
            "<path d=\"M{x} 19h{width}v12h-{width}z\" fill=\"{colour}\" shape-rendering=\"crispEdges\"/>"
        )
    };
    colours.zip((left..).step_by(width)).map(swatch).collect()
}

/// A file that has these lines above the panels, and each one's legend below it.
pub(super) fn file(titles: &[&str], panels: &[Panel]) -> String {
    let width = WIDTH * panels.len() as u32;
    let top = TITLE_HEIGHT + TITLE_LINE_HEIGHT * titles.len().saturating_sub(1) as u32;
    let legend_top = top + panels.iter().map(|panel| panel.height).max().unwrap_or(0);
    let height = legend_top + LEGEND_HEIGHT + 4;
    let mut svg = open(width, height, &titles.join(": "));
    svg += &format!("<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>");
    for (title, index) in titles.iter().zip(0..) {
        svg += &format!(
            "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\" font-weight=\"600\">{}</text>",
            width / 2,
            16 + index * TITLE_LINE_HEIGHT,
            markup(&shorten(title, TITLE_COLUMNS))
        );
    }
    for (Panel { shapes, legend, .. }, left) in panels.iter().zip((0..).step_by(WIDTH as usize)) {
        svg += &format!(
            "<g transform=\"translate({left} {top})\">{shapes}</g>\
             <g transform=\"translate({left} {legend_top})\">{legend}</g>"
        );
    }
    svg + "</svg>\n"
}

/// Cells in a frame, each column from the top down. One path for each shade, in units of cells,
/// keeps the file small.
pub(super) fn cells(
    columns: &[Vec<Option<usize>>],
    top: f64,
    height: f64,
    colour: impl Fn(usize) -> String,
) -> String {
    let mut paths = BTreeMap::<usize, String>::new();
    for (x, shades) in columns.iter().enumerate() {
        let mut y = 0;
        for run in shades.chunk_by(PartialEq::eq) {
            if let Some(shade) = run[0] {
                *paths.entry(shade).or_default() += &format!("M{x} {y}h1v{}h-1z", run.len());
            }
            y += run.len();
        }
    }
    let mut svg = format!(
        "<rect x=\"{PLOT_LEFT}\" y=\"{top}\" width=\"{PLOT_WIDTH}\" height=\"{height}\" fill=\"#fff\" stroke=\"#99a\"/>\
         <g transform=\"translate({PLOT_LEFT} {top}) scale({:.4} {:.4})\" shape-rendering=\"crispEdges\">",
        PLOT_WIDTH / columns.len() as f64,
        height / columns[0].len() as f64
    );
    for (shade, path) in paths {
        svg += &format!("<path fill=\"{}\" d=\"{path}\"/>", colour(shade));
    }
    svg + "</g>"
}

/// A label to the left of the plot.
pub(super) fn label(label: &str, y: f64) -> String {
    format!(
        "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{label}</text>",
        PLOT_LEFT - 6.0,
        y + 4.0
    )
}

pub(super) fn tick(text: &str, y: f64) -> String {
    format!("<path d=\"M{PLOT_LEFT} {y:.1}h-4\" stroke=\"#99a\"/>") + &label(text, y)
}

/// The name of the vertical axis, which is plain text. A long one takes two lines.
pub(super) fn axis_name(name: &str) -> String {
    let wrapped = wrap(name, AXIS_NAME_COLUMNS, "");
    let (first, rest) = wrapped.split_once('\n').unwrap_or_default();
    let line = |text: &str, x: u32| match text {
        "" => String::new(),
        text => format!(
            "<text transform=\"translate({x} 124) rotate(-90)\" text-anchor=\"middle\">{}</text>",
            markup(&shorten(text, AXIS_NAME_COLUMNS))
        ),
    };
    line(first, 11) + &line(rest.replace('\n', " ").trim(), 23)
}
