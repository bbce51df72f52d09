//! Tables that sum a run up, as plain text that a terminal or a page then lays out.

mod ablation;
pub(crate) mod defences;
pub(crate) mod mastik;
mod paper;
mod requirements;
mod software;
mod switches;

use mi_estimator::Verdict;
use tpbench_datasets::{Results, Timing, published};

use crate::cells;

/// A table with the words that go before and after it.
pub(crate) struct Summary {
    pub heading: String,
    pub lead: String,
    /// Names above the columns, each with the columns that it spans. May be empty.
    pub groups: Vec<(&'static str, usize)>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
}

pub(crate) struct Column {
    pub name: String,
    pub numeric: bool,
}

pub(crate) struct Row {
    /// Whether these are someone else's figures, which belong with the row above.
    pub quoted: bool,
    pub entries: Vec<Entry>,
}

pub(crate) enum Entry {
    Text(String),
    Alarm(String),
    /// A judgement of several results, in the colour of this verdict.
    Finding(Verdict, &'static str),
    Verdict {
        verdict: Verdict,
        /// The index of its result.
        result: usize,
        /// A figure to set beside it. May be empty.
        detail: String,
    },
    Compared(Compared),
}

/// One column's figure in a comparison of runs.
#[derive(Default)]
pub(crate) struct Compared {
    /// With the address of its evidence.
    pub verdict: Option<(Verdict, String)>,
    pub figure: String,
    /// How it differs significantly from the first column's.
    pub mark: Option<String>,
    /// Lesser facts, such as why it is not compared.
    pub asides: Vec<String>,
}

/// The summaries that this run has something to put in.
pub(crate) fn of_run(results: &Results) -> Vec<Summary> {
    let papers = published::on_board(&results.target.platform.board);
    (defences::summaries(results).into_iter())
        .chain(papers.filter_map(|(paper, platform)| paper::summary(results, paper, platform)))
        .chain(software::summary(results))
        .chain(ablation::summary(results))
        .chain(mastik::summary(results))
        .chain(switches::summary(results))
        .chain(requirements::summary(results))
        .collect()
}

/// What a reader must not miss, however little they read.
pub(crate) fn alarm(results: &Results) -> Option<String> {
    switches::alarm(results)
}

/// Says that the figures are not a real machine's, unless they are.
pub(crate) fn provenance(results: &Results) -> Vec<String> {
    let source = match results.target.timing {
        Timing::Hardware => None,
        Timing::Model => Some("This run's figures come from a timing model, not from hardware."),
        Timing::Rtl => Some("This run's figures come from an RTL simulation, not from hardware."),
        Timing::Untimed if crate::overheads::asked_for(results) => {
            Some("This run is untimed: it says nothing about leaks or costs.")
        }
        Timing::Untimed => Some("This run is untimed: it says nothing about leaks."),
    };
    let changes = &results.settings.model;
    let changed = (!changes.is_empty()).then(|| {
        format!(
            "The model was changed for this run: {}.",
            changes.join(", ")
        )
    });
    source
        .map(String::from)
        .into_iter()
        .chain(changed)
        .collect()
}

impl Summary {
    /// A table of plain text, such as a paper printed, with no groups or notes yet.
    pub fn of_text(
        heading: String,
        lead: String,
        heads: Vec<Column>,
        rows: &[Vec<String>],
    ) -> Self {
        let row = |cells: &Vec<String>| Row::ours(cells.iter().map(Entry::text).collect());
        Self {
            heading,
            lead,
            groups: Vec::new(),
            columns: heads,
            rows: rows.iter().map(row).collect(),
            notes: Vec::new(),
        }
    }
}

impl Column {
    pub fn words(name: &str) -> Self {
        let (name, numeric) = (name.to_owned(), false);
        Self { name, numeric }
    }

    pub fn numbers(name: &str) -> Self {
        let (name, numeric) = (name.to_owned(), true);
        Self { name, numeric }
    }
}

impl Row {
    pub fn ours(entries: Vec<Entry>) -> Self {
        let quoted = false;
        Self { quoted, entries }
    }
}

impl Entry {
    /// All that it says, for a format with no badges or links.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) | Self::Alarm(text) => text.clone(),
            Self::Finding(_, word) => (*word).to_owned(),
            Self::Verdict {
                verdict, detail, ..
            } => format!("{} {detail}", short_verdict(*verdict))
                .trim_end()
                .to_owned(),
            Self::Compared(cell) => {
                let verdict = cell
                    .verdict
                    .iter()
                    .map(|(verdict, _)| format!("{verdict} "));
                let rest = cell.mark.iter().chain(&cell.asides);
                let rest = rest.map(|part| format!("; {part}"));
                verdict.chain([cell.figure.clone()]).chain(rest).collect()
            }
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// As `outcome`, with the size of a leak.
    pub fn sized(results: &Results, channel: &str, scenario: &str) -> Self {
        let mut entry = Self::outcome(results, channel, scenario);
        if let Self::Verdict {
            verdict: Verdict::Leak,
            result,
            detail,
        } = &mut entry
        {
            *detail = match results.channels[*result].estimate.mi_bits {
                ..0.001 => "<.001".to_owned(),
                bits => format!("{bits:.3}"),
            };
        }
        entry
    }

    /// A cell's verdict, or why it has none.
    pub fn outcome(results: &Results, channel: &str, scenario: &str) -> Self {
        let mut skipped = cells::skipped(results);
        match cells::find(results, channel, scenario) {
            Some(result) => Self::Verdict {
                verdict: results.channels[result].estimate.verdict,
                result,
                detail: String::new(),
            },
            None if skipped.any(|s| s.what == channel && s.scenario == scenario) => {
                Self::text("skipped")
            }
            None if cells::has(results, channel, scenario) => Self::text("pending"),
            None => Self::text("-"),
        }
    }
}

/// A verdict for a narrow column. [`key`] explains it.
pub(crate) fn short_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Leak => "LEAK",
        Verdict::Closed => "closed",
        Verdict::Inconclusive => "?",
    }
}

fn key(rows: &[Row]) -> Option<String> {
    let mut entries = rows.iter().flat_map(|row| &row.entries);
    entries
        .any(|entry| matches!(entry, Entry::Verdict { verdict, .. } if *verdict == Verdict::Inconclusive))
        .then(|| "? is inconclusive: the channel may be open or closed.".to_owned())
}
