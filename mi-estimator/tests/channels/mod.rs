//! Synthetic channels: each is a matrix P(output | input), so its MI is a finite sum.

// Each test or benchmark that includes this module uses only some of it.
#![allow(dead_code)]

pub mod memory;

use std::collections::BTreeMap;

use mi_estimator::{Estimate, Options, Samples, estimate};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// The outputs of one input, each with a weight.
type Row = Vec<(u32, f64)>;

pub struct Channel(Vec<Row>);

fn bell(centre: u32, sigma: u32) -> Row {
    let weight = |output: u32| {
        (-0.5 * (f64::from(output.abs_diff(centre)) / f64::from(sigma)).powi(2)).exp()
    };
    normalised(
        (centre - 5 * sigma..=centre + 5 * sigma)
            .map(|output| (output, weight(output)))
            .collect(),
    )
}

fn normalised(row: Row) -> Row {
    let total: f64 = row.iter().map(|(_, weight)| weight).sum();
    row.into_iter()
        .map(|(output, weight)| (output, weight / total))
        .collect()
}

fn mixed(usual: Row, unusual: &Row, share: f64) -> Row {
    let unusual = unusual
        .iter()
        .map(|&(output, p)| (output, p * share / (1.0 - share)));
    normalised(usual.into_iter().chain(unusual).collect())
}

impl Channel {
    /// Bells that lie `step` apart. A step of 0 leaks nothing.
    pub fn shifted(inputs: u32, step: u32, sigma: u32) -> Self {
        Self(
            (0..inputs)
                .map(|input| bell(5000 + input * step, sigma))
                .collect(),
        )
    }

    /// Each of two inputs favours one parity of the output by this factor.
    pub fn lowest_bit(sigma: u32, factor: f64) -> Self {
        let row = |input| {
            let favour = |(output, p)| (output, if output % 2 == input { p * factor } else { p });
            normalised(bell(5000, sigma).into_iter().map(favour).collect())
        };
        Self(vec![row(0), row(1)])
    }

    /// Each of two inputs gives its own output with this probability, and otherwise the other's.
    pub fn two_valued(own: f64) -> Self {
        let row = |input| vec![(input, own), (1 - input, 1.0 - own)];
        Self(vec![row(0), row(1)])
    }

    /// One of two inputs is slow in this share of its samples.
    pub fn rarely_slow(share: f64) -> Self {
        Self(vec![
            bell(1000, 25),
            mixed(bell(1000, 25), &bell(9000, 25), share),
        ])
    }

    /// Turns one sample in a hundred into an outlier that says nothing of the input.
    pub fn with_outliers(self) -> Self {
        let outliers = normalised((1..=20_000).map(|i| (i * 50_000, 1.0)).collect());
        Self(
            self.0
                .into_iter()
                .map(|row| mixed(row, &outliers, 0.01))
                .collect(),
        )
    }

    pub fn mi_bits(&self) -> f64 {
        let share = 1.0 / self.0.len() as f64;
        let mut marginal = BTreeMap::<u32, f64>::new();
        for &(output, p) in self.0.iter().flatten() {
            *marginal.entry(output).or_default() += share * p;
        }
        self.0
            .iter()
            .flatten()
            .map(|(output, p)| share * p * (p / marginal[output]).log2())
            .sum()
    }

    pub fn sample(&self, count: usize, seed: u64) -> Samples {
        self.sample_in_runs(count, 1, seed)
    }

    /// Holds each input for `run_length` samples.
    pub fn sample_in_runs(&self, count: usize, run_length: usize, seed: u64) -> Samples {
        let running_sums = |row: &Row| {
            let mut sum = 0.0;
            let add = |&(_, p): &(u32, f64)| {
                sum += p;
                sum
            };
            row.iter().map(add).collect::<Vec<f64>>()
        };
        let sums: Vec<_> = self.0.iter().map(running_sums).collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut samples, mut input) = (Samples::new(), 0);
        for index in 0..count {
            if index % run_length == 0 {
                input = (random.next_u64() % self.0.len() as u64) as usize;
            }
            let unit = random.next_u64() as f64 / u64::MAX as f64;
            let cell = sums[input]
                .partition_point(|&sum| sum < unit)
                .min(sums[input].len() - 1);
            samples
                .push(input as u32, f64::from(self.0[input][cell].0))
                .unwrap();
        }
        samples
    }
}

/// The default options, less the figures that have no part in the verdict.
pub fn verdict_only() -> Options {
    Options {
        paper: false,
        extras: false,
        ..Options::default()
    }
}

pub fn judge(samples: &Samples) -> Estimate {
    estimate(samples, &verdict_only()).unwrap()
}

pub fn warns(found: &Estimate, code: &str) -> bool {
    found.warnings.iter().any(|warning| warning.code == code)
}

pub fn collect(pairs: impl IntoIterator<Item = (u32, f64)>) -> Samples {
    let mut samples = Samples::new();
    for (input, output) in pairs {
        samples.push(input, output).unwrap();
    }
    samples
}

/// Spreads each whole-number output evenly over its unit and scales it, which keeps the MI.
pub fn as_decimals(samples: &Samples) -> Samples {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(samples.len() as u64);
    let mut fraction = || random.next_u64() as f64 / u64::MAX as f64;
    collect(
        samples
            .iter()
            .map(|(input, output)| (input, (output + fraction()) * 1e-9)),
    )
}
