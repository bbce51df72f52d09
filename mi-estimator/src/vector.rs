//! Floating-point loops, compiled once per instruction set and chosen at run time.
//!
//! Each uses only correctly rounded operations in a fixed order, and never a fused
//! multiply-add, so every instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

const LANES: usize = 8;

/// Defines a function that runs its body with the widest vectors that the CPU has.
/// A module of the same name holds the body as `portable`.
macro_rules! vectorised {
    ($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),*) $(-> $out:ty)? $body:block) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[inline(always)]
            pub fn portable($($arg: $type),*) $(-> $out)? $body

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2")]
            pub fn avx2($($arg: $type),*) $(-> $out)? { portable($($arg),*) }
        }

        $(#[$doc])*
        pub(crate) fn $name($($arg: $type),*) $(-> $out)? {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the CPU has AVX2, which is all that the function requires.
                return unsafe { $name::avx2($($arg),*) };
            }
            $name::portable($($arg),*)
        }
    };
}

/// The natural logarithm of a positive number, without branches. Zero gives a finite result.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // Write x as m 2^e with m between 1/√2 and √2; then ln m = 2 atanh((m - 1) / (m + 1)).
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let lowest = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits() + (1f64.to_bits() - lowest);
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | shifted >> 52) - (TWO_TO_52 + 1023.0);
    let mantissa = f64::from_bits((shifted & ((1 << 52) - 1)) + lowest);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    // The terms are added in pairs, so that few of them wait for another.
    let (z, z2) = (s * s, (s * s) * (s * s));
    let pair = |odd: f64| 2.0 / odd + 2.0 / (odd + 2.0) * z;
    let four = |odd: f64| pair(odd) + pair(odd + 4.0) * z2;
    let z4 = z2 * z2;
    let series = four(1.0) + four(9.0) * z4 + pair(17.0) * (z4 * z4);
    exponent * LN_2 + s * series
}

/// ln x! by Stirling's series, which is good to 1e-13 from x = 32.
#[inline(always)]
pub(crate) fn stirling(x: f64) -> f64 {
    const HALF_LN_TAU: f64 = 0.918_938_533_204_672_8;
    let r = 1.0 / x;
    let tail = r * (1.0 / 12.0 - r * r * (1.0 / 360.0 - r * r * (1.0 / 1260.0)));
    (x + 0.5) * ln(x) - x + HALF_LN_TAU + tail
}

#[inline(always)]
fn weighted_sum(weights: &[f64], values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (weight_blocks, last_weights) = weights.as_chunks::<LANES>();
    let (value_blocks, last_values) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (weights, values) in weight_blocks.iter().zip(value_blocks) {
        for lane in 0..LANES {
            sums[lane] += weights[lane] * term(values[lane]);
        }
    }
    let last = last_weights.iter().zip(last_values);
    sums.iter().sum::<f64>() + last.map(|(w, &v)| w * term(v)).sum::<f64>()
}

vectorised! {
    /// Σ w p, over slices of equal length.
    fn integral(widths: &[f64], density: &[f64]) -> f64 {
        weighted_sum(widths, density, |p| p)
    }
}

vectorised! {
    /// -Σ w p ln p, over slices of equal length.
    fn entropy(widths: &[f64], density: &[f64]) -> f64 {
        -weighted_sum(widths, density, |p| p * ln(p))
    }
}

vectorised! {
    /// Adds the convolution to `out`, which needs `kernel.len() - 1` more cells than `masses`.
    fn convolve(masses: &[f64], kernel: &[f64], out: &mut [f64]) {
        // Outliers leave long empty stretches, so skipping zeros pays.
        for (start, &mass) in masses.iter().enumerate().filter(|(_, mass)| **mass != 0.0) {
            for (out, weight) in out[start..].iter_mut().zip(kernel) {
                *out += mass * weight;
            }
        }
    }
}

vectorised! {
    /// Sets `out[i]` to ln (`first` + i)!.
    fn fill_ln_factorials(first: i32, out: &mut [f64]) {
        for (index, out) in out.iter_mut().enumerate() {
            *out = stirling(f64::from(first + index as i32));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_agrees_with_the_standard_library() {
        for step in -3000..3000 {
            let x = 1.037f64.powi(step);
            assert!(
                (ln(x) - x.ln()).abs() <= 1e-15 * x.ln().abs().max(1.0),
                "{x}"
            );
        }
        assert_eq!(0.0 * ln(0.0), 0.0);
    }

    #[test]
    fn the_chosen_instructions_give_the_portable_bits() {
        let values: Vec<f64> = (0..1003).map(|i| f64::from(i % 97) / 7.0).collect();
        let widths: Vec<f64> = values.iter().map(|v| 1.0 / (v + 0.3)).collect();
        assert_eq!(
            entropy(&widths, &values),
            entropy::portable(&widths, &values)
        );
        assert_eq!(
            integral(&widths, &values),
            integral::portable(&widths, &values)
        );
        let (mut chosen, mut portable) = (vec![0.0; 1039], vec![0.0; 1039]);
        fill_ln_factorials(32, &mut chosen);
        fill_ln_factorials::portable(32, &mut portable);
        convolve(&values, &widths[..37], &mut chosen);
        convolve::portable(&values, &widths[..37], &mut portable);
        assert_eq!(chosen, portable);
    }
}
