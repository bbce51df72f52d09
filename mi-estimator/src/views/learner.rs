//! Learns two views of a vector: Fisher's linear decoder, and the pair of columns whose covariance
//! depends most on the input. It also bounds what any weighting of the columns can carry.

use ndarray::{Array1, Array2, Axis, Zip};
use rayon::prelude::*;

use super::features::{BATCH, Features, Sums};
use super::information::Weights;
use super::ranks::{Ranks, Spans};
use super::whitening::Whitening;
use crate::Samples;
use crate::bounds::Level;

/// With more inputs, a table of input against guess is too large to fill.
pub(super) const MOST_INPUTS: usize = 256;
/// The largest weight, as a whole number whose products with features are exact.
const WEIGHT_STEPS: f64 = (1 << 29) as f64;
/// How clearly a guess leads is counted in up to 2 to this power of bins.
const LEAD_DEPTH: u32 = 5;

/// Each input's score is a weighted sum of the features, plus its offset.
pub(super) struct Decoder {
    features: Features,
    weights: Array2<f64>,
    offsets: Array1<f64>,
}

pub(super) struct Learnt {
    pub decoder: Decoder,
    pub pair: (usize, usize),
    /// The information in the inputs' mean vectors, over all samples.
    pub of_means: Level,
}

/// Learns from the samples in these spans.
pub(super) fn learn(samples: &Samples, weights: &Weights, spans: &Spans) -> Learnt {
    let (features, width, inputs) = (
        Features::new(samples),
        samples.width(),
        samples.input_count(),
    );
    let mut places = vec![[Vec::new(), Vec::new()]; inputs];
    let mut is_held_out = vec![true; samples.len()];
    (spans.iter()).for_each(|span| is_held_out[span.clone()].fill(false));
    for (at, (&row, is_held_out)) in samples.rows().iter().zip(is_held_out).enumerate() {
        places[usize::from(row)][usize::from(is_held_out)].push(at as u32);
    }

    let [mut learnt_means, mut all_means] = [(); 2].map(|()| Array2::zeros((inputs, width)));
    let [mut within, mut squares] = [(); 2].map(|()| Array2::<f64>::zeros((width, width)));
    let (mut all, mut learnt_samples) = (Sums::empty(width), 0.0);
    for (input, [learning, held_out]) in places.iter().enumerate() {
        let sums = features.sums(samples, learning);
        let scatter = sums.scatter();
        squares.zip_mut_with(&scatter, |sum, own| {
            *sum += own * own / sums.samples.max(1.0)
        });
        within += &scatter;
        learnt_samples += sums.samples;
        learnt_means.row_mut(input).assign(&sums.mean());
        let sums = sums.plus(&features.sums(samples, held_out));
        all_means.row_mut(input).assign(&sums.mean());
        all = all.plus(&sums);
    }
    let learnt_samples = f64::max(learnt_samples, 1.0);
    let (decoder, of_means) = rayon::join(
        || {
            Decoder::new(
                features,
                learnt_means,
                &within / learnt_samples,
                learnt_samples,
            )
        },
        || information_of_means(all_means, &all, weights),
    );
    Learnt {
        decoder,
        pair: most_telling_pair(&within, &squares, learnt_samples),
        of_means,
    }
}

fn centred(means: Array2<f64>) -> Array2<f64> {
    let centre = means.sum_axis(Axis(0)) / means.nrows() as f64;
    means - centre
}

/// By the variance of each covariance between the inputs, over what sampling alone would give.
fn most_telling_pair(within: &Array2<f64>, squares: &Array2<f64>, samples: f64) -> (usize, usize) {
    let score = |(a, b): (usize, usize)| {
        let both = within[(a, b)] * within[(a, b)];
        (squares[(a, b)] - both / samples) / (within[(a, a)] * within[(b, b)] + both + 1.0)
    };
    let pairs = (1..within.nrows()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let best = pairs.max_by(|&one, &other| score(one).total_cmp(&score(other)));
    best.unwrap_or_default()
}

/// Pillai's trace, which is a χ² with a degree of freedom for each column and further input. For a
/// faint leak it is 2n times what the best weighting carries, however thinly that is spread.
fn information_of_means(means: Array2<f64>, all: &Sums, weights: &Weights) -> Level {
    let (samples, inputs) = (all.samples, means.nrows() as f64);
    let whitening = Whitening::new(&(all.scatter() / samples));
    let rank = whitening.rank() as f64;
    let distance = |mean| whitening.whiten(mean).mapv(|part| part * part).sum();
    let trace = centred(means).rows().into_iter().map(distance).sum::<f64>() * samples / inputs;
    let moment =
        |power| weights.of_input.iter().map(|w| w.powi(power)).sum::<f64>() * (1.0 - 1.0 / inputs);
    let excess = trace - rank * moment(1) * samples / (samples - 1.0);
    let (repeats, variance) = (samples - 1.0 - rank, 2.0 * rank * moment(2));
    Level {
        repeats: repeats.max(0.0),
        estimate: 0.0,
        generous: excess / (2.0 * repeats),
        variance: variance / (4.0 * repeats * repeats),
        singletons: 0.0,
        excess_chi_squared: excess,
        chi_squared_variance: variance,
    }
}

impl Decoder {
    fn new(
        features: Features,
        means: Array2<f64>,
        mut covariance: Array2<f64>,
        samples: f64,
    ) -> Self {
        // Few samples for many columns understate the smallest variances.
        let ridge = covariance.nrows() as f64 / samples;
        (covariance.diag_mut()).mapv_inplace(|variance| variance * (1.0 + ridge) + 1.0);
        let whitening = Whitening::new(&covariance);
        let deviations = centred(means.clone());
        let mut weights = Array2::zeros(means.dim());
        Zip::from(weights.rows_mut())
            .and(deviations.rows())
            .for_each(|mut row, deviation| row.assign(&whitening.divide(deviation)));
        let largest = weights.fold(1e-100, |largest, weight: &f64| weight.abs().max(largest));
        weights.mapv_inplace(|weight| (weight / largest * WEIGHT_STEPS).round());
        let midway = means - deviations / 2.0;
        Self {
            offsets: -(&weights * &midway).sum_axis(Axis(1)),
            features,
            weights,
        }
    }

    /// Each sample's guess, and how far its score leads the mean score.
    pub fn guesses(&self, samples: &Samples) -> (Vec<u16>, Vec<f64>) {
        let places: Vec<u32> = (0..samples.len() as u32).collect();
        let guesses = |places: &[u32]| -> Vec<(u16, f64)> {
            let scores =
                self.features.of(samples, places).t().dot(&self.weights.t()) + &self.offsets;
            let guess = |scores: ndarray::ArrayView1<f64>| {
                let best = scores.iter().zip(0..).max_by(|a, b| a.0.total_cmp(b.0));
                let mean = scores.iter().sum::<f64>() / scores.len() as f64;
                best.map_or((0, 0.0), |(score, input)| (input, score - mean))
            };
            scores.rows().into_iter().map(guess).collect()
        };
        places.par_chunks(BATCH).flat_map_iter(guesses).unzip()
    }

    pub fn ranks(&self, samples: &Samples, spans: &Spans) -> Vec<Ranks> {
        let (guesses, leads) = self.guesses(samples);
        vec![
            Ranks::of_labels(guesses, samples.input_count()),
            Ranks::new(leads.len(), LEAD_DEPTH, spans, |at| leads[at]),
        ]
    }
}
