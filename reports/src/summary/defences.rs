//! Which defence closes what, and at what price.

use mi_estimator::Verdict;
use tpbench_datasets::{GEOMETRIC_MEAN, PlannedScenario, Results, Timing, distinct};

use super::{Column, Entry, Row, Summary, key};
use crate::cells::{self, baseline, verdict};
use crate::defences;
use crate::overheads::{Cell, grid, numbers, splash};

const CLAIMED: &str = " *";

/// A column's name, the benchmark and variant behind it, and whether it shows the slowdown.
const PRICES: [(&str, &str, &str, bool); 4] = [
    ("programs", splash::NAME, GEOMETRIC_MEAN, true),
    ("null call", "syscall", "null", false),
    ("memory lost", "memory", "frames", false),
    ("large pages lost", "memory", "large-pages", false),
];

pub(crate) fn summaries(results: &Results) -> Vec<Summary> {
    let defences = defences::of_run(results);
    if defences.is_empty() {
        return Vec::new();
    }
    let channels = distinct(cells::all(results).map(|cell| cell.0));
    let matrix = matrix(results, &defences, &channels);
    let timed = results.target.timing != Timing::Untimed;
    let prices = timed.then(|| prices(results, &defences, &channels));
    [matrix].into_iter().chain(prices).collect()
}

fn matrix(results: &Results, defences: &[PlannedScenario], channels: &[&str]) -> Summary {
    let row = |&channel: &&str| {
        let open = match cells::has(results, channel, "raw") {
            true => "raw",
            false => &baseline(results, channel),
        };
        let mut entries = vec![Entry::text(channel), Entry::sized(results, channel, open)];
        for defence in defences {
            let mut entry = Entry::sized(results, channel, &defence.name);
            if let Entry::Verdict { detail, .. } = &mut entry
                && defence.claims.iter().any(|claim| claim == channel)
            {
                *detail = format!("{detail}{CLAIMED}").trim_start().to_owned();
            }
            entries.push(entry);
        }
        Row::ours(entries)
    };
    let rows: Vec<_> = channels.iter().map(row).collect();
    let names = defences.iter().map(|defence| &*defence.name);
    let columns = ["channel", "baseline"].into_iter().chain(names);
    let mut notes = Vec::from_iter(key(&rows));
    if results.target.timing != Timing::Untimed {
        notes.extend(
            defences
                .iter()
                .filter_map(|defence| unmet(results, defence)),
        );
    }
    let described = defences.iter().filter(|defence| !defence.about.is_empty());
    notes.extend(described.map(|defence| format!("`{}`: {}.", defence.name, defence.about)));
    Summary {
        heading: format!(
            "Which defence closes which channel ({} timing)",
            results.target.timing
        ),
        lead: "A * marks a channel that the defence claims to close. A leak shows its MI in bits \
               a sample. The baseline is `raw`, or if this run lacks that, the scenario \
               in which the channel should be open."
            .to_owned(),
        groups: Vec::new(),
        columns: columns.map(Column::words).collect(),
        rows,
        notes,
    }
}

/// The claims that this run did not bear out, with the reason that the target file gives for each.
fn unmet(results: &Results, defence: &PlannedScenario) -> Option<String> {
    // Its reason is of the model as it comes, and says nothing of a changed one or of a board.
    let as_described = results.target.timing == Timing::Model && results.settings.model.is_empty();
    let fault = |claim: &String| match verdict(results, claim, &defence.name) {
        Some(Verdict::Closed) => None,
        Some(Verdict::Leak) => Some(match defence.remains.get(claim).filter(|_| as_described) {
            Some(why) => format!("{claim} still leaks (the target file expects some leak: {why})"),
            None => format!("{claim} still leaks"),
        }),
        _ => cells::has(results, claim, &defence.name)
            .then(|| format!("{claim} is not shown to be closed")),
    };
    let faults: Vec<_> = defence.claims.iter().filter_map(fault).collect();
    (!faults.is_empty()).then(|| {
        format!(
            "Against its claim, in `{}` {}.",
            defence.name,
            faults.join("; ")
        )
    })
}

fn prices(results: &Results, defences: &[PlannedScenario], channels: &[&str]) -> Summary {
    let mut prices = PRICES.to_vec();
    prices.retain(|price| {
        results
            .overheads
            .iter()
            .any(|o| (&*o.benchmark, &*o.variant) == (price.1, price.2))
    });
    let row = |defence: &PlannedScenario| {
        let closed_of = |mut names: Vec<&str>| {
            names.retain(|name| cells::has(results, name, &defence.name));
            let is_closed =
                |name: &str, scenario| verdict(results, name, scenario) == Some(Verdict::Closed);
            let closed = names
                .iter()
                .filter(|name| is_closed(name, &defence.name) && !is_closed(name, "raw"));
            match names.len() {
                0 => "-".to_owned(),
                all => format!("{} of {all}", closed.count()),
            }
        };
        let mut texts = vec![
            defence.name.clone(),
            closed_of(defence.claims.iter().map(String::as_str).collect()),
            closed_of(channels.to_vec()),
        ];
        texts.extend(prices.iter().map(|&(_, benchmark, variant, relative)| {
            price(results, [benchmark, variant, &defence.name], relative).unwrap_or("-".to_owned())
        }));
        Row::ours(texts.into_iter().map(Entry::Text).collect())
    };
    let figures = ["claims closed", "all closed"]
        .into_iter()
        .chain(prices.iter().map(|price| price.0));
    let plain = price(results, ["syscall", "null", "raw"], false);
    let notes = [
        (prices.iter().any(|price| price.1 == splash::NAME)).then(|| {
            format!(
                "`programs` is the mean slowdown of {}, time-shared.",
                splash::suite(results)
            )
        }),
        plain.map(|time| format!("With no defence, a null call takes {time}.")),
    ];
    Summary {
        heading: format!(
            "What each defence closes, and costs ({} timing)",
            results.target.timing
        ),
        lead: "The counts are of this run's channels. One that is closed in `raw` too earns no credit.".to_owned(),
        groups: Vec::new(),
        columns: [Column::words("defence")]
            .into_iter()
            .chain(figures.map(Column::numbers))
            .collect(),
        rows: defences.iter().map(row).collect(),
        notes: notes.into_iter().flatten().collect(),
    }
}

fn price(results: &Results, row: [&str; 3], relative: bool) -> Option<String> {
    let mut all = results.overheads.iter();
    let overhead = all.find(|o| [&*o.benchmark, &o.variant, &o.scenario] == row)?;
    let cell = Cell::of_overhead(overhead, results.target.timing);
    let against = overhead
        .slowdown
        .as_ref()
        .map(|slowdown| &*slowdown.scenario);
    let figure = match relative {
        true if against != Some(splash::TIME_SHARED_BASELINE) => return None,
        true => numbers::slowdown(cell.slowdown?),
        false => format!(
            "{} {}",
            numbers::value(cell.value?),
            numbers::unit(&cell.unit)
        ),
    };
    Some(figure + &grid::marks(&cell))
}
