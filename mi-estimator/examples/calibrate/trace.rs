//! Traces from real hardware.

use std::io;
use std::path::{Path, PathBuf};

use mi_estimator::{Samples, Verdict};

use crate::report::{Report, millibits};
use crate::trials::judge;

/// From about one deviation of the NICTA trace's outputs to well clear of them all.
const DELAYS_CYCLES: [u32; 3] = [120, 500, 10_000];

/// A trace that is grouped by input and silent, and leaks planted in it.
pub fn trace(path: &Path) -> io::Result<Report> {
    let pairs = read(path)?;
    let method = "In mb. Goal: as measured, an MI under 2, a capacity under 20 and `grouped-inputs`; with one\n\
                  input delayed, a capacity above 20, and above 900 once it is clear of the rest.";
    let headings = [
        "trace",
        "verdict",
        "MI",
        "capacity",
        "min-entropy",
        "discrete MI",
    ];
    let mut report = Report::new("6. A real trace", method, &headings);
    let chosen = pairs[pairs.len() / 2].0;
    for delay in [0].into_iter().chain(DELAYS_CYCLES) {
        let mut samples = Samples::new();
        for &(input, output) in &pairs {
            let delay = if input == chosen {
                f64::from(delay)
            } else {
                0.0
            };
            samples
                .push(input, output + delay)
                .map_err(io::Error::other)?;
        }
        let found = judge(&samples, 0, true);
        let grouped = found
            .warnings
            .iter()
            .any(|warning| warning.code == "grouped-inputs");
        let (name, met) = match delay {
            0 => (
                "as measured".into(),
                grouped && found.mi_bits < 0.002 && found.capacity_bits < 0.02,
            ),
            _ => {
                let least_bits = if delay == DELAYS_CYCLES[2] { 0.9 } else { 0.02 };
                (
                    format!("input {chosen} + {delay}"),
                    found.capacity_bits > least_bits,
                )
            }
        };
        let bits = [
            found.mi_bits,
            found.capacity_bits,
            found.min_entropy_bits,
            found.discrete_mi_bits,
        ];
        let mut cells = vec![format!("`{}`", found.verdict)];
        cells.extend(bits.map(millibits));
        report.row(&name, &cells, met);
    }
    Ok(report)
}

/// Traces with random inputs. One whose name has `silent` must be closed, and any other a leak.
pub fn random_inputs(paths: &[PathBuf]) -> io::Result<Report> {
    let method = "In mb. Goal: the silent ones are `closed`, and the others are `leak`.";
    let headings = ["trace", "verdict", "plain view", "strongest", "view"];
    let mut report = Report::new("11. Real traces with random inputs", method, &headings);
    for path in paths {
        let mut samples = Samples::new();
        for (input, output) in read(path)? {
            samples.push(input, output).map_err(io::Error::other)?;
        }
        let (found, name) = (
            judge(&samples, 0, false),
            path.file_stem().unwrap_or_default().to_string_lossy(),
        );
        let cells = [
            format!("`{}`", found.verdict),
            millibits(found.paired_mi_bits.unwrap_or(0.0)),
            millibits(found.mi_bits),
            format!("`{}`", found.view),
        ];
        let right = if name.contains("silent") {
            Verdict::Closed
        } else {
            Verdict::Leak
        };
        report.row(&name, &cells, found.verdict == right);
    }
    Ok(report)
}

fn read(path: &Path) -> io::Result<Vec<(u32, f64)>> {
    pairs(path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}

fn pairs(path: &Path) -> io::Result<Vec<(u32, f64)>> {
    let text = String::from_utf8(std::fs::read(path)?)
        .map_err(|_| io::Error::other("this is not text; unpack it first"))?;
    let pair = |(index, line): (usize, &str)| {
        let fields = line.trim().split_once(char::is_whitespace);
        fields
            .and_then(|(input, output)| Some((input.parse().ok()?, output.trim().parse().ok()?)))
            .ok_or_else(|| io::Error::other(format!("line {} is not `input output`", index + 1)))
    };
    let lines = text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty());
    let pairs = lines.map(pair).collect::<io::Result<Vec<_>>>()?;
    if pairs.is_empty() {
        return Err(io::Error::other("there are no `input output` lines"));
    }
    Ok(pairs)
}
