//! A run's figures for services that plot them over time.

use serde_json::{Value, json};
use tpbench_datasets::{ChannelResult, Results, Timing};
use tpbench_reports::text::printable;

use crate::leakage::doubt;

/// The figures of a run that can be trusted. A tracker would show any other as a sound one.
pub struct Metrics {
    figures: Vec<Metric>,
    /// The results that are untimed or in doubt.
    pub left_out: Vec<String>,
}

struct Metric {
    /// It has the timing source, so that a model's figure never continues a board's series.
    name: String,
    /// Bencher keeps one unit for each measure.
    measure: String,
    unit: String,
    value: f64,
    lower: f64,
    upper: f64,
}

fn is_sound(result: &ChannelResult) -> bool {
    doubt(result).is_none() && result.controls.iter().all(|control| control.passed)
}

impl Metrics {
    pub fn of(run: &Results) -> Self {
        let (target, timing) = (&run.target.name, run.target.timing);
        let name = |what: String| printable(&format!("{target} [{timing}] {what}"));
        let channels = run.channels.iter().map(|result| {
            let metric = Metric {
                name: name(format!("{} in {}", result.channel, result.scenario)),
                measure: "leakage-bits".to_owned(),
                unit: "bits/sample".to_owned(),
                value: result.estimate.mi_bits,
                lower: result.estimate.mi_lower_bits,
                upper: result.estimate.mi_upper_bits,
            };
            (metric, is_sound(result))
        });
        let overheads = run.overheads.iter().map(|overhead| {
            let unit = printable(&overhead.unit);
            let metric = Metric {
                name: name(overhead.row().to_string()),
                measure: format!("cost-{unit}"),
                unit,
                value: overhead.median,
                lower: overhead.lower,
                upper: overhead.upper,
            };
            // A noisy interval is wide, but it holds.
            let mut warnings = overhead.warnings.iter();
            (metric, warnings.all(|warning| warning.code == "noisy"))
        });
        let (mut figures, mut left_out) = (Vec::new(), Vec::new());
        for (metric, is_sound) in channels.chain(overheads) {
            match is_sound && timing != Timing::Untimed && metric.lower <= metric.upper {
                true => figures.push(metric),
                false => left_out.push(metric.name),
            }
        }
        Self { figures, left_out }
    }

    /// Bencher Metric Format.
    pub fn bencher(&self) -> String {
        let entries = self.figures.iter().map(|metric| {
            let bounds = json!({
                "value": metric.value,
                "lower_value": metric.lower,
                "upper_value": metric.upper,
            });
            (metric.name.clone(), json!({ &metric.measure: bounds }))
        });
        format!("{:#}\n", Value::Object(entries.collect()))
    }

    /// github-action-benchmark's `customSmallerIsBetter`.
    pub fn benchmark_json(&self) -> String {
        let entries = self.figures.iter().map(|metric| {
            // Rounded outwards, so that the interval never claims more than was shown.
            let (lower, upper) = ((metric.lower * 1e4).floor(), (metric.upper * 1e4).ceil());
            json!({
                "name": metric.name,
                "unit": metric.unit,
                "value": metric.value,
                "range": format!("[{}, {}]", lower / 1e4, upper / 1e4),
            })
        });
        format!("{:#}\n", Value::Array(entries.collect()))
    }
}
