//! Our results and a paper's, laid out like Tables 3 and 4 of Time Protection.

use tpbench_datasets::published::{Measure, Paper, Platform};
use tpbench_datasets::{Channel, Results, Timing, distinct};

use super::{Column, Entry, Row, Summary, key};
use crate::cells::{self, FULL_FLUSH, PROTECTED, baseline, main_scenarios, papers_baseline};
use crate::figures::count;
use crate::views::M_IS_PLAIN;

const FULL_FLUSH_COLUMNS: std::ops::Range<usize> = 5..8;
const DISCRETE: &str = "The paper's figure is not M, but the discrete MI of a sender of one bit, so \
                        1,000 is its most.";

pub(super) fn summary(results: &Results, paper: &Paper, theirs: &Platform) -> Option<Summary> {
    let shown = cells::all(results).filter(|cell| {
        main_scenarios(results, cell.0)
            .iter()
            .any(|main| main == cell.1)
    });
    let mut channels = distinct(shown.map(|cell| cell.0));
    channels.retain(|channel| !Channel::named(channel).is_ok_and(|one| one.optional));
    if channels.is_empty() {
        return None;
    }
    let mut rows: Vec<_> = channels
        .iter()
        .flat_map(|channel| [Some(our_row(results, channel)), their_row(theirs, channel)])
        .flatten()
        .collect();

    let mut columns = vec![Column::words("channel"), Column::words("source")];
    for _ in 0..3 {
        columns.push(Column::words("verdict"));
        columns.extend(["M", "M0"].map(Column::numbers));
    }
    let mut groups = vec![("", 2), ("baseline", 3), (FULL_FLUSH, 3), (PROTECTED, 3)];
    let theirs_flush = theirs
        .figures
        .iter()
        .any(|figure| figure.scenario == FULL_FLUSH);
    if !theirs_flush && cells::all(results).all(|cell| cell.1 != FULL_FLUSH) {
        groups.remove(2);
        columns.drain(FULL_FLUSH_COLUMNS);
        for row in &mut rows {
            row.entries.drain(FULL_FLUSH_COLUMNS);
        }
    }
    let discrete = theirs
        .figures
        .iter()
        .any(|figure| figure.measure == Measure::Discrete);
    let method = match results.target.timing {
        Timing::Untimed => "An untimed run has no M to compare.",
        _ => {
            "Our M and M0 use the paper's estimator, and have no part in our verdict. \
             The senders, probes and sample counts differ, so compare the pattern, not the digits."
        }
    };
    let notes = [
        key(&rows),
        Some(baselines(results, &channels)),
        other_baselines(results, &channels).filter(|_| theirs_flush),
        discrete.then(|| DISCRETE.to_owned()),
        Some(method.to_owned()),
        beyond_m(results, &channels),
        Some(credit(paper, theirs, &channels)),
    ];
    Some(Summary {
        heading: "Beside the paper".to_owned(),
        lead: "In millibits (mb) a sample. M is mutual information, and M0 the 95% bound on M \
               for a channel that carries nothing."
            .to_owned(),
        groups,
        columns,
        rows,
        notes: notes.into_iter().flatten().collect(),
    })
}

/// A small M beside a leak would otherwise read as a contradiction.
fn beyond_m(results: &Results, channels: &[&str]) -> Option<String> {
    let named: Vec<_> = (results.channels.iter())
        .filter(|own| !own.estimate.is_plain() && channels.contains(&&*own.channel))
        .filter(|own| main_scenarios(results, &own.channel).contains(&own.scenario))
        .map(|own| format!("{}/{}", own.channel, own.scenario))
        .collect();
    (!named.is_empty()).then(|| {
        format!(
            "{M_IS_PLAIN}. Another view shows more of {}.",
            named.join(", ")
        )
    })
}

fn our_row(results: &Results, channel: &str) -> Row {
    let timing = results.target.timing;
    let mut entries = vec![Entry::text(channel), Entry::text(format!("ours, {timing}"))];
    for scenario in &main_scenarios(results, channel) {
        let estimate = cells::find(results, channel, scenario)
            .filter(|_| timing != Timing::Untimed)
            .and_then(|index| results.channels[index].estimate.paper);
        let figures = [estimate.map(|e| e.m_bits), estimate.map(|e| e.m0_bits)];
        entries.push(Entry::outcome(results, channel, scenario));
        entries.extend(figures.map(|bits| millibits(bits.map(|bits| bits * 1000.0), Some(1))));
    }
    Row::ours(entries)
}

fn their_row(theirs: &Platform, channel: &str) -> Option<Row> {
    let figures = [papers_baseline(channel), FULL_FLUSH, PROTECTED]
        .map(|scenario| theirs.figure(channel, scenario));
    let figures = [
        figures[0].or(theirs.figure(channel, "raw")),
        figures[1],
        figures[2],
    ];
    let source = format!("paper, {}", theirs.timing);
    let mut entries = vec![Entry::text(""), Entry::text(source)];
    for figure in figures {
        entries.extend([
            Entry::text(""),
            millibits(figure.map(|figure| figure.m_mb), None),
            millibits(figure.and_then(|figure| figure.m0_mb), None),
        ]);
    }
    let quoted = true;
    (figures.iter().any(Option::is_some)).then_some(Row { quoted, entries })
}

/// Without `decimals` a figure keeps its own, so that a quoted one gains no precision.
fn millibits(mb: Option<f64>, decimals: Option<usize>) -> Entry {
    Entry::Text(match (mb, decimals) {
        (None, _) => "-".to_owned(),
        (Some(mb @ 999.95..), _) => count(mb.round() as u64),
        (Some(mb), Some(decimals)) => format!("{:.decimals$}", mb.max(0.0) + 0.0),
        (Some(mb), None) => mb.to_string(),
    })
}

fn other_baselines(results: &Results, channels: &[&str]) -> Option<String> {
    let mut named = channels.to_vec();
    named.retain(|channel| channel.starts_with("flush-") && baseline(results, channel) == "raw");
    (!named.is_empty()).then(|| {
        format!(
            "The paper's baseline for {} is a kernel that flushes and does not pad. This target has \
             no such scenario, so the two baselines do not compare.",
            named.join(" and ")
        )
    })
}

fn baselines(results: &Results, channels: &[&str]) -> String {
    let baseline = |channel: &str| baseline(results, channel);
    let parts: Vec<_> = distinct(channels.iter().map(|channel| baseline(channel)))
        .into_iter()
        .filter(|scenario| scenario != "raw")
        .map(|scenario| {
            let mut named = channels.to_vec();
            named.retain(|channel| baseline(channel) == scenario);
            format!("`{scenario}` for {}", named.join(" and "))
        })
        .collect();
    match parts.is_empty() {
        true => "The baseline is `raw`.".to_owned(),
        false => format!("The baseline is {}, otherwise `raw`.", parts.join(", ")),
    }
}

fn credit(paper: &Paper, theirs: &Platform, channels: &[&str]) -> String {
    let quoted = || {
        let figures = theirs.figures.iter();
        figures.filter(|figure| channels.contains(&&*figure.channel))
    };
    let mut sources: Vec<_> = distinct(quoted().map(|figure| &figure.source))
        .into_iter()
        .map(|source| {
            let from_source = quoted().filter(|figure| figure.source == *source);
            let named = distinct(from_source.map(|figure| &*figure.channel));
            format!("{source} for {}", named.join(", "))
        })
        .collect();
    let mut absent = channels.to_vec();
    absent.retain(|&channel| quoted().all(|figure| figure.channel != channel));
    if !absent.is_empty() {
        sources.push(format!("none on this board for {}", absent.join(", ")));
    }
    let (credit, sources) = (paper.credit(), sources.join("; "));
    format!(
        "The paper is {credit}. They measured {}. Their figures: {sources}.",
        theirs.system
    )
}
