//! The channel matrix as a picture: inputs across, outputs up, P(output | input) as colour.

mod frame;
mod guesses;
mod input_axis;
mod inputs;
mod matrix;
mod rows;
mod scale;
mod shifts;
mod svg;
mod trace;
mod vector;

use mi_estimator::{Estimate, Samples, Viewed, viewed};
use tpbench_datasets::read::Labels;

pub(crate) use frame::Panel;
use guesses::Guesses;
use matrix::Matrix;
pub use scale::legend;
pub(crate) use trace::SetPlot;
pub(crate) use vector::VectorMap;

pub(crate) const HOW_TO_READ: &str = "Each column is one symbol that the sender chose, and shows how often \
    the probe then measured each time, or each value of the view that the axis names: darker is \
    likelier, and outliers are gathered in the strips above and below. \
    Where all columns look alike the probe learnt little or nothing, \
    and a clear difference between them is information crossing from one domain to the other.";

/// One channel's matrix in its strongest view, ready to draw.
pub struct HeatMap {
    cells: Cells,
    /// What its outputs are, unless they are the measured ones.
    axis: Option<String>,
}

enum Cells {
    Outputs(Matrix),
    Guesses(Guesses),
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

/// `None` where the samples show the view as they are.
fn in_view(samples: &Samples, estimate: &Estimate) -> Option<Viewed> {
    (!estimate.is_plain()).then(|| viewed(samples, &estimate.view))?
}

/// A view that is computed from several outputs need not keep to the timer's step.
fn step_in_view(estimate: &Estimate, step_ticks: u64) -> u64 {
    match estimate.is_plain() || estimate.lag.is_some() {
        true => step_ticks,
        false => 0,
    }
}

impl HeatMap {
    /// `None` without samples. `step_ticks` is the timer's step, or 0 where that is unknown.
    pub fn strongest(
        samples: &Samples,
        estimate: &Estimate,
        step_ticks: u64,
        labels: &Labels,
    ) -> Option<Self> {
        let view = in_view(samples, estimate);
        let shown = view.as_ref().map_or(samples, |view| &view.samples);
        let matrix = Matrix::new(shown, step_in_view(estimate, step_ticks), labels)?;
        Some(Self::of(matrix, view.as_ref(), samples, labels))
    }

    /// Maps of this estimate's view with one output axis, and `None` for a set without samples.
    pub(crate) fn together(
        sets: &[Samples],
        estimate: &Estimate,
        step_ticks: u64,
    ) -> Vec<Option<Self>> {
        let views: Vec<_> = sets.iter().map(|set| in_view(set, estimate)).collect();
        let both = || sets.iter().zip(views.iter().map(Option::as_ref));
        let shown = both().map(|(set, view)| view.map_or(set, |view| &view.samples));
        let matrices = Matrix::together(&Vec::from_iter(shown), step_in_view(estimate, step_ticks));
        (matrices.into_iter().zip(both()))
            .map(|(matrix, (set, view))| Some(Self::of(matrix?, view, set, &Labels::new())))
            .collect()
    }

    fn of(matrix: Matrix, view: Option<&Viewed>, samples: &Samples, labels: &Labels) -> Self {
        let sum = (samples.width() > 1).then(|| format!("sum of the {} columns", samples.width()));
        let guesses = view.and_then(|view| Guesses::new(view, samples, labels));
        Self {
            cells: guesses.map_or(Cells::Outputs(matrix), Cells::Guesses),
            axis: view.map(|view| view.axis.clone()).or(sum),
        }
    }

    /// SVG for a page that has its own headings and [`legend`]. `title` is for screen readers,
    /// and `output` names the measured outputs. Both are plain text.
    pub fn inline(&self, title: &str, output: &str) -> String {
        self.panel(output).inline(title)
    }

    pub(crate) fn panel(&self, output: &str) -> Panel {
        let axis = self.axis.as_deref().unwrap_or(output);
        match &self.cells {
            Cells::Outputs(matrix) => svg::plot(matrix, axis),
            Cells::Guesses(guesses) => guesses.panel(axis),
        }
    }

    /// The range of outputs that one row takes in.
    pub(crate) fn row_height(&self) -> f64 {
        match &self.cells {
            Cells::Outputs(matrix) => matrix.rows.height,
            Cells::Guesses(_) => 1.0,
        }
    }
}
