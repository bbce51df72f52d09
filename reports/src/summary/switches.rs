//! How long domain switches took, and whether the pad covered them.

use tpbench_datasets::{ChannelResult, Results, Timing, published};

use crate::cells;
use crate::figures::{count, timed};
use crate::table::{Column, Entry, Row, Table};

const LONGEST: &str = "longest_switch_ticks";
const PAD: &str = "pad_ticks";
const OVERRUNS: &str = "pad_overruns";
const UNKNOWN: &str = "unknown";

pub(super) fn summary(results: &Results) -> Option<Table> {
    let timing = results.target.timing;
    let lead = match timing {
        Timing::Untimed => "An untimed run cannot tell how long a switch takes.",
        _ => {
            "The longest switch, from the timer's deadline until the kernel is ready, is the \
             least pad needed. Other workloads may need more."
        }
    };
    let columns = [
        Column::words("scenario"),
        Column::numbers("longest switch"),
        Column::numbers("pad"),
        Column::numbers("overruns"),
        Column::words("longest in"),
    ];
    let mut table = Table::new(&timed("Domain switches", timing), lead, columns);
    for scenario in cells::scenarios(results) {
        table.rows.extend(row(results, scenario));
    }
    if !(results.channels.iter()).any(|result| result.facts.contains_key(PAD)) {
        let note =
            "This kernel does not report its pad. If it has one, the longest switch includes it.";
        table.notes.push(note.to_owned());
    }
    for (paper, theirs) in published::on_board(&results.target.platform.board) {
        table.notes.extend(theirs.pad.as_ref().map(|pad| {
            format!(
                "The pad in the paper ({}, {}) is {} µs, for their kernel on {}.",
                paper.venue, pad.source, pad.us, theirs.timing
            )
        }));
    }
    (!table.rows.is_empty()).then_some(table)
}

/// What a reader must not miss, however little they read.
pub(crate) fn alarm(results: &Results) -> Option<String> {
    let overran: Vec<_> = (cells::scenarios(results).into_iter())
        .filter_map(|scenario| {
            let total = overruns(results, scenario).filter(|&total| total > 0)?;
            Some(format!("{} in {scenario}", count(total)))
        })
        .collect();
    let meaning = match results.target.timing {
        Timing::Untimed => "In an untimed run that says nothing about the pad.",
        _ => {
            "A switch that outlasts its pad can leak its length. Set the pad to at least the \
             longest switch."
        }
    };
    (!overran.is_empty()).then(|| format!("PAD OVERRUNS: {}. {meaning}", overran.join(", ")))
}

fn facts<'a>(
    results: &'a Results,
    scenario: &str,
    name: &str,
) -> impl Iterator<Item = (u64, &'a ChannelResult)> {
    let measured = results.channels.iter();
    measured
        .filter(move |result| result.scenario == scenario)
        .filter_map(move |result| Some((*result.facts.get(name)?, result)))
}

fn overruns(results: &Results, scenario: &str) -> Option<u64> {
    let counts = facts(results, scenario, OVERRUNS).map(|fact| fact.0);
    counts.reduce(u64::saturating_add)
}

fn row(results: &Results, scenario: &str) -> Option<Row> {
    let longest = facts(results, scenario, LONGEST).max_by_key(|fact| fact.0);
    let pads = || facts(results, scenario, PAD).map(|fact| fact.0);
    let (pads, overruns) = (pads().min().zip(pads().max()), overruns(results, scenario));
    if longest.is_none() && pads.is_none() && overruns.is_none() {
        return None;
    }
    let longest = longest.filter(|_| results.target.timing != Timing::Untimed);
    let time = |ticks| duration(ticks, results.target.platform.timer.hz);
    let pad = pads.map(|pads| match pads {
        (_, 0) => "none".to_owned(),
        (least, most) if least == most => time(most),
        (least, most) => format!("{} to {}", time(least), time(most)),
    });
    let entries = [
        Entry::or_dash(longest.map(|fact| time(fact.0))),
        Entry::Text(pad.unwrap_or(UNKNOWN.to_owned())),
        match overruns {
            Some(total @ 1..) => Entry::Alarm(format!("{} OVERRAN", count(total))),
            Some(_) if !matches!(pads, Some((_, 0))) => Entry::text("0"),
            None if pads.is_none() => Entry::text(UNKNOWN),
            _ => Entry::or_dash(None),
        },
        Entry::or_dash(longest.map(|fact| fact.1.channel.clone())),
    ];
    Some(Row::new(scenario, entries))
}

/// Rounded up, so that a pad of the printed length is long enough.
fn duration(ticks: u64, hz: u64) -> String {
    if hz == 0 {
        return format!("{} ticks", count(ticks));
    }
    let hundredths_us = (u128::from(ticks) * 100_000_000).div_ceil(u128::from(hz));
    let whole_us = u64::try_from(hundredths_us / 100).unwrap_or(u64::MAX);
    format!("{}.{:02} µs", count(whole_us), hundredths_us % 100)
}
