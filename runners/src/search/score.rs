//! A quick measure of how well a few outputs tell symbols of one bit.
//!
//! A receiver guesses each symbol from those before it that came with the same feature. Its saving
//! over a coin is a fair lower estimate, since a feature that never repeats saves nothing.

use std::collections::BTreeMap;

use tpbench_datasets::median;

/// The most bits a sample that any feature of any one output saves.
pub fn bits(symbols: &[bool], outputs: &[Vec<f64>]) -> f64 {
    let width = outputs.first().map_or(0, Vec::len);
    let of_column = |column: usize| {
        let values = Vec::from_iter(outputs.iter().map(|row| row[column]));
        let middle = median(&values);
        let features: [&dyn Fn(f64, f64) -> [i64; 2]; 5] = [
            &|now, _| [now as i64, 0],
            &|now, _| [(now > middle).into(), (now < middle).into()],
            &|now, last| [(now == last).into(), 0],
            &|now, last| [(now - last) as i64, 0],
            &|now, last| [now as i64, last as i64],
        ];
        let saved = features.map(|feature| {
            let seen = values.windows(2).map(|two| feature(two[1], two[0]));
            saving(seen.zip(symbols.iter().skip(1)))
        });
        saved.into_iter().fold(0.0, f64::max)
    };
    (0..width).map(of_column).fold(0.0, f64::max)
}

fn saving<'a>(samples: impl Iterator<Item = ([i64; 2], &'a bool)>) -> f64 {
    let (mut counts, mut saved, mut taken) = (BTreeMap::new(), 0.0, 0.0);
    for (feature, &symbol) in samples {
        // Krichevsky and Trofimov's estimate.
        let seen: &mut [f64; 2] = counts.entry(feature).or_insert([0.5; 2]);
        saved += 1.0 + (seen[usize::from(symbol)] / (seen[0] + seen[1])).log2();
        seen[usize::from(symbol)] += 1.0;
        taken += 1.0;
    }
    saved / f64::max(taken, 1.0)
}

#[cfg(test)]
mod tests {
    use tpbench_machine::timing::Rng;

    #[test]
    fn it_reads_a_toggle_and_not_noise() {
        let mut rng = Rng::new(1, "test", 0);
        let symbols = Vec::from_iter((0..96).map(|_| rng.below(2) == 1));
        let toggle = symbols.iter().scan(false, |state, symbol| {
            *state ^= symbol;
            Some(vec![100.0 + f64::from(u8::from(*state))])
        });
        assert!(super::bits(&symbols, &toggle.collect::<Vec<_>>()) > 0.85);
        let noise = Vec::from_iter((0..96).map(|_| vec![rng.below(1000) as f64]));
        assert!(super::bits(&symbols, &noise) < 0.05);
    }
}
