//! A vector's columns as small whole numbers, and their sums and products.
//!
//! Products of such numbers are exact, so the order of a sum and the CPU's instructions change nothing.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::Samples;
use crate::random::sorted_picks;

/// An output counts up to this many deviations from its column's median, which tames interrupts.
const MOST_DEVIATIONS: f64 = 4.0;
const STEPS_PER_DEVIATION: f64 = 2048.0;
/// From the 5th to the 95th percentile of a normal distribution.
const DEVIATIONS_IN_SPREAD: f64 = 3.29;
pub(super) const BATCH: usize = 512;

pub(super) struct Features {
    /// Each column's median, and the steps in one unit of its output.
    scales: Vec<(f64, f64)>,
}

pub(super) struct Sums {
    pub samples: f64,
    pub of_columns: Array1<f64>,
    pub of_products: Array2<f64>,
}

impl Features {
    pub fn new(samples: &Samples) -> Self {
        let scales = samples.columns().par_iter().map(|column| {
            let picks = sorted_picks(samples.len(), 1024, |at| column.get(at));
            let (tail, last) = (picks.len() / 20, picks.len() - 1);
            let spreads = [picks[last - tail] - picks[tail], picks[last] - picks[0]];
            let spread = spreads.into_iter().find(|spread| spread.is_normal());
            let steps = STEPS_PER_DEVIATION * DEVIATIONS_IN_SPREAD / spread.unwrap_or(1.0);
            (picks[picks.len() / 2], steps.min(f64::MAX))
        });
        let scales = scales.collect();
        Self { scales }
    }

    /// A row for each column, and a column for each of these samples.
    pub fn of(&self, samples: &Samples, places: &[u32]) -> Array2<f64> {
        const MOST: f64 = MOST_DEVIATIONS * STEPS_PER_DEVIATION;
        let mut features = Array2::zeros((self.scales.len(), places.len()));
        let columns = samples.columns().iter().zip(&self.scales);
        for (mut row, (column, (median, steps))) in features.rows_mut().into_iter().zip(columns) {
            for (feature, &at) in row.iter_mut().zip(places) {
                let steps = (column.get(at as usize) - median) * steps;
                *feature = f64::from(steps.clamp(-MOST, MOST) as i32);
            }
        }
        features
    }

    pub fn sums(&self, samples: &Samples, places: &[u32]) -> Sums {
        let empty = || Sums::empty(self.scales.len());
        let add = |mut sums: Sums, places: &[u32]| {
            let features = self.of(samples, places);
            sums.samples += places.len() as f64;
            sums.of_columns += &features.sum_axis(Axis(1));
            general_mat_mul(1.0, &features, &features.t(), 1.0, &mut sums.of_products);
            sums
        };
        let batches = places.par_chunks(BATCH).fold(empty, add);
        batches.reduce_with(|a, b| a.plus(&b)).unwrap_or_else(empty)
    }
}

impl Sums {
    pub fn empty(width: usize) -> Self {
        Self {
            samples: 0.0,
            of_columns: Array1::zeros(width),
            of_products: Array2::zeros((width, width)),
        }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.samples += other.samples;
        self.of_columns += &other.of_columns;
        self.of_products += &other.of_products;
        self
    }

    pub fn mean(&self) -> Array1<f64> {
        &self.of_columns / self.samples.max(1.0)
    }

    /// The sums of the products of deviations from the mean.
    pub fn scatter(&self) -> Array2<f64> {
        let mean = self.mean();
        let outer = &mean.view().insert_axis(Axis(1)) * &self.of_columns;
        &self.of_products - &outer
    }
}
