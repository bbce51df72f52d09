//! What a learned decoder proves by how often it is right.
//!
//! A table of guess against input needs some K² samples. Fano's inequality needs only the share of
//! wrong guesses, so it gives a strong channel of many inputs its size from a few samples of each.

use libm::log;

use super::ranks::Spans;
use super::strongest::Figure;
use crate::bounds::{INTERVAL_RISK, deviate};

/// In nats: ln K − H(wrong) − wrong ln(K − 1).
fn fano(wrong: f64, inputs: f64) -> f64 {
    let wrong = wrong.clamp(f64::MIN_POSITIVE, 1.0 - 1.0 / inputs);
    let entropy = -wrong * log(wrong) - (1.0 - wrong) * log(1.0 - wrong);
    (log(inputs) - entropy - wrong * log(inputs - 1.0)).max(0.0)
}

/// From samples that the decoder has not learnt on. `weights` make all inputs count alike.
pub(super) fn figure(rows: &[u16], guesses: &[u16], weights: &[f64], spans: &Spans) -> Figure {
    let (mut mass, mut squares, mut wrong) = (0.0, 0.0, 0.0);
    for at in spans.iter().cloned().flatten() {
        let weight = weights[usize::from(rows[at])];
        mass += weight;
        squares += weight * weight;
        wrong += weight * f64::from(rows[at] != guesses[at]);
    }
    if mass == 0.0 {
        return Figure::default();
    }
    // Wilson's bound, for as many equal samples as these unequal ones are worth.
    let (wrong, spread) = (
        wrong / mass,
        deviate(INTERVAL_RISK).powi(2) * squares / (mass * mass),
    );
    let reach = (spread * wrong * (1.0 - wrong) + spread * spread / 4.0).sqrt();
    let most_wrong = (wrong + spread / 2.0 + reach) / (1.0 + spread);
    Figure {
        estimate: fano(wrong, weights.len() as f64),
        lower: fano(most_wrong, weights.len() as f64),
    }
}
