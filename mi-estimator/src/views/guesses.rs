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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_proves_what_its_right_guesses_carry() {
        let rows = Vec::from_iter((0..2560).map(|at| at % 256));
        let bits = |wrong_in_ten: usize| {
            let guess = |(at, row): (usize, &u16)| row ^ u16::from(at % 10 < wrong_in_ten);
            let guesses = Vec::from_iter(rows.iter().enumerate().map(guess));
            let found = figure(&rows, &guesses, &[1.0; 256], &[0..1280, 1280..2560]);
            [found.lower, found.estimate].map(|nats| nats / 2f64.ln())
        };
        assert!((7.95..8.0).contains(&bits(0)[0]) && bits(0)[1] > 7.999);
        // 8 − 1 − log₂(255) / 2.
        assert!((bits(5)[1] - 3.003).abs() < 0.001 && (2.8..2.9).contains(&bits(5)[0]));
        assert!(bits(10)[1] < 1e-9);
    }
}
