//! What a reader must know besides the tables of costs.

use tpbench_datasets::{Results, SPLASH, Timing, distinct, published};

use super::{CostTable, grid, rows};
use crate::grouped::grouped;
use crate::remarks::Remark;

/// How to read every table.
pub(crate) fn introduction(results: &Results, tables: &[CostTable]) -> String {
    let runs = || results.overheads.iter().map(|overhead| overhead.runs);
    let method = match runs().min().zip(runs().max()) {
        None => return "No benchmark has been timed.".to_owned(),
        _ if results.target.timing == Timing::Untimed => {
            return "An untimed run shows that the workloads run. Its timings are not costs, \
                    so they are left out."
                .to_owned();
        }
        Some((_, ..=1)) => "Each figure is the median of one run.".to_owned(),
        Some((least, most)) => format!(
            "Each figure is the median of {} independent runs, with {} in brackets.",
            if least == most {
                most.to_string()
            } else {
                format!("{least} to {most}")
            },
            if least < tpbench_datasets::LEAST_RUNS as u64 {
                "their range"
            } else {
                "its 95% interval"
            }
        ),
    };
    let quoted = tables.iter().any(|table| table.paper_timing.is_some());
    match published::on_board(&results.target.platform.board).find(|_| quoted) {
        Some((paper, _)) => format!(
            "{method} The paper is \"{}\" by {}{}. Its scenarios are those of its \
             own kernel, and may use other defences than ours of the same name.",
            paper.title,
            paper.authors,
            match &*paper.doi {
                "" => String::new(),
                doi => format!(", doi:{doi}"),
            }
        ),
        None => method,
    }
}

pub(crate) fn on_run(results: &Results) -> Vec<Remark> {
    let warnings = grid::explained(results.overheads.iter());
    let skipped = grouped(rows::skipped(results)).into_iter();
    let skipped = skipped.map(|(reason, rows)| format!("{}: {reason}", names(results, &rows)));
    let pending: Vec<_> = results.pending_rows().map(rows::key).collect();
    let pending = (!pending.is_empty()).then(|| names(results, &pending));
    vec![
        ("Warnings on overheads", warnings),
        ("Overheads skipped", skipped.collect()),
        ("Overheads still to time", Vec::from_iter(pending)),
    ]
}

/// Names these rows and no others, leaving out the variants or scenarios where all are meant.
fn names(results: &Results, named: &[[&str; 3]]) -> String {
    let mut parts = Vec::new();
    for benchmark in distinct(named.iter().map(|row| row[0])) {
        let named = || named.iter().filter(|row| row[0] == benchmark);
        let others: Vec<_> = rows::all(results)
            .filter(|row| row[0] == benchmark && named().all(|named| named != row))
            .collect();
        let title = match benchmark {
            SPLASH => format!("{benchmark} ({})", rows::suite(results)),
            _ => benchmark.to_owned(),
        };
        if others.is_empty() {
            parts.push(title);
            continue;
        }
        let is_whole =
            |row: &[&str; 3], field: usize| others.iter().all(|o| o[field] != row[field]);
        let whole = |field| distinct(named().filter(|r| is_whole(r, field)).map(|r| r[field]));
        let in_whole_scenarios = named().all(|row| is_whole(row, 2));
        let in_whole_variants = named().all(|row| is_whole(row, 1));
        if in_whole_variants || !in_whole_scenarios && !whole(1).is_empty() {
            parts.push(format!("{title} {}", whole(1).join(", ")));
        }
        if !in_whole_variants && !whole(2).is_empty() {
            parts.push(format!("{title} in {}", whole(2).join(", ")));
        }
        let rest = named().filter(|row| !is_whole(row, 1) && !is_whole(row, 2));
        for (scenario, variants) in grouped(rest.map(|row| (row[1], row[2]))) {
            let variants = distinct(variants).join(", ");
            parts.push(format!("{title} {variants} in {scenario}"));
        }
    }
    parts.join("; ")
}
