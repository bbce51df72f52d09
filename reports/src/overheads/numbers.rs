//! How costs are written.

use super::{Cell, Interval};
use crate::figures::{count, outwards};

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

pub(crate) fn with_unit(cell: &Cell) -> Option<String> {
    Some(format!("{} {}", value(cell.value?), unit(&cell.unit)))
}

/// As a signed percentage.
pub(crate) fn slowdown(fraction: Interval) -> String {
    let percent = fraction.percent();
    let median = percent.median;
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
    format!("{sign}{text}%{}", bounds(percent, decimals))
}

/// With no more digits than it was printed with.
pub(crate) fn quoted(value: f64) -> String {
    match value.fract() == 0.0 {
        true => digits(value, 0),
        false => value.to_string(),
    }
}

fn bounds(interval: Interval, decimals: usize) -> String {
    if interval.is_exact() {
        return String::new();
    }
    let [lower, upper] =
        outwards(interval.lower, interval.upper, decimals).map(|end| digits(end, decimals));
    format!(" [{lower}, {upper}]")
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
