//! The channel matrix as a picture: inputs across, outputs up, P(output | input) as colour.

mod input_axis;
mod matrix;
mod rows;
mod scale;
mod svg;
mod trace;

use mi_estimator::Samples;
use tpbench_datasets::read::Labels;

pub use scale::legend;
pub(crate) use trace::SetPlot;

/// One channel's matrix, ready to draw.
pub struct HeatMap(matrix::Matrix);

impl HeatMap {
    /// `None` without samples. `step_ticks` is the timer's step, or 0 where that is unknown.
    pub fn new(samples: &Samples, step_ticks: u64, labels: &Labels) -> Option<Self> {
        matrix::Matrix::new(samples, step_ticks, labels).map(Self)
    }

    /// Maps with one output axis, and `None` for a set without samples.
    pub fn together(sets: &[Samples], step_ticks: u64) -> Vec<Option<Self>> {
        let matrices = matrix::Matrix::together(sets, step_ticks).into_iter();
        matrices.map(|matrix| matrix.map(Self)).collect()
    }

    /// SVG for a page that has its own headings and [`legend`]. `title` is for screen readers,
    /// and `output` names the vertical axis. Both are plain text.
    pub fn inline(&self, title: &str, output: &str) -> String {
        svg::inline(&self.0, title, output)
    }

    /// An SVG file that stands alone, with its title and the legend.
    pub fn file(&self, title: &str, output: &str) -> String {
        self.file_under(&[title], output)
    }

    pub(crate) fn file_under(&self, titles: &[&str], output: &str) -> String {
        svg::file(&self.0, titles, output)
    }

    /// The range of outputs that one row takes in.
    pub(crate) fn row_height(&self) -> f64 {
        self.0.rows.height
    }
}
