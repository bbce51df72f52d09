//! The channel matrix as a picture: inputs across, outputs up, P(output | input) as colour.

mod frame;
mod input_axis;
mod inputs;
mod matrix;
mod rows;
mod scale;
mod shifts;
mod svg;
mod trace;
mod vector;

use std::borrow::Cow;

use mi_estimator::{Estimate, Samples, Viewed, viewed};
use tpbench_datasets::read::Labels;

use matrix::Matrix;
pub use scale::legend;
pub(crate) use trace::SetPlot;
pub(crate) use vector::VectorMap;

/// One channel's matrix in its strongest view, ready to draw.
pub struct HeatMap {
    matrix: Matrix,
    /// What its outputs are, unless they are the measured ones.
    axis: Option<String>,
}

/// An SVG file of the strongest view, with the title and the legend. A vector's map of input
/// against column stands beside it. `output` names the measured outputs. `None` without samples.
pub fn standalone(
    samples: &Samples,
    labels: &Labels,
    estimate: &Estimate,
    title: &str,
    output: &str,
) -> Option<String> {
    let map = HeatMap::strongest(samples, estimate, 0, labels)?.panel(output);
    let vector = VectorMap::new(samples, labels).map(|vector| vector.panel());
    let panels: Vec<_> = vector.into_iter().chain([map]).collect();
    Some(frame::file(&[title], &panels))
}

fn in_view<'a>(samples: &'a Samples, estimate: &Estimate) -> (Cow<'a, Samples>, Option<String>) {
    let other = (!estimate.is_plain()).then(|| viewed(samples, &estimate.view));
    match (other.flatten(), samples.width()) {
        (Some(Viewed { samples, axis }), _) => (Cow::Owned(samples), Some(axis)),
        (None, 1) => (Cow::Borrowed(samples), None),
        (None, width) => (
            Cow::Borrowed(samples),
            Some(format!("sum of the {width} columns")),
        ),
    }
}

/// A view that is computed from several outputs need not keep to the timer's step.
fn step_in_view(estimate: &Estimate, step_ticks: u64) -> u64 {
    match estimate.is_plain() || estimate.lag.is_some() {
        true => step_ticks,
        false => 0,
    }
}

impl HeatMap {
    /// The map of the plain view.
    pub fn new(samples: &Samples, step_ticks: u64, labels: &Labels) -> Option<Self> {
        Self::strongest(samples, &Estimate::default(), step_ticks, labels)
    }

    /// `None` without samples. `step_ticks` is the timer's step, or 0 where that is unknown.
    pub fn strongest(
        samples: &Samples,
        estimate: &Estimate,
        step_ticks: u64,
        labels: &Labels,
    ) -> Option<Self> {
        let (samples, axis) = in_view(samples, estimate);
        let matrix = Matrix::new(&samples, step_in_view(estimate, step_ticks), labels)?;
        Some(Self { matrix, axis })
    }

    /// Maps of this estimate's view with one output axis, and `None` for a set without samples.
    pub(crate) fn together(
        sets: &[Samples],
        estimate: &Estimate,
        step_ticks: u64,
    ) -> Vec<Option<Self>> {
        let (sets, axes): (Vec<_>, Vec<_>) = sets.iter().map(|set| in_view(set, estimate)).unzip();
        let sets: Vec<&Samples> = sets.iter().map(Cow::as_ref).collect();
        let matrices = Matrix::together(&sets, step_in_view(estimate, step_ticks));
        let map = |(matrix, axis): (Option<_>, _)| matrix.map(|matrix| Self { matrix, axis });
        matrices.into_iter().zip(axes).map(map).collect()
    }

    /// SVG for a page that has its own headings and [`legend`]. `title` is for screen readers,
    /// and `output` names the measured outputs. Both are plain text.
    pub fn inline(&self, title: &str, output: &str) -> String {
        frame::inline(title, &self.panel(output))
    }

    /// An SVG file that stands alone, with its title and the legend.
    pub fn file(&self, title: &str, output: &str) -> String {
        self.file_under(&[title], output)
    }

    pub(crate) fn file_under(&self, titles: &[&str], output: &str) -> String {
        frame::file(titles, &[self.panel(output)])
    }

    fn panel(&self, output: &str) -> frame::Panel {
        svg::plot(&self.matrix, self.axis.as_deref().unwrap_or(output))
    }

    /// The range of outputs that one row takes in.
    pub(crate) fn row_height(&self) -> f64 {
        self.matrix.rows.height
    }
}
