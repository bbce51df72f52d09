//! Our probes beside Mastik's.

use mi_estimator::Verdict;
use tpbench_datasets::{MASTIK, Results, distinct};

use super::{Column, Entry, Row, Summary, key};
use crate::cells;
use crate::figures;

const OURS: &str = "raw";

/// For any table that has a row of Mastik's.
pub(crate) const MEANING: &str =
    "`mastik` is no defence: it is `raw` again, with Mastik's probe in the place of ours.";

pub(super) fn summary(results: &Results) -> Option<Summary> {
    let theirs = cells::all(results).filter(|cell| results.settings.is_mastik(cell.1));
    let channels = distinct(theirs.map(|cell| cell.0));
    let row = |channel: &&str| {
        let more = match stronger(results, channel) {
            Some(OURS) => "ours",
            Some(MASTIK) => "Mastik",
            Some(neither) => neither,
            None => "-",
        };
        Row::ours(vec![
            Entry::text(*channel),
            entry(results, channel, OURS),
            entry(results, channel, MASTIK),
            Entry::text(more),
        ])
    };
    let rows: Vec<_> = channels.iter().map(row).collect();
    let mut notes = Vec::from_iter(key(&rows));
    notes.extend(missed(results));
    (!rows.is_empty()).then(|| Summary {
        heading: format!(
            "Our probes beside Mastik's ({} timing)",
            results.target.timing
        ),
        lead: format!(
            "{MEANING} Each figure is MI in bits a sample, with its 95% interval. The two take \
             their samples one after the other, so a busy spell can favour either."
        ),
        groups: Vec::new(),
        columns: ["channel", "ours", "Mastik", "carried more"]
            .map(Column::words)
            .into(),
        rows,
        notes,
    })
}

fn entry(results: &Results, channel: &str, scenario: &str) -> Entry {
    let mut entry = Entry::outcome(results, channel, scenario);
    if let Entry::Verdict { result, detail, .. } = &mut entry {
        *detail = figures::mi_with_interval(&results.channels[*result].estimate);
    }
    entry
}

/// The scenario whose leak lies wholly above the other's interval, if both were measured.
fn stronger(results: &Results, channel: &str) -> Option<&'static str> {
    let of = |scenario| Some(&results.channels[cells::find(results, channel, scenario)?].estimate);
    let (ours, theirs) = (of(OURS)?, of(MASTIK)?);
    let pairs = [(OURS, ours, theirs), (MASTIK, theirs, ours)];
    let above = pairs.iter().find(|(_, one, other)| {
        one.verdict == Verdict::Leak && one.mi_lower_bits > other.mi_upper_bits
    });
    Some(above.map_or("not shown", |pair| pair.0))
}

/// A leak is real whichever probe saw it.
fn missed(results: &Results) -> Option<String> {
    let verdict = |channel: &str| {
        cells::find(results, channel, OURS).map(|index| results.channels[index].estimate.verdict)
    };
    let names: Vec<_> = (results.channels.iter())
        .filter(|result| results.settings.is_mastik(&result.scenario))
        .filter(|result| result.estimate.verdict == Verdict::Leak)
        .map(|result| &*result.channel)
        .filter(|channel| verdict(channel).is_some_and(|ours| ours != Verdict::Leak))
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "Mastik found a leak that our probe did not, so take these as open in `{OURS}`: {}.",
            names.join(", ")
        )
    })
}
