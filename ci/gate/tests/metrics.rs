//! What github-action-benchmark is given. It alerts on the ratio of a value to the one before.

use serde_json::{Value, json};
use tpbench_gate::output::Metrics;

/// The values of a run with one closed channel of this MI, and these overheads as unit and median.
fn values(mi_bits: f64, overheads: &[(&str, f64)]) -> Vec<f64> {
    let fixture = include_str!("../../../datasets/tests/format-1/results.json");
    let mut run: Value = serde_json::from_str(fixture).unwrap();
    let mut channel = run["channels"][0].take();
    channel["doubts"] = json!([]);
    let estimate = &mut channel["estimate"];
    (estimate["verdict"], estimate["mi_bits"]) = (json!("closed"), json!(mi_bits));
    (estimate["mi_lower_bits"], estimate["mi_upper_bits"]) = (json!(0.0), json!(0.004));
    estimate["paired_mi_bits"] = json!(mi_bits);
    run["channels"] = json!([channel]);
    let overhead = |(unit, median): &(&str, f64)| {
        json!({"benchmark": "any", "variant": unit, "scenario": "raw", "unit": unit,
               "median": median, "lower": median, "upper": median, "runs": 6})
    };
    run["overheads"] = overheads.iter().map(overhead).collect();
    let text = Metrics::of(&serde_json::from_value(run).unwrap()).benchmark_json();
    let entries: Vec<Value> = serde_json::from_str(&text).unwrap();
    let value = |entry: &Value| entry["value"].as_f64().unwrap();
    entries.iter().map(value).collect()
}

#[test]
fn a_closed_channel_stays_level_at_its_resolution() {
    assert_eq!([values(0.0, &[]), values(0.002, &[])], [[0.01]; 2]);
}

#[test]
fn no_cost_is_zero_or_below() {
    let costs = [("%", 0.0), ("us", -0.3), ("ns", 5.0)];
    assert_eq!(values(0.0, &costs)[1..], [0.0001, 0.0001, 5.0]);
}

#[test]
fn a_count_that_should_be_high_is_not_listed_as_smaller_is_better() {
    assert_eq!(values(0.0, &[("lines", 3.0), ("ns", 5.0)])[1..], [5.0]);
}
