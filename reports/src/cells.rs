//! A run as channels against scenarios, whatever the order in which its results came.

use mi_estimator::Verdict;
use tpbench_datasets::{Results, Skipped, distinct};

pub(crate) const FULL_FLUSH: &str = "full-flush";
pub(crate) const PROTECTED: &str = "protected";

const NO_PAD: &str = "protected-no-pad";

/// The scenario in which the paper shows a channel open.
pub(crate) fn papers_baseline(channel: &str) -> &'static str {
    match channel {
        "kernel" => "coloured",
        _ if channel.starts_with("flush-") => NO_PAD,
        _ => "raw",
    }
}

/// The scenario in which the run's target file expects a channel to be open.
pub(crate) fn baseline(results: &Results, channel: &str) -> String {
    results.plan.baseline(channel).to_owned()
}

/// The columns of the paper's tables.
pub(crate) fn main_scenarios(results: &Results, channel: &str) -> [String; 3] {
    [&baseline(results, channel), FULL_FLUSH, PROTECTED].map(str::to_owned)
}

/// Every channel and scenario that is planned, measured or skipped. Some come twice.
pub(crate) fn all(results: &Results) -> impl Iterator<Item = (&str, &str)> {
    let planned = results.settings.cells.iter();
    let (measured, skipped) = (results.channels.iter(), skipped(results));
    planned
        .map(|cell| (&*cell.channel, &*cell.scenario))
        .chain(measured.map(|result| (&*result.channel, &*result.scenario)))
        .chain(skipped.map(|skipped| (&*skipped.what, &*skipped.scenario)))
}

/// The channels that were skipped. Only a benchmark has a variant.
pub(crate) fn skipped(results: &Results) -> impl Iterator<Item = &Skipped> {
    results.skipped.iter().filter(|s| s.variant.is_empty())
}

/// Whether the run is about overheads alone, so that nothing need be said of channels.
pub(crate) fn left_out(results: &Results) -> bool {
    all(results).next().is_none() && crate::overheads::asked_for(results)
}

/// Whether the cell is planned, measured or skipped.
pub(crate) fn has(results: &Results, channel: &str, scenario: &str) -> bool {
    all(results).any(|cell| cell == (channel, scenario))
}

pub(crate) fn verdict(results: &Results, channel: &str, scenario: &str) -> Option<Verdict> {
    find(results, channel, scenario).map(|index| results.channels[index].estimate.verdict)
}

/// The index of a cell's result.
pub(crate) fn find(results: &Results, channel: &str, scenario: &str) -> Option<usize> {
    let mut measured = results.channels.iter();
    measured.position(|result| result.channel == channel && result.scenario == scenario)
}

/// The indices of each measured channel's results: the main scenarios, then the plan's order.
pub(crate) fn by_channel(results: &Results) -> Vec<Vec<usize>> {
    let scenarios = distinct(all(results).map(|cell| cell.1));
    let group = |channel: &str| {
        let mut indices: Vec<_> = (0..results.channels.len())
            .filter(|&index| results.channels[index].channel == channel)
            .collect();
        let main = main_scenarios(results, channel);
        indices.sort_by_key(|&index| {
            let mut order = main.iter().map(String::as_str).chain(scenarios.clone());
            order.position(|scenario| scenario == results.channels[index].scenario)
        });
        indices
    };
    distinct(all(results).map(|cell| cell.0))
        .into_iter()
        .map(group)
        .filter(|indices| !indices.is_empty())
        .collect()
}
