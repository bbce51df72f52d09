use mi_estimator::Verdict::{Closed, Inconclusive, Leak};
use tpbench_reports::overheads::tables;
use tpbench_reports::plots::{leakage_against_cost, slowdown_bars};

use super::*;

fn both_halves() -> Results {
    let mut results = costs();
    results.plan.channels = vec![tpbench_datasets::PlannedChannel {
        name: "kernel".into(),
        baseline: "coloured".into(),
        ..Default::default()
    }];
    for (name, scenario, verdict, bits) in [
        ("l1d", "raw", Leak, 2.0),
        ("kernel", "coloured", Leak, 3.0),
        ("l1d", "protected-no-pad", Closed, 0.0),
        ("l1d", "protected", Closed, 0.0),
        ("kernel", "protected", Closed, 0.0),
        ("l1d", "full-flush", Closed, 0.0),
        ("kernel", "full-flush", Inconclusive, 0.02),
    ] {
        channel(&mut results, name, scenario, verdict, bits);
    }
    results
}

/// The verdict of the marker in the key just before this text.
fn marker<'a>(svg: &'a str, text: &str) -> &'a str {
    let before = svg
        .split_once(text)
        .unwrap_or_else(|| panic!("no `{text}` in {svg}"))
        .0;
    let after = before.rsplit_once("data-verdict=\"").unwrap().1;
    after.split_once('"').unwrap().0
}

/// The left end and the length of a bar.
fn bar(svg: &str, name: &str) -> [f64; 2] {
    let after = svg.split_once(&format!("<title>{name}")).unwrap().1;
    [" x=\"", " width=\""].map(|key| {
        let value = after.split_once(key).unwrap().1.split_once('"').unwrap().0;
        value.parse().unwrap()
    })
}

#[test]
fn bars_run_both_ways_from_zero_in_proportion() {
    let charts: Vec<_> = tables(&costs()).iter().filter_map(slowdown_bars).collect();
    assert_eq!(charts.len(), 2);
    let svg = &charts[0];
    assert!(svg.starts_with("<svg xmlns="));
    assert_eq!(svg.matches("<g><title>").count(), 5 * PROGRAMS.len());
    let [zero, up] = bar(svg, "raytrace, colours-50: +12.0%");
    let [left, down] = bar(svg, "radix, colours-50: -4.00%");
    assert!((left + down - zero).abs() < 0.2 && (up / down - 3.0).abs() < 0.05);
    assert_lacks(svg, &["Whiskers", "fill=\"none\""]);

    let mut results = costs();
    spread(&mut results);
    let svg = tables(&results).iter().find_map(slowdown_bars).unwrap();
    assert_has(&svg, &["Whiskers", "fill=\"none\""]);
}

#[test]
fn only_a_scenario_with_every_channel_closed_is_drawn_closed() {
    let svg = leakage_against_cost(&both_halves()).unwrap();
    assert_eq!(marker(&svg, "raw: 0.00%"), "leak");
    assert_eq!(marker(&svg, "protected-no-pad: +1.50%"), "inconclusive");
    assert_eq!(marker(&svg, "protected: +3.00%"), "closed");
    assert_eq!(marker(&svg, "full-flush: +4.50%"), "inconclusive");
    assert_has(
        &svg,
        &[
            ">2 open<",
            "worst: kernel, 3.0000",
            "1 not measured, 1 closed",
            "1 inconclusive, 1 closed",
            "Splash-2-style: mean slowdown",
        ],
    );
}

#[test]
fn the_switch_stands_in_for_the_programs_and_one_scenario_is_no_plot() {
    let mut results = both_halves();
    results.overheads.retain(|o| o.benchmark != "splash");
    let svg = leakage_against_cost(&results).unwrap();
    assert_has(
        &svg,
        &["slowest unpadded switch (µs)", "protected: 40.0 µs"],
    );
    results.overheads.retain(|o| o.scenario == "raw");
    assert_eq!(leakage_against_cost(&results), None);
    assert_eq!(leakage_against_cost(&costs()), None);
}

#[test]
fn the_page_of_both_halves_stands_alone() {
    let html = page(&both_halves());
    assert_has(
        &html,
        &[
            "<h1>Timing channels and overheads",
            "<title>Leakage against cost",
        ],
    );
    assert_lacks(&html, &["<script", "<link", "src=", "url(", "@import"]);
}
