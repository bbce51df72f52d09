//! A run on a core with a temporal fence, beside the software-only time protection of the Sabre.

use tpbench_datasets::published::{self, Platform};
use tpbench_datasets::{Results, Timing, distinct};

use super::{Column, Entry, Row, Summary};
use crate::cells::{self, PROTECTED};
use crate::figures::count;

const FENCED_BOARD: &str = "cheshire";
const SOFTWARE_ONLY: &str = "paper:time-protection-sabre";
/// That board runs at 0.8 GHz, and ours far slower, so times compare only in cycles.
const SABRE_CYCLES_PER_US: f64 = 800.0;

pub(super) fn summary(results: &Results) -> Option<Summary> {
    let timing = results.target.timing;
    if results.target.platform.board != FENCED_BOARD || timing == Timing::Untimed {
        return None;
    }
    let (paper, theirs) = published::dataset(SOFTWARE_ONLY)?;
    let channels = distinct(cells::all(results).map(|cell| cell.0));
    let leaks = channels
        .iter()
        .filter_map(|channel| leak(results, theirs, channel));
    let costs = [pad(results, theirs), switch(results, theirs)];
    let rows: Vec<_> = leaks.chain(costs.into_iter().flatten()).collect();
    let columns = [
        Column::words("in protected"),
        Column::numbers(&format!("fence.t: ours, {timing}")),
        Column::numbers(&format!("Sabre: paper, {}", theirs.timing)),
    ];
    (!rows.is_empty()).then(|| Summary {
        heading: "Beside software-only time protection".to_owned(),
        lead: "The Sabre's kernel must flush by software, colour its cache and clone itself. A \
               channel's figure is M, with M0 in brackets, in millibits a sample."
            .to_owned(),
        groups: Vec::new(),
        columns: columns.into(),
        rows,
        notes: vec![
            format!(
                "The paper is {}. They measured {}.",
                paper.credit(),
                theirs.system
            ),
            "To set our model of the Sabre beside this run, give both runs to `tpbench report`."
                .to_owned(),
        ],
    })
}

fn row(what: &str, ours: String, theirs: String) -> Row {
    Row::ours([what.to_owned(), ours, theirs].map(Entry::Text).into())
}

fn leak(results: &Results, theirs: &Platform, channel: &str) -> Option<Row> {
    let estimate = &results.channels[cells::find(results, channel, PROTECTED)?].estimate;
    let ours = estimate.paper?;
    let figure = theirs.figure(channel, PROTECTED)?;
    let bound = figure
        .m0_mb
        .map(|mb| format!(" ({mb})"))
        .unwrap_or_default();
    let [m, m0] = [ours.m_bits, ours.m0_bits].map(|bits| (bits * 1000.0).max(0.0) + 0.0);
    Some(row(
        channel,
        format!("{}: {m:.1} ({m0:.1})", estimate.verdict),
        format!("{}{bound}", figure.m_mb),
    ))
}

fn cycles(what: &str, ours: f64, their_us: f64) -> Row {
    let [ours, theirs] =
        [ours, their_us * SABRE_CYCLES_PER_US].map(|cycles| count(cycles.round() as u64));
    row(what, ours, theirs)
}

fn pad(results: &Results, theirs: &Platform) -> Option<Row> {
    let protected = results
        .channels
        .iter()
        .filter(|result| result.scenario == PROTECTED);
    let ours = protected
        .filter_map(|result| result.facts.get("pad_ticks"))
        .max()?;
    Some(cycles(
        "pad (cycles)",
        *ours as f64,
        theirs.pad.as_ref()?.us,
    ))
}

fn switch(results: &Results, theirs: &Platform) -> Option<Row> {
    let wanted = ["switch", "l1d", PROTECTED, "cycles"];
    let mut overheads = results.overheads.iter();
    let ours = overheads.find(|o| [&*o.benchmark, &o.variant, &o.scenario, &o.unit] == wanted)?;
    let cost = theirs.cost("switch", "l1d", PROTECTED)?;
    Some(cycles("unpadded switch (cycles)", ours.median, cost.value?))
}
