//! What a view's bins say about the input beyond what the earlier inputs say, in nats.
//!
//! There are too many views to shuffle each, so means and variances under independence come from
//! formulas. Samples are weighted so that all inputs count alike.

use libm::log1p;
use statrs::consts::EULER_MASCHERONI;

use crate::Samples;
use crate::bounds::{Level, Scale};
use crate::vector::ln;

/// ψ(n) is looked up below this count.
const SMALL_COUNTS: usize = 1 << 12;
/// A bin with this many samples for each input has no bias left.
const DENSE_SAMPLES_PER_INPUT: usize = 12;

pub(super) struct Weights {
    /// For each input, the mean number of samples per input over its own.
    pub of_input: Vec<f64>,
    /// The weight of the rarest input, whose samples say how sparse a table is.
    pub heaviest: f64,
    ln_of_input: Vec<f64>,
    digammas: Vec<f64>,
    /// By a bin's number of samples, the bias of each under independence.
    biases: Vec<f64>,
}

/// The sums over bins that give the information.
#[derive(Clone, Copy, Default)]
struct Entropy {
    /// The sum over samples of ln P(input | bin).
    sum: f64,
    bias: f64,
    singletons: f64,
}

/// One combination of what the receiver knows beside the outputs.
#[derive(Clone, Copy, Default)]
struct Context {
    samples: f64,
    mass: f64,
    /// What each further bin adds to the mean of χ² under independence.
    mean_per_bin: f64,
    /// What it adds to half the variance, with the weights and without.
    spread: (f64, f64),
    inputs: Margin,
}

/// The rows or the columns of a table that hold samples.
#[derive(Clone, Copy, Default)]
struct Margin {
    count: f64,
    sum_of_inverses: f64,
}

impl Margin {
    fn add(&mut self, inverse_total: f64) {
        self.count += 1.0;
        self.sum_of_inverses += inverse_total;
    }

    /// The exact variance of Pearson's χ² over all tables with both margins (Haldane 1940, in the
    /// form of Dawson 1954).
    fn chi_squared_variance(self, other: Self, n: f64) -> f64 {
        if n < 3.0 {
            return 0.0;
        }
        let [(rows, uneven_rows), (columns, uneven_columns)] = [self, other].map(|own| {
            let uneven = n * (own.sum_of_inverses - own.count * own.count / n) / (n - 2.0);
            ((own.count - 1.0) * (n - own.count) / (n - 1.0), uneven)
        });
        let even = 2.0 * n / (n - 3.0).max(1.0) * (rows - uneven_rows) * (columns - uneven_columns);
        (even + n * n / (n - 1.0) * uneven_rows * uneven_columns).max(0.0)
    }
}

/// What all levels of one view share.
pub(super) struct Margins<'a> {
    weights: &'a Weights,
    contexts: Vec<Context>,
    /// For each cell of a bin, its weight over its share of its context.
    rarities: Vec<f64>,
    without_bins: Entropy,
    mass: f64,
    pub scale: Scale,
}

impl Weights {
    pub fn new(samples: &Samples) -> Self {
        let inputs = samples.input_count();
        let even = samples.len() as f64 / inputs as f64;
        let totals = samples.row_totals().iter();
        let of_input: Vec<f64> = totals.map(|&total| even / f64::from(total)).collect();
        let mut digammas = vec![-EULER_MASCHERONI; SMALL_COUNTS];
        for count in 2..SMALL_COUNTS {
            digammas[count] = digammas[count - 1] + 1.0 / (count - 1) as f64;
        }
        // For a binomial count n of N, the mean of n ψ(n) exceeds N p (ψ(N) + ln p) by N p times
        // the sum of (1 - p)^j / j over j ≥ N.
        let (mut tail, mut power) = (ln(inputs as f64), 1.0);
        let mut biases = vec![0.0];
        for count in 1..DENSE_SAMPLES_PER_INPUT * inputs {
            biases.push(tail);
            power *= 1.0 - 1.0 / inputs as f64;
            tail -= power / count as f64;
        }
        Self {
            heaviest: of_input.iter().copied().fold(1.0, f64::max),
            ln_of_input: of_input.iter().map(|&weight| ln(weight)).collect(),
            of_input,
            digammas,
            biases,
        }
    }

    pub fn scale(&self, samples: f64) -> Scale {
        Scale {
            samples,
            ln_inputs: ln(self.of_input.len() as f64),
            heaviest: self.heaviest,
        }
    }

    #[inline(always)]
    fn digamma(&self, count: u32) -> f64 {
        let known = self.digammas.get(count as usize).copied();
        known.unwrap_or_else(|| ln(f64::from(count) - 0.5))
    }

    /// Adds a bin that holds `total` samples, with these counts for the inputs.
    #[inline(always)]
    fn add_bin(&self, entropy: &mut Entropy, counts: &[u32], total: u32) {
        let (mut mass, mut squares, mut cells, mut singletons) = (0.0, 0.0, 0.0, 0.0);
        for ((&count, weight), ln_weight) in
            counts.iter().zip(&self.of_input).zip(&self.ln_of_input)
        {
            let own = weight * f64::from(count);
            mass += own;
            squares += weight * own;
            cells += own * (self.digamma(count) + ln_weight);
            singletons += weight * f64::from(count == 1);
        }
        let mean_weight = mass / f64::from(total);
        // Unequal weights make the bin's mass vary more than ψ allows for.
        let spread = (squares / mass - mean_weight) / 2.0;
        entropy.sum += cells - mass * (self.digamma(total) + ln(mean_weight)) + spread;
        let even_total = (f64::from(total) / self.heaviest + 0.5).max(1.0) as usize;
        entropy.bias += mass * self.biases.get(even_total).unwrap_or(&0.0);
        entropy.singletons += singletons;
    }
}

impl<'a> Margins<'a> {
    /// `totals` has a count for each combination of earlier inputs and input.
    pub fn new(weights: &'a Weights, totals: &[u32]) -> Self {
        let (mut rarities, mut without_bins) = (Vec::new(), Entropy::default());
        let context = |counts: &[u32]| {
            let total: u32 = counts.iter().sum();
            let mut context = Context {
                samples: total.into(),
                ..Context::default()
            };
            for (&count, weight) in counts.iter().zip(&weights.of_input) {
                let share = f64::from(count) / context.samples;
                rarities.push(if count > 0 { weight / share } else { 0.0 });
                if count > 0 {
                    context.mass += weight * f64::from(count);
                    context.mean_per_bin += weight * (1.0 - share);
                    context.spread.0 += weight * weight * (1.0 - share);
                    context.spread.1 += 1.0 - share;
                    context.inputs.add(1.0 / f64::from(count));
                }
            }
            if total > 0 {
                weights.add_bin(&mut without_bins, counts, total);
            }
            context
        };
        let contexts: Vec<_> = totals.chunks(weights.of_input.len()).map(context).collect();
        Self {
            weights,
            rarities,
            without_bins,
            mass: contexts.iter().map(|c| c.mass).sum::<f64>().max(1.0),
            scale: weights.scale(contexts.iter().map(|c| c.samples).sum::<f64>().max(1.0)),
            contexts,
        }
    }

    pub fn level(&self, table: &[u32]) -> Level {
        let inputs = self.weights.of_input.len();
        let (mut entropy, mut chi_squared) = (Entropy::default(), 0.0);
        let mut occupied = vec![Margin::default(); self.contexts.len()];
        for bin in table.chunks_exact(self.rarities.len()) {
            let cells = bin
                .chunks_exact(inputs)
                .zip(self.rarities.chunks_exact(inputs));
            for ((counts, rarities), bins) in cells.zip(&mut occupied) {
                let total: u32 = counts.iter().sum();
                if total > 0 {
                    self.weights.add_bin(&mut entropy, counts, total);
                    let squares = counts
                        .iter()
                        .map(|&count| f64::from(count) * f64::from(count));
                    let per_sample = 1.0 / f64::from(total);
                    chi_squared +=
                        per_sample * squares.zip(rarities).map(|(s, r)| s * r).sum::<f64>();
                    bins.add(per_sample);
                }
            }
        }
        let (mut excess, mut variance, mut repeats) = (chi_squared, 0.0, 0.0);
        for (context, bins) in self.contexts.iter().zip(occupied) {
            let (samples, (weighted, unweighted)) = (context.samples, context.spread);
            let mean =
                context.mean_per_bin * (bins.count - 1.0) * samples / (samples - 1.0).max(1.0);
            excess -= context.mass + mean;
            if unweighted > 0.0 {
                variance +=
                    context.inputs.chi_squared_variance(bins, samples) * weighted / unweighted;
            }
            repeats += samples - bins.count.max(context.inputs.count);
        }
        let generous = (entropy.sum - self.without_bins.sum + self.without_bins.bias) / self.mass;
        let by_chi_squared = log1p((excess / f64::max(repeats, 1.0)).max(0.0));
        Level {
            repeats,
            estimate: (generous - entropy.bias / self.mass).min(by_chi_squared),
            generous,
            variance: variance / (4.0 * self.mass * self.mass),
            singletons: entropy.singletons / self.mass,
            excess_chi_squared: excess,
            chi_squared_variance: variance,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::moments::Moments;
    use crate::random::Random;

    #[test]
    fn the_variance_of_tiny_tables_is_that_of_counting_them() {
        let margin = |totals: &[f64]| Margin {
            count: totals.len() as f64,
            sum_of_inverses: totals.iter().map(|total| 1.0 / total).sum(),
        };
        // χ² is 4 in one table of three and otherwise 0; and 3 in one of three, otherwise 3/4.
        for (totals, variance) in [([2.0, 2.0], 32.0 / 9.0), ([2.0, 1.0], 1.125)] {
            let found = margin(&totals).chi_squared_variance(margin(&totals), totals.iter().sum());
            assert!((found - variance).abs() < 1e-9, "{found}");
        }
    }

    #[test]
    fn the_formulas_match_independent_draws_in_dense_and_sparse_tables() {
        const INPUTS: usize = 4;
        let samples = Samples::from_counts((0..4).map(|input| (input, 0.0, 1000))).unwrap();
        let weights = Weights::new(&samples);
        for bins in [4, 300] {
            let draw = |seed| {
                let mut random = Random::new(seed, 0);
                let mut table = vec![0; bins * INPUTS * INPUTS];
                let mut totals = vec![0; INPUTS * INPUTS];
                for _ in 0..4000 {
                    let cell = random.below(table.len());
                    table[cell] += 1;
                    totals[cell % (INPUTS * INPUTS)] += 1;
                }
                let margins = Margins::new(&weights, &totals);
                margins.level(&table)
            };
            let levels: Vec<_> = (0..400).map(draw).collect();
            let scores = Moments::of(levels.iter().map(Level::score));
            assert!(scores.mean.abs() < 0.15, "{scores:?}");
            assert!((0.8..1.2).contains(&scores.variance), "{scores:?}");
            let estimates = Moments::of(levels.iter().map(|level| level.estimate));
            assert!(
                estimates.mean.abs() < estimates.variance.sqrt(),
                "{estimates:?}"
            );
        }
    }
}
