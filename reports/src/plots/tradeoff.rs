//! Each scenario's remaining leakage, and its cost.

use mi_estimator::Verdict;
use tpbench_datasets::{
    ChannelResult, GEOMETRIC_MEAN, Overhead, RAW, Results, SPLASH, Timing, distinct,
    has_unknown_size,
};

use crate::cells;
use crate::grouped::grouped;
use crate::overheads::{Cell, Interval, grid, numbers, rows};

/// One scenario with a cost and at least one measured channel.
pub(super) struct Tradeoff<'a> {
    pub scenario: &'a str,
    /// In the axis's unit.
    pub cost: Interval,
    pub cost_text: String,
    /// The channel with the most MI, of those that leak if any does.
    pub worst: &'a ChannelResult,
    /// The sum of the leaks, if every channel that any scenario measured has a result here.
    pub total_bits: Option<f64>,
    open: usize,
    pub inconclusive: usize,
    closed: usize,
    /// Channels of the run that have no result in this scenario.
    missing: usize,
}

/// The name of the cost, and the scenarios, if there are two to compare.
pub(super) fn of_run(results: &Results) -> Option<(String, Vec<Tradeoff<'_>>)> {
    if results.target.timing == Timing::Untimed {
        return None;
    }
    let mut choices = [by_slowdown(results), by_switch(results)].into_iter();
    choices.find(|(_, tradeoffs)| tradeoffs.len() >= 2)
}

fn by_slowdown(results: &Results) -> (String, Vec<Tradeoff<'_>>) {
    let means =
        (results.overheads.iter()).filter(|o| o.benchmark == SPLASH && o.variant == GEOMETRIC_MEAN);
    let tradeoffs = means.filter_map(|mean| {
        let cell = Cell::of_overhead(mean, results.target.timing);
        let fraction = match &mean.slowdown {
            _ if mean.scenario == RAW => cell.value.map(|_| Interval::default())?,
            Some(slowdown) if slowdown.scenario == RAW => cell.slowdown?,
            _ => return None,
        };
        let text = numbers::slowdown(fraction) + &doubts(mean);
        Tradeoff::new(results, &mean.scenario, fraction.percent(), text)
    });
    let name = format!("{}: mean slowdown (%)", rows::suite(results));
    (name, tradeoffs.collect())
}

fn by_switch(results: &Results) -> (String, Vec<Tradeoff<'_>>) {
    let switches = || results.overheads.iter().filter(|o| o.benchmark == "switch");
    let unit = switches().next().map_or("", |switch| &switch.unit);
    let alike = switches().filter(|o| o.unit == unit);
    let scenarios = grouped(alike.map(|o| (o, &*o.scenario))).into_iter();
    let tradeoffs = scenarios.filter_map(|(scenario, own)| {
        let dearest = own
            .into_iter()
            .max_by(|a, b| a.median.total_cmp(&b.median))?;
        let cell = Cell::of_overhead(dearest, results.target.timing);
        let text = numbers::with_unit(&cell)? + &doubts(dearest);
        Tradeoff::new(results, scenario, cell.value?, text)
    });
    let name = format!("slowest unpadded switch ({})", numbers::unit(unit));
    (name, tradeoffs.collect())
}

fn doubts(overhead: &Overhead) -> String {
    let warnings = overhead.warnings.iter();
    distinct(warnings.map(|w| format!(" {}{}", grid::mark(w), w.code))).concat()
}

impl<'a> Tradeoff<'a> {
    fn new(
        results: &'a Results,
        scenario: &'a str,
        cost: Interval,
        cost_text: String,
    ) -> Option<Self> {
        let channels = cells::channels(results);
        let result = |channel: &&str| {
            let index = cells::find(results, channel, scenario).or_else(|| {
                let baseline = results.plan.baseline(channel);
                cells::find(results, channel, baseline).filter(|_| scenario == RAW)
            })?;
            Some(&results.channels[index])
        };
        let measured: Vec<_> = channels.iter().filter_map(result).collect();
        let having =
            |verdict| (measured.iter().copied()).filter(move |r| r.estimate.verdict == verdict);
        // A baseline that stands in for `raw` may be another kernel, so no sum may hold it.
        let is_whole = (results.channels.iter())
            .all(|other| cells::find(results, &other.channel, scenario).is_some());
        let leaks: Vec<_> = having(Verdict::Leak).collect();
        let total_bits: f64 = leaks.iter().map(|leak| leak.estimate.mi_bits).sum();
        let is_whole = is_whole && !leaks.iter().any(|leak| has_unknown_size(&leak.estimate));
        let candidates = if leaks.is_empty() { &measured } else { &leaks }.iter();
        Some(Self {
            scenario,
            cost,
            cost_text,
            worst: candidates.max_by(|a, b| a.estimate.mi_bits.total_cmp(&b.estimate.mi_bits))?,
            total_bits: is_whole.then_some(total_bits.max(0.0)),
            open: leaks.len(),
            inconclusive: having(Verdict::Inconclusive).count(),
            closed: having(Verdict::Closed).count(),
            missing: channels.len() - measured.len(),
        })
    }

    /// Closed only if every channel of the run was measured here and is closed.
    pub fn verdict(&self) -> Verdict {
        match (self.open, self.inconclusive + self.missing) {
            (0, 0) => Verdict::Closed,
            (0, _) => Verdict::Inconclusive,
            _ => Verdict::Leak,
        }
    }

    pub fn counts(&self) -> String {
        let counts = [
            (self.open, "open"),
            (self.inconclusive, "inconclusive"),
            (self.missing, "not measured"),
            (self.closed, "closed"),
        ];
        let counts = counts.iter().filter(|count| count.0 > 0);
        let counts: Vec<_> = counts
            .map(|(count, state)| format!("{count} {state}"))
            .collect();
        counts.join(", ")
    }
}
