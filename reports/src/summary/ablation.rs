//! The matrix of channel against missing mechanism.

use mi_estimator::Verdict;
use tpbench_datasets::{ABLATION, Results, Timing, distinct};

use super::{Column, Entry, Row, Summary, key};
use crate::cells::{self, PROTECTED, baseline};

/// The columns' order. A target's own mechanisms follow these.
const MECHANISMS: [&str; 6] = ["flush", "colour", "clone", "prefetch", "pad", "irq"];

pub(super) fn summary(results: &Results) -> Option<Summary> {
    let ablated = || cells::all(results).filter(|cell| cell.1.starts_with(ABLATION));
    ablated().find(|cell| cell.1 != baseline(results, cell.0))?;
    let mut mechanisms = distinct(ablated().map(|cell| &cell.1[ABLATION.len()..]));
    mechanisms.sort_by_key(|name| MECHANISMS.iter().take_while(|known| *known != name).count());
    let mut channels = distinct(cells::all(results).map(|cell| cell.0));
    channels.retain(|&channel| ablated().any(|cell| cell.0 == channel));

    let row = |channel: &str| {
        let mut entries = vec![
            Entry::text(channel),
            Entry::sized(results, channel, PROTECTED),
        ];
        let scenarios = mechanisms.iter().map(|name| format!("{ABLATION}{name}"));
        entries.extend(scenarios.map(|scenario| Entry::sized(results, channel, &scenario)));
        Row::ours(entries)
    };
    let rows: Vec<_> = channels.iter().map(|channel| row(channel)).collect();
    let mut columns = vec![Column::words("channel"), Column::words(PROTECTED)];
    columns.extend((mechanisms.iter()).map(|name| Column::words(&format!("no-{name}"))));
    let timing = results.target.timing;
    let mut notes = Vec::from_iter(key(&rows));
    if timing != Timing::Untimed {
        notes.extend(findings(results, &channels, &mechanisms));
    }
    Some(Summary {
        heading: format!("Which mechanism closes which channel ({timing} timing)"),
        lead: "Each column after `protected` leaves out one mechanism. A leak shows its MI in \
               bits a sample."
            .to_owned(),
        groups: Vec::new(),
        columns,
        rows,
        notes,
    })
}

/// A mechanism gets the credit for a channel only if that channel is closed with it.
fn findings(results: &Results, channels: &[&str], mechanisms: &[&str]) -> Vec<String> {
    let verdict = |channel: &str, scenario: &str| cells::verdict(results, channel, scenario);
    let (closed, others): (Vec<&str>, Vec<&str>) = channels
        .iter()
        .partition(|channel| verdict(channel, PROTECTED) == Some(Verdict::Closed));
    let finding = |mechanism: &&str| {
        let having = |wanted: &[Option<Verdict>]| {
            let scenario = format!("{ABLATION}{mechanism}");
            let mut named = closed.clone();
            named.retain(|channel| wanted.contains(&verdict(channel, &scenario)));
            named.join(", ")
        };
        let reopened = having(&[Some(Verdict::Leak)]);
        let unknown = having(&[Some(Verdict::Inconclusive), None]);
        let found = match (&*reopened, &*unknown) {
            ("", "") => "reopens none of the closed channels".to_owned(),
            ("", unknown) => format!("is unsettled for {unknown}"),
            (reopened, "") => format!("reopens {reopened}"),
            (reopened, unknown) => format!("reopens {reopened}, and is unsettled for {unknown}"),
        };
        format!("Leaving out `{mechanism}` {found}.")
    };
    let mut notes = Vec::new();
    if !closed.is_empty() {
        notes.extend(mechanisms.iter().map(finding));
    }
    if !others.is_empty() {
        notes.push(format!(
            "Not shown to be closed in `protected`, so credited to no mechanism: {}.",
            others.join(", ")
        ));
    }
    notes
}
