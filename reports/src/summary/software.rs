//! A run on a core with a temporal fence, beside the software-only time protection of the Sabre.

use tpbench_datasets::published::{self, Platform};
use tpbench_datasets::{Results, Timing};

use crate::cells::{self, PROTECTED};
use crate::figures::{count, millibits};
use crate::overheads::rows;
use crate::table::{Column, Row, Table};

const FENCED_BOARD: &str = "cheshire";
const SOFTWARE_ONLY: &str = "paper:time-protection-sabre";
/// That board runs at 0.8 GHz, and ours far slower, so times compare only in cycles.
const SABRE_CYCLES_PER_US: f64 = 800.0;

pub(super) fn summary(results: &Results) -> Option<Table> {
    let timing = results.target.timing;
    if results.target.platform.board != FENCED_BOARD || timing == Timing::Untimed {
        return None;
    }
    let (paper, theirs) = published::dataset(SOFTWARE_ONLY)?;

    let columns = [
        Column::words("in protected"),
        Column::numbers(&format!("fence.t: ours, {timing}")),
        Column::numbers(&format!("Sabre: paper, {}", theirs.timing)),
    ];
    let mut table = Table::new(
        "Beside software-only time protection",
        "The Sabre's kernel must flush by software, colour its cache and clone itself. A \
         channel's figure is M, with M0 in brackets, in millibits a sample.",
        columns,
    );
    for channel in cells::channels(results) {
        table.rows.extend(leak(results, theirs, channel));
    }
    table.rows.extend(pad(results, theirs));
    table.rows.extend(switch(results, theirs));
    let (credit, system) = (paper.credit(), &theirs.system);
    table.notes = vec![
        format!("The paper is {credit}. They measured {system}."),
        "To set our model of the Sabre beside this run, give both runs to `tpbench report`."
            .to_owned(),
    ];
    (!table.rows.is_empty()).then_some(table)
}

fn leak(results: &Results, theirs: &Platform, channel: &str) -> Option<Row> {
    let estimate = cells::estimate(results, channel, PROTECTED)?;
    let [m, m0] = [estimate.paper?.m_bits, estimate.paper?.m0_bits].map(millibits);
    let ours = format!("{}: {m} ({m0})", estimate.verdict);
    let figure = theirs.figure(channel, PROTECTED)?;
    let bound = figure.m0_mb.map(|mb| format!(" ({mb})"));
    let theirs = figure.m_mb.to_string() + &bound.unwrap_or_default();
    Some(Row::of_text([channel, &ours, &theirs]))
}

fn cycles(what: &str, ours: f64, their_us: f64) -> Row {
    let [ours, theirs] =
        [ours, their_us * SABRE_CYCLES_PER_US].map(|cycles| count(cycles.round() as u64));
    Row::of_text([what, &ours, &theirs])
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
    let ours = rows::find(results, ["switch", "l1d", PROTECTED]).filter(|o| o.unit == "cycles")?;
    let cost = theirs.cost("switch", "l1d", PROTECTED)?;
    Some(cycles("unpadded switch (cycles)", ours.median, cost.value?))
}
