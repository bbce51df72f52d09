//! The spreads of `jitter`, laid out like Tables 1 and 2 of the OpenMCZ paper.

use std::collections::BTreeMap;

use tpbench_datasets::{RAW, distinct};

use super::CostTable;
use super::benchmark::Benchmark;
use super::layouts::worded;

/// A row's name, and how its variant ends.
const SPREADS: [(&str, &str); 2] = [("standard", "deviation"), ("worst", "worst")];
const WORST: &str = "The worst deviation is the greatest less the least.";
/// How a scenario's name ends, and where that puts the kernel and the zone.
const PLACEMENTS: [[&str; 3]; 4] = [
    ["", "SPM", "SPM"],
    ["-kernel-llc", "LLC", "SPM"],
    ["-zone-llc", "SPM", "LLC"],
    ["-both-llc", "LLC", "LLC"],
];

pub(super) fn tables(benchmark: &Benchmark) -> Vec<CostTable> {
    let lead = format!(
        "How far the time from one start of a domain to its next varies, while the other trashes \
         the caches and calls the kernel. {WORST}"
    );
    let dispatch = by_scenario(benchmark, "dispatch");
    let dispatch = worded(dispatch, "Jitter of the dispatch period", &lead);
    let lead = format!(
        "How far the time to process one image varies, after the other domain has trashed the \
         caches. {WORST}"
    );
    let processing = by_placement(benchmark).unwrap_or(by_scenario(benchmark, "processing"));
    vec![dispatch, worded(processing, "Jitter of processing", &lead)]
}

fn scenarios<'a>(benchmark: &Benchmark<'a>, timed: &str) -> Vec<&'a str> {
    let rows = benchmark.rows.iter().filter(|row| row.0.starts_with(timed));
    distinct(rows.map(|row| row.1))
}

fn variant(timed: &str, row: &str) -> String {
    let spread = SPREADS.iter().find(|spread| row.ends_with(spread.0));
    format!("{timed}-{}", spread.map_or("", |spread| spread.1))
}

/// No defence comes first, and then the pads from the shortest.
fn by_scenario(benchmark: &Benchmark, timed: &str) -> CostTable {
    let mut columns = scenarios(benchmark, timed);
    let varied = (benchmark.results.plan.scenarios.iter())
        .filter(|one| one.varies_pad && columns.contains(&&*one.name));
    let pads = BTreeMap::from_iter(varied.map(|one| (one.name.clone(), one.pad_ticks)));
    columns.sort_by_key(|&name| (name != RAW, pads.get(name).unwrap_or(&u64::MAX)));
    let rows = SPREADS.map(|spread| spread.0);
    let mut table = benchmark.table("deviation", &rows, &columns, |row, scenario| {
        let mut cell = benchmark.cell(&variant(timed, row), scenario);
        // The paper's figures go by its own pads, which another clock makes differ from ours.
        let pads = scenario.strip_prefix("pad-").zip(pads.get(scenario));
        (cell.paper).take_if(|_| pads.is_some_and(|(papers, ours)| papers != ours.to_string()));
        cell
    });
    let unnamed = (pads.iter()).filter(|(name, pad)| **name != format!("pad-{pad}"));
    let note = |(name, pad)| format!("In {name}, each switch is padded to {pad} cycles.");
    table.notes.extend(unnamed.map(note));
    table.pad_cycles = pads;
    table
}

/// `None` unless some scenario moves the kernel or the zone out of the scratchpad.
fn by_placement(benchmark: &Benchmark) -> Option<CostTable> {
    let placed = scenarios(benchmark, "processing").into_iter().map(|name| {
        let mut fits = PLACEMENTS.iter().rev();
        fits.find_map(|&[suffix, kernel, zone]| {
            let defence = name.strip_suffix(suffix)?;
            Some((name, format!("{defence}, kernel {kernel}"), zone, suffix))
        })
    });
    let mut placed: Vec<_> = placed.flatten().collect();
    placed.iter().find(|place| !place.3.is_empty())?;
    placed.sort_by_key(|place| {
        let order = PLACEMENTS.iter().position(|known| known[0] == place.3);
        let defence = place.0.strip_suffix(place.3);
        (defence == Some(RAW), defence, order)
    });
    let columns = distinct(placed.iter().map(|place| &*place.1));
    let rows = ["SPM", "LLC"].map(|zone| SPREADS.map(|spread| format!("{zone}, {}", spread.0)));
    let rows: Vec<_> = rows.iter().flatten().map(String::as_str).collect();
    let mut table = benchmark.table("zone, deviation", &rows, &columns, |row, column| {
        let mut places = placed.iter();
        let place = places.find(|place| place.1 == column && row.starts_with(place.2));
        let cell = place.map(|place| benchmark.cell(&variant("processing", row), place.0));
        cell.unwrap_or_default()
    });
    let note = "A row says where the zone that processes the image lies: in the scratchpad \
                (SPM), or behind the last-level cache (LLC).";
    table.notes.push(note.to_owned());
    Some(table)
}
