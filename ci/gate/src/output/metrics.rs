//! A run's figures for services that plot them over time.

use serde_json::{Value, json};
use tpbench_datasets::{ChannelResult, Results, Timing};
use tpbench_reports::assumed_reset;
use tpbench_reports::text::printable;
use tpbench_reports::views::seen_in;

use crate::leakage::doubt;

/// The last digit that is shown of an interval.
const LEAST_COST: f64 = 1e-4;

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
    /// What stands for any lower value, where a tracker divides by it.
    floor: f64,
    remark: String,
}

impl Metric {
    /// The lines of `k-lru` are a guarantee.
    fn more_is_better(&self) -> bool {
        self.unit == "lines"
    }
}

fn is_sound(result: &ChannelResult) -> bool {
    doubt(result).is_none() && result.controls.iter().all(|control| control.passed)
}

/// The view of a leak, unless it is the plain one, and what its scenario assumes.
fn remark(run: &Results, result: &ChannelResult) -> String {
    let scenario = run.plan.scenario(&result.scenario);
    let reset = scenario
        .filter(|one| one.assumes_reset)
        .and_then(|_| assumed_reset(run));
    Vec::from_iter(seen_in(&result.estimate).into_iter().chain(reset)).join("; ")
}

impl Metrics {
    pub fn of(run: &Results) -> Self {
        let (target, timing) = (&run.target.name, run.target.timing);
        let name = |what: String| printable(&format!("{target} [{timing}] {what}"));
        let channels = run.channels.iter().map(|result| {
            let metric = Metric {
                name: name(result.cell().to_string()),
                measure: "leakage-bits".to_owned(),
                unit: "bits/sample".to_owned(),
                value: result.estimate.mi_bits,
                lower: result.estimate.mi_lower_bits,
                upper: result.estimate.mi_upper_bits,
                floor: run.settings.resolution_bits,
                remark: remark(run, result),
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
                floor: LEAST_COST,
                remark: String::new(),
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
        // github-action-benchmark throws on an empty list.
        if figures.iter().all(Metric::more_is_better) {
            figures.push(Metric {
                name: name("no sound figure".to_owned()),
                measure: "runs".to_owned(),
                unit: "runs".to_owned(),
                value: 1.0,
                lower: 1.0,
                upper: 1.0,
                floor: 1.0,
                remark: String::new(),
            });
        }
        Self { figures, left_out }
    }

    /// Bencher Metric Format, version 1: each benchmark is a list of its variants.
    pub fn bencher(&self) -> String {
        let entries = self.figures.iter().map(|metric| {
            let bounds = json!({
                "value": metric.value,
                "lower_value": metric.lower,
                "upper_value": metric.upper,
            });
            let variants = json!([{ "measures": { &metric.measure: bounds } }]);
            (metric.name.clone(), variants)
        });
        format!("{:#}\n", Value::Object(entries.collect()))
    }

    /// github-action-benchmark's `customSmallerIsBetter`. It alerts on the ratio of a value to the
    /// last, which means nothing around zero.
    pub fn benchmark_json(&self) -> String {
        let costs = self
            .figures
            .iter()
            .filter(|metric| !metric.more_is_better());
        let entries = costs.map(|metric| {
            // Rounded outwards, so that the interval never claims more than was shown.
            let (lower, upper) = ((metric.lower * 1e4).floor(), (metric.upper * 1e4).ceil());
            let mut entry = json!({
                "name": metric.name,
                "unit": metric.unit,
                "value": metric.value.max(metric.floor),
                "range": format!("[{}, {}]", lower / 1e4, upper / 1e4),
            });
            if !metric.remark.is_empty() {
                entry["extra"] = printable(&metric.remark).into();
            }
            entry
        });
        format!("{:#}\n", Value::Array(entries.collect()))
    }
}
