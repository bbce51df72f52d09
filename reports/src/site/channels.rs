//! The matrix of verdicts, and our M beside a published one.

use tpbench_datasets::published::Measure;
use tpbench_datasets::{Cell, ChannelResult, Results, distinct};

use super::column::{self, Column, Run, Source};
use super::{papers, terms};
use crate::cells;
use crate::summary::{self, Compared, Entry, Row, Summary};
use crate::{figures, remarks, views};

/// A channel and a scenario.
pub(super) type Key<'a> = (&'a str, &'a str);

/// With each channel's scenarios together, and its baseline first.
pub(super) fn ordered<'a>(keys: impl IntoIterator<Item = Key<'a>>) -> Vec<Key<'a>> {
    let mut keys = distinct(keys);
    let channels = distinct(keys.iter().map(|key| key.0));
    keys.sort_by_key(|&(channel, scenario)| {
        let place = channels.iter().position(|name| *name == channel);
        (
            place,
            scenario != "raw",
            scenario != cells::papers_baseline(channel),
        )
    });
    keys
}

pub(super) fn keys<'a>(runs: &[Run<'a>]) -> Vec<Key<'a>> {
    ordered(runs.iter().flat_map(|run| cells::all(run.results)))
}

/// A result that has figures, and its index.
pub(super) fn measured<'a>(run: Run<'a>, key: Key) -> Option<(usize, &'a ChannelResult)> {
    let index = cells::find(run.results, key.0, key.1).filter(|_| !run.is_untimed())?;
    Some((index, &run.results.channels[index]))
}

/// What stands in place of figures.
pub(super) fn absence(results: &Results, key: Key) -> &'static str {
    let is_it = |cell: &Cell| (&*cell.channel, &*cell.scenario) == key;
    if cells::find(results, key.0, key.1).is_some() {
        "untimed"
    } else if cells::skipped(results).any(|s| (&*s.what, &*s.scenario) == key) {
        "skipped"
    } else if results.settings.own_cells().any(is_it) {
        "pending"
    } else if results.settings.cells.iter().any(is_it) {
        "in another shard"
    } else {
        "not measured"
    }
}

/// One run's result, set against that of `first`.
pub(super) fn compared(run: Run, first: Run, key: Key) -> Option<Compared> {
    let (index, result) = measured(run, key)?;
    let link = format!("{}/report.html#result-{index}", run.column.key);
    let mut cell = Compared {
        verdict: Some((result.estimate.verdict, link)),
        figure: figures::mi_with_interval(&result.estimate),
        asides: views::aside(&result.estimate).into_iter().collect(),
        ..Compared::default()
    };
    if let Some((_, theirs)) = measured(first, key).filter(|_| run.column.key != first.column.key) {
        terms::channel((run.results, result), (first.results, theirs)).annotate(&mut cell);
    }
    Some(cell)
}

/// A table with these columns, each under its timing source. Its notes say what a reader who has
/// only the table must know of them.
pub(super) fn frame(heading: &str, lead: &str, corner: &str, columns: &[&Column]) -> Summary {
    let names = [corner]
        .into_iter()
        .chain(columns.iter().map(|column| &*column.name));
    let timings = [""]
        .into_iter()
        .chain(columns.iter().map(|column| column.timing()));
    let first = columns.iter().find_map(|column| column.run());
    let apart = |column: &&Column| {
        let (run, first) = column
            .run()
            .zip(first)
            .filter(|(run, first)| run.column.key != first.column.key)?;
        terms::of_runs(run.results, first.results)
    };
    let mut rows = Vec::new();
    if columns.iter().any(|column| apart(column).is_some()) {
        let say = |column| apart(column).map(|why| format!("not compared: {why}"));
        let cells = columns
            .iter()
            .map(|column| Entry::Text(say(column).unwrap_or_default()));
        rows.push(Row {
            quoted: true,
            ..row("with the first run".to_owned(), cells)
        });
    }
    let mut notes = Vec::new();
    for column in columns {
        if let Some((why, first)) = apart(column).zip(first) {
            notes.push(format!(
                "{} is not compared with {}: {why}.",
                column.name, first.column.name
            ));
        }
        let caveats = column.run().map(|run| run.caveats()).unwrap_or_default();
        if !caveats.is_empty() {
            notes.push(format!("{} is {}.", column.name, caveats.join("; ")));
        }
        notes.extend(papers::credit(column));
    }
    Summary {
        heading: heading.to_owned(),
        lead: lead.to_owned(),
        groups: timings.map(|timing| (timing, 1)).collect(),
        columns: names.map(summary::Column::words).collect(),
        rows,
        notes,
    }
}

pub(super) fn row(name: String, cells: impl Iterator<Item = Entry>) -> Row {
    Row::ours([Entry::Text(name)].into_iter().chain(cells).collect())
}

/// Papers have no column here, since the verdicts are ours.
pub(super) fn verdicts(runs: &[Run]) -> Option<Summary> {
    let (&first, keys) = (runs.first()?, keys(runs));
    let columns: Vec<_> = runs.iter().map(|run| run.column).collect();
    let lead = "Mutual information in bits a sample, with its 95% interval.";
    let mut table = frame("Verdicts", lead, "channel, scenario", &columns);
    for &key in &keys {
        let cell = |&run: &Run| match compared(run, first, key) {
            Some(cell) => Entry::Compared(cell),
            None => Entry::text(absence(run.results, key)),
        };
        table
            .rows
            .push(row(format!("{}, {}", key.0, key.1), runs.iter().map(cell)));
    }
    if runs.len() > 1 {
        table.notes.push(format!(
            "A difference from {} is marked only for a leak against a closed channel, or for two \
             leaks whose intervals are disjoint. No mark does not mean equal.",
            first.column.name
        ));
    }
    if runs.iter().any(|run| run.results.settings.mastik.is_some()) {
        table.notes.push(summary::mastik::MEANING.to_owned());
    }
    for run in runs {
        let notice = remarks::plain_alone(run.results);
        (table.notes).extend(notice.map(|notice| format!("{}: {notice}", run.column.name)));
    }
    let estimates = runs.iter().flat_map(|run| &run.results.channels);
    table.notes.extend(remarks::closed_meaning(
        estimates.map(|result| &result.estimate),
    ));
    table.notes.push(
        "A channel that is inconclusive, skipped, pending or not measured may be open.".to_owned(),
    );
    (!keys.is_empty()).then_some(table)
}

/// Has a row for each M that a paper among the columns prints.
pub(super) fn beside_published(columns: &[Column]) -> Option<Summary> {
    let published = |column: &Column| match column.source {
        Source::Paper(_, platform) => &platform.figures[..],
        Source::Run(_) => &[],
    };
    let of_m = |column: &Column| {
        published(column)
            .iter()
            .filter(|figure| figure.measure == Measure::M)
    };
    let keys = columns.iter().flat_map(of_m);
    let keys = ordered(keys.map(|figure| (&*figure.channel, &*figure.scenario)));
    let shown = |column: &&Column| column.run().is_some() || of_m(column).next().is_some();
    let shown: Vec<_> = columns.iter().filter(shown).collect();
    let lead = "M, the kernel-density estimate of Time Protection, in millibits a sample. M0 is \
                the 95% bound on M for a channel that carries nothing.";
    let mut table = frame(
        "M beside published figures",
        lead,
        "channel, scenario",
        &shown,
    );
    for &key in &keys {
        let cell = |column: &&Column| {
            let Some(run) = column.run() else {
                let found = of_m(column).find(|f| (&*f.channel, &*f.scenario) == key);
                return found.map_or(Entry::text("not published"), |figure| {
                    let m0 = figure.m0_mb.map(|mb| format!("M0 {mb}"));
                    with_asides(
                        figure.m_mb.to_string(),
                        m0.into_iter().chain([figure.source.clone()]),
                    )
                });
            };
            let Some((_, result)) = measured(run, key) else {
                return Entry::text(absence(run.results, key));
            };
            result.estimate.paper.map_or(Entry::text("no M"), |paper| {
                let mb = |bits: f64| format!("{:.1}", (bits * 1000.0).max(0.0) + 0.0);
                // A small M from a blind probe must not read as a closed channel.
                let doubt = (result.estimate.verdict == mi_estimator::Verdict::Inconclusive)
                    .then(|| "inconclusive".to_owned());
                let beyond = views::seen_in(&result.estimate).map(|seen| format!("more is {seen}"));
                with_asides(
                    mb(paper.m_bits),
                    [format!("M0 {}", mb(paper.m0_bits))]
                        .into_iter()
                        .chain(doubt)
                        .chain(beyond),
                )
            })
        };
        table
            .rows
            .push(row(format!("{}, {}", key.0, key.1), shown.iter().map(cell)));
    }
    if !column::runs(columns).is_empty() {
        table.notes.push(
            format!("Our M has no part in our verdicts. {}. A paper's platform, senders, inputs, slices and \
             scenarios are its own, so no difference is marked: compare the pattern, not the digits.", views::M_IS_PLAIN)
        );
    }
    (!keys.is_empty()).then_some(table)
}

pub(super) fn with_asides(figure: String, asides: impl IntoIterator<Item = String>) -> Entry {
    Entry::Compared(Compared {
        figure,
        asides: asides.into_iter().collect(),
        ..Compared::default()
    })
}
