//! The estimate of the MI and its bounds, in nats.

use libm::{log, log1p};
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use crate::balance::Balance;
use crate::levels::Levels;
use crate::moments::Moments;
use crate::statistics::Statistics;
use crate::table::Layout;

/// The error on the upper side of the 95% interval.
pub(crate) const INTERVAL_RISK: f64 = 0.025;
/// Wider than 1.96, because the lower bound is the best of several levels.
const LOWER_DEVIATIONS: f64 = 2.5;
/// With fewer samples per input, too few pairs share an input for the upper bound to hold.
pub(crate) const LEAST_SAMPLES_PER_INPUT: usize = 10;

/// The statistics of each shuffle at each level.
pub(crate) struct Shuffled<'a> {
    pub samples: &'a [Vec<Statistics>],
    pub runs: Option<&'a [Vec<Statistics>]>,
    /// The share of a real leak's χ² that a shuffle of runs keeps.
    pub kept_share: f64,
}

/// One level's statistics, per sample.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// n less the bins or the inputs, whichever are more: what a leak's excess χ² grows with.
    pub repeats: f64,
    /// Grassberger's MI, less any bias upwards.
    pub estimate: f64,
    /// The same, less any bias downwards.
    pub generous: f64,
    pub variance: f64,
    /// The share of samples that are alone in their cell.
    pub singletons: f64,
    /// Pearson's χ² beyond its mean under independence, and its variance over shuffles.
    pub excess_chi_squared: f64,
    pub chi_squared_variance: f64,
}

/// What sets the width of the bounds at every level.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub samples: f64,
    pub ln_inputs: f64,
    /// The largest weight of a sample, which scales the noise of a leak.
    pub heaviest: f64,
}

pub(crate) struct Bounds {
    levels: Vec<Level>,
    pub scale: Scale,
    /// Whether there are too few samples per input for any upper bound below ln K.
    pub sparse: bool,
    /// Whether the finest level falls short of the exact values.
    merged: bool,
}

impl Bounds {
    pub fn new(
        layout: &Layout,
        levels: &Levels,
        balance: Option<&Balance>,
        measured: &[Statistics],
        shuffled: &Shuffled,
    ) -> Self {
        let (n, inputs) = (layout.samples as f64, layout.inputs() as f64);
        let weight_sum = balance.map_or(inputs, |balance| balance.weights.iter().sum());
        let level = |(index, &bins): (usize, &usize)| {
            let moments = |statistic: &dyn Fn(&Statistics) -> f64| {
                [shuffled.samples, shuffled.runs.unwrap_or(shuffled.samples)]
                    .map(|tables| Moments::of(tables.iter().map(|table| statistic(&table[index]))))
            };
            let [by_sample, by_run] = moments(&|table| table.grassberger / n);
            let [chi_by_sample, chi_by_run] = moments(&|table| table.chi_squared);
            let expected_chi_squared = (weight_sum - 1.0) * (bins - 1) as f64 * n / (n - 1.0);
            let excess_chi_squared = measured[index].chi_squared - expected_chi_squared;
            let drift = drift_share(
                excess_chi_squared,
                chi_by_run.mean - expected_chi_squared,
                shuffled.kept_share,
            );
            let bias = by_sample.mean + drift * (by_run.mean - by_sample.mean);
            let grassberger = measured[index].grassberger / n;
            Level {
                repeats: n - inputs.max(bins as f64),
                estimate: grassberger - bias.max(0.0),
                generous: grassberger - by_sample.mean.min(0.0),
                variance: by_sample.variance.max(by_run.variance),
                singletons: measured[index].singletons / n,
                excess_chi_squared,
                chi_squared_variance: chi_by_sample.variance.max(chi_by_run.variance),
            }
        };
        Self {
            levels: levels.bins.iter().enumerate().map(level).collect(),
            scale: Scale {
                samples: n,
                ln_inputs: log(inputs),
                heaviest: balance.map_or(1.0, Balance::heaviest),
            },
            sparse: layout.samples < LEAST_SAMPLES_PER_INPUT * layout.inputs(),
            merged: layout.merged,
        }
    }

    /// The estimate and lower bound of the level whose lower bound is highest.
    pub fn estimate_and_lower(&self) -> (f64, f64) {
        let candidates = self.levels.iter().filter(|level| level.repeats > 0.0);
        let (estimate, lower) = candidates
            .map(|level| (level.estimate, self.scale.lower(level, LOWER_DEVIATIONS)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        let possible = |nats: f64| {
            if nats > 0.0 {
                nats.min(self.scale.ln_inputs)
            } else {
                0.0
            }
        };
        (possible(estimate), possible(lower))
    }

    /// A bound that the true MI exceeds with probability `risk`.
    ///
    /// It covers every level, since a leak may lie at one that is still too noisy to be chosen.
    pub fn upper(&self, risk: f64) -> f64 {
        let (scale, z) = (self.scale, deviate(risk));
        if self.sparse || self.merged {
            return scale.ln_inputs;
        }
        let of_levels = self.levels.iter().map(|level| scale.upper(level, z));
        let seen = of_levels.fold(self.estimate_and_lower().0, f64::max);
        (seen + scale.unseen(risk)).min(scale.ln_inputs)
    }

    /// The least MI that the test finds nine times in ten, if it lies wholly in the coarsest level.
    ///
    /// There 2n times the MI is a χ² of K - 1 degrees.
    pub fn detectable(&self, inputs: usize, alpha: f64, handicap: f64) -> f64 {
        const MISS: f64 = 0.1;
        let (freedom, level) = ((inputs - 1) as f64, 1.0 - alpha / self.levels.len() as f64);
        let critical = ChiSquared::new(freedom).map_or(f64::MAX, |chi| chi.inverse_cdf(level));
        let needed = invert(critical - freedom, 2.0 * freedom, 4.0, deviate(MISS));
        (handicap * needed / (2.0 * self.scale.samples)).min(self.scale.ln_inputs)
    }
}

impl Level {
    /// By how many deviations χ² exceeds its mean under independence.
    pub fn score(&self) -> f64 {
        self.excess_chi_squared / self.chi_squared_variance.max(1.0).sqrt()
    }

    /// A strong leak leaves nearly empty cells that shuffles lack. Each singleton among them
    /// inflates the estimate by about half a nat, which would favour fine levels.
    pub fn cautious_estimate(&self) -> f64 {
        self.estimate - self.singletons * self.estimate.clamp(0.0, 0.5)
    }
}

impl Scale {
    pub fn deviation(&self, level: &Level) -> f64 {
        (level.variance + self.slope() * level.estimate.max(0.0)).sqrt()
    }

    /// `deviations` is for the noise that there is without a leak, and grows with the number of
    /// levels from which the best is taken.
    pub fn lower(&self, level: &Level, deviations: f64) -> f64 {
        let of_leak = LOWER_DEVIATIONS.powi(2) * self.slope() * level.estimate.max(0.0);
        level.cautious_estimate() - (deviations.powi(2) * level.variance + of_leak).sqrt()
    }

    /// The upper bound at the normal deviate `z`, without what is `unseen`.
    pub fn upper(&self, level: &Level, z: f64) -> f64 {
        if level.repeats == 0.0 {
            return self.ln_inputs;
        }
        let by_entropy = invert(level.generous, level.variance, self.slope(), z);
        let divergence = level.excess_chi_squared / level.repeats;
        let variance = level.chi_squared_variance / (level.repeats * level.repeats);
        let slope = 4.0 * self.heaviest / level.repeats;
        let by_divergence = log1p(invert(divergence, variance, slope, z));
        by_entropy.min(by_divergence).min(self.ln_inputs)
    }

    /// What a level shows beyond a control, with the noise of both.
    pub fn difference(&self, level: &Level, control: &Level) -> Level {
        let shared_chi_squared = control.excess_chi_squared.max(0.0);
        let shared = control.estimate.max(0.0);
        Level {
            estimate: level.estimate - shared,
            generous: level.generous - shared,
            variance: level.variance + control.variance + 2.0 * self.slope() * shared,
            excess_chi_squared: level.excess_chi_squared - shared_chi_squared,
            chi_squared_variance: level.chi_squared_variance
                + control.chi_squared_variance
                + 8.0 * self.heaviest * shared_chi_squared,
            ..*level
        }
    }

    /// What an event could leak that is so rare that these samples miss it with probability `risk`.
    pub fn unseen(&self, risk: f64) -> f64 {
        -log(risk) * self.ln_inputs * self.heaviest / self.samples
    }

    /// The variance that each nat of a leak adds to the estimate: 2/n if it is spread thinly, and
    /// ln K / n if it lies in rare outputs that give the input away.
    fn slope(&self) -> f64 {
        self.ln_inputs.max(2.0) * self.heaviest / self.samples
    }
}

/// The value that a standard normal exceeds with probability `risk`.
pub(crate) fn deviate(risk: f64) -> f64 {
    -Normal::standard().inverse_cdf(risk)
}

/// How much of the excess χ² of shuffled runs is drift. The rest is the leak itself, of which they
/// keep a share, and which must not be subtracted as bias.
fn drift_share(measured: f64, shuffled: f64, kept_share: f64) -> f64 {
    if shuffled <= 0.0 || kept_share >= 1.0 {
        return 1.0;
    }
    let leak = (measured - shuffled) / (1.0 - kept_share);
    (1.0 - kept_share * leak / shuffled).clamp(0.0, 1.0)
}

/// The u that solves u - z √(variance + slope u) = max(measured, 0).
fn invert(measured: f64, variance: f64, slope: f64, z: f64) -> f64 {
    let (measured, half) = (measured.max(0.0), z * slope / 2.0);
    measured + z * (half + (variance + slope * measured + half * half).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inversion_solves_its_equation() {
        let u = invert(0.3, 0.01, 0.05, 2.0);
        assert!((u - 2.0 * (0.01 + 0.05 * u).sqrt() - 0.3).abs() < 1e-12);
    }
}
