//! The map of a view whose outputs are a receiver's guesses, so that both axes are of inputs.

use mi_estimator::{Samples, Viewed};
use tpbench_datasets::read::Labels;

use super::frame::{self, AXIS_BOTTOM, Panel};
use super::inputs::Inputs;
use super::{input_axis, scale};
use crate::text::{markup, shorten};

const TOP: f64 = 4.0;
const MAX_TICKS: usize = 16;
/// What fits to the left of the plot.
const LABEL_COLUMNS: usize = 7;

pub(super) struct Guesses {
    inputs: Inputs,
    /// By the place of the true input, and then by that of the guess.
    counts: Vec<Vec<u32>>,
}

impl Guesses {
    /// `None` for any other view of `samples`.
    pub fn new(view: &Viewed, samples: &Samples, labels: &Labels) -> Option<Self> {
        if !view.are_guesses || view.samples.is_empty() {
            return None;
        }
        let inputs = Inputs::new(samples, labels)?;
        let mut counts = vec![vec![0; inputs.labels.len()]; inputs.labels.len()];
        for (input, guess) in view.samples.iter() {
            let place = |input| inputs.place_of.get(&input).copied();
            counts[place(input)?][place(guess as u32)?] += 1;
        }
        Some(Self { inputs, counts })
    }

    pub fn panel(&self, axis: &str) -> Panel {
        let shades = |counts: &Vec<u32>| {
            let total = f64::from(counts.iter().sum::<u32>().max(1));
            let downwards = counts.iter().rev();
            downwards
                .map(|&count| scale::shade(f64::from(count) / total))
                .collect()
        };
        let (columns, height): (Vec<_>, _) =
            (self.counts.iter().map(shades).collect(), AXIS_BOTTOM - TOP);
        let mut shapes =
            frame::cells(&columns, TOP, height, scale::colour) + &frame::axis_name(axis);
        let labels = self.inputs.labels.iter().enumerate();
        for (place, label) in labels.step_by(columns.len().div_ceil(MAX_TICKS)) {
            let y = AXIS_BOTTOM - height * (place as f64 + 0.5) / columns.len() as f64;
            shapes += &frame::tick(&markup(&shorten(label, LABEL_COLUMNS)), y);
        }
        input_axis::panel(shapes, &self.inputs, scale::legend_shapes())
    }
}
