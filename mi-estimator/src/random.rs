//! Seeded draws: uniform, permutations and hypergeometric.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::vector::{fill_ln_factorials, ln, stirling};

/// One stream of random numbers. Every shuffle has its own, so threads change nothing.
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64, stream: u64) -> Self {
        let scrambled = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(scrambled ^ stream))
    }

    /// Uniform between 0 and 1, both excluded.
    fn unit(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as i64 as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Uniform from 0 up to `limit`, excluded. Scaling 64 random bits leaves a bias below 2^-34.
    #[inline(always)]
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.0.next_u64()) * limit as u128) >> 64) as usize
    }

    /// The heads in this many tosses of a fair coin.
    #[inline]
    pub fn heads(&mut self, tosses: u32) -> u32 {
        let of_whole_words: u32 = (0..tosses / 64)
            .map(|_| self.0.next_u64().count_ones())
            .sum();
        of_whole_words + (self.0.next_u64() & ((1 << (tosses % 64)) - 1)).count_ones()
    }

    /// Fisher and Yates's shuffle.
    pub fn permute<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// How many of `marked` items are among `drawn` taken from `total`, without replacement.
    ///
    /// This is Stadlober's ratio-of-uniforms method (1990). The sampler of `statrs` draws item by item.
    pub fn hypergeometric(
        &mut self,
        logs: &LnFactorials,
        total: u32,
        marked: u32,
        drawn: u32,
    ) -> u32 {
        if marked > total - marked {
            return drawn - self.hypergeometric(logs, total, total - marked, drawn);
        }
        if drawn > total - drawn {
            return marked - self.hypergeometric(logs, total, marked, total - drawn);
        }
        let most = marked.min(drawn);
        if most == 0 {
            return 0;
        }

        // The hat's width is 2 √(2/e) √(variance + 1/2) + 3 - 2 √(3/e).
        const SLOPE: f64 = 1.715_527_769_921_413_5;
        const INTERCEPT: f64 = 0.898_916_162_058_898_8;
        let (n, m, d) = (f64::from(total), f64::from(marked), f64::from(drawn));
        // Each draw waits for the last one's `drawn`, so the divisions do without it.
        let mean = d * (m / n);
        let variance = d * (n - d) * (m * (n - m) / (n * n * (n - 1.0)));
        let width = SLOPE * (variance + 0.5).sqrt() + INTERCEPT;
        let mode = ((d + 1.0) * ((m + 1.0) / (n + 2.0))) as u32;
        let spare = total - marked - drawn;
        let small = |k| logs.get(k) + logs.get(drawn - k);
        let large = LargeFactorials::new(marked - mode, spare + mode);
        let at_mode = small(mode);
        loop {
            let u = self.unit();
            let x = mean + 0.5 + width * ((self.unit() - 0.5) / u);
            if x >= 0.0 && x < f64::from(most + 1) {
                let k = x as u32;
                let ln_ratio = at_mode - small(k) - large.growth(logs, k as i32 - mode as i32);
                // Two bounds on 2 ln u spare nearly every logarithm.
                let is_in = u * (4.0 - u) - 3.0 <= ln_ratio;
                if is_in || u * (u - ln_ratio) < 1.0 && 2.0 * ln(u) <= ln_ratio {
                    return k;
                }
            }
        }
    }
}

/// Values from random places, in ascending order, or all of them if they are few.
pub(crate) fn sorted_picks(len: usize, count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut random = Random::new(0, 0);
    let mut places: Vec<usize> = match len <= count {
        true => (0..len).collect(),
        false => (0..count).map(|_| random.below(len)).collect(),
    };
    places.sort_unstable();
    // Adding zero turns -0.0 into 0.0.
    let mut picks: Vec<f64> = places.into_iter().map(|at| value(at) + 0.0).collect();
    // The difference of two extreme outputs can overflow.
    picks.retain(|pick| pick.is_finite());
    picks.sort_unstable_by(f64::total_cmp);
    picks
}

/// The product a! b!, as a falls and b rises by a step. A table of such large factorials would
/// miss the cache on every draw.
struct LargeFactorials {
    falling: u32,
    rising: u32,
    /// 1 / (a + 1/2) and 1 / (b + 1/2).
    inverses: [f64; 2],
    ln_ratio: f64,
}

impl LargeFactorials {
    #[inline(always)]
    fn new(falling: u32, rising: u32) -> Self {
        let inverses = [falling, rising].map(|count| 1.0 / (f64::from(count) + 0.5));
        Self {
            falling,
            rising,
            inverses,
            ln_ratio: ln(inverses[0] * (f64::from(rising) + 0.5)),
        }
    }

    /// ln of (a - step)! (b + step)! / (a! b!), by its Taylor series where that errs by under 1e-7
    /// for each unit of the step.
    #[inline(always)]
    fn growth(&self, logs: &LnFactorials, step: i32) -> f64 {
        let (falling, rising) = (self.falling, self.rising);
        if step.unsigned_abs() + 32 > falling.min(rising) / 32 {
            let moved = logs.get(falling.wrapping_add_signed(-step))
                + logs.get(rising.wrapping_add_signed(step));
            return moved - logs.get(falling) - logs.get(rising);
        }
        let step = f64::from(step);
        let series = |x: f64| x * (0.5 - x * (1.0 / 6.0 - x * (1.0 / 12.0)));
        step * (self.ln_ratio + series(step * self.inverses[1]) - series(-step * self.inverses[0]))
    }
}

/// ln k!, from a table where that is small enough to stay in a cache.
pub(crate) struct LnFactorials(Vec<f64>);

impl LnFactorials {
    pub fn up_to(largest: usize) -> Self {
        const EXACT: usize = 32;
        let mut table = vec![0.0; largest.clamp(EXACT, 1 << 14) + 1];
        for k in 2..EXACT {
            table[k] = table[k - 1] + ln(k as f64);
        }
        fill_ln_factorials(EXACT as i32, &mut table[EXACT..]);
        Self(table)
    }

    #[inline(always)]
    pub fn get(&self, k: u32) -> f64 {
        match self.0.get(k as usize) {
            Some(&known) => known,
            None => Self::beyond(k),
        }
    }

    #[inline(never)]
    fn beyond(k: u32) -> f64 {
        stirling(f64::from(k))
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Discrete, Hypergeometric};

    use super::*;

    #[test]
    fn the_series_agrees_with_the_factorials() {
        let logs = LnFactorials::up_to(1 << 14);
        for (falling, rising, step) in [(3000, 9000, 60), (16_000, 1100, -2), (5000, 5000, -120)] {
            let get =
                |count: u32, by: i32| logs.get(count.wrapping_add_signed(by)) - logs.get(count);
            let found = LargeFactorials::new(falling, rising).growth(&logs, step);
            let error = found - get(falling, -step) - get(rising, step);
            assert!(error.abs() < 1e-7 * f64::from(step.abs()), "{error}");
        }
    }

    #[test]
    fn hypergeometric_draws_follow_the_exact_distribution() {
        const DRAWS: f64 = 100_000.0;
        let logs = LnFactorials::up_to(1000);
        let cases = [
            (2, 1, 1),
            (10, 7, 8),
            (50, 1, 20),
            (900, 300, 500),
            (5_000_000, 40_000, 90),
            (30_000, 4000, 700),
        ];
        for (total, marked, drawn) in cases {
            let mut random = Random::new(1, u64::from(total));
            let mut seen = vec![0.0; drawn as usize + 1];
            for _ in 0..DRAWS as usize {
                seen[random.hypergeometric(&logs, total, marked, drawn) as usize] += 1.0;
            }
            for k in (drawn + marked).saturating_sub(total)..=marked.min(drawn) {
                let exact = Hypergeometric::new(total.into(), marked.into(), drawn.into()).unwrap();
                let expected = DRAWS * exact.ln_pmf(k.into()).exp();
                let error = (seen[k as usize] - expected).abs();
                assert!(
                    error < 4.5 * expected.sqrt() + 2.0,
                    "{k} of {drawn} from {total}"
                );
            }
        }
    }
}
