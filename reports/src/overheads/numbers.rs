//! How costs are written.

use super::Interval;
use crate::figures::{SLACK_STEPS, count};

pub(crate) fn unit(unit: &str) -> &str {
    if unit == "us" { "µs" } else { unit }
}

/// To three significant digits, or a whole number if that has more.
pub(crate) fn value(value: Interval) -> String {
    let decimals = match value.median.abs() {
        0.0 => 2,
        size => (2.0 - (size * 1.0005).log10().floor()).clamp(0.0, 6.0) as usize,
    };
    digits(value.median, decimals) + &bounds(value, decimals)
}

/// As a signed percentage.
pub(crate) fn slowdown(fraction: Interval) -> String {
    let [median, lower, upper] =
        [fraction.median, fraction.lower, fraction.upper].map(|x| x * 100.0);
    let decimals = match median.abs() {
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    let text = digits(median, decimals);
    let sign = if median > 0.0 && text != digits(0.0, decimals) {
        "+"
    } else {
        ""
    };
    format!(
        "{sign}{text}%{}",
        bounds(
            Interval {
                median,
                lower,
                upper
            },
            decimals
        )
    )
}

/// With no more digits than it was printed with.
pub(crate) fn quoted(value: f64) -> String {
    match value.fract() == 0.0 {
        true => digits(value, 0),
        false => value.to_string(),
    }
}

/// Rounded outwards, so that what is printed is still a bound.
fn bounds(interval: Interval, decimals: usize) -> String {
    if interval.is_exact() {
        return String::new();
    }
    let steps = 10f64.powi(decimals as i32);
    let lower = (interval.lower * steps + SLACK_STEPS).floor() / steps;
    let upper = (interval.upper * steps - SLACK_STEPS).ceil() / steps;
    format!(
        " [{}, {}]",
        digits(lower, decimals),
        digits(upper, decimals)
    )
}

pub(crate) fn digits(value: f64, decimals: usize) -> String {
    let size = value.abs();
    let text = match size {
        1e10.. => format!("{size:.2e}"),
        999.5.. if decimals == 0 => count(size.round() as u64),
        _ => format!("{size:.decimals$}"),
    };
    let is_zero = text.chars().all(|c| matches!(c, '0' | '.'));
    if value < 0.0 && !is_zero {
        format!("-{text}")
    } else {
        text
    }
}
