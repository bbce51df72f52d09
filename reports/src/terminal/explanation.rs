//! What `tpbench explain` shows.

use mi_estimator::Verdict;
use tpbench_datasets::{Cause, Explanation, PairExplanation, SwitchTimes, has_unknown_size};

use super::layout::{BOLD, COLUMNS, GAP, heading, points};
use super::tables::bare;
use crate::figures::{bits, count, mi_with_interval};
use crate::table::{Column, Entry, Row, Table};
use crate::text::wrap;
use crate::views;

const MOST_ROWS: usize = 16;
const MINOR_SHARE: f64 = 0.01;

pub fn explanation_text(found: &Explanation, colour: bool) -> String {
    let (channel, scenario) = (&found.channel, &found.scenario);
    let answer = match (found.verdict, found.causes.first()) {
        (Verdict::Leak, Some(cause)) => format!("leaks through {}", cause.state),
        (Verdict::Leak, None) => "leaks".to_owned(),
        (verdict, _) => format!("is {verdict}"),
    };
    let headline = format!(
        "{channel} in {scenario} {answer} ({} timing).",
        found.timing
    );
    let mut out = wrap(&headline, COLUMNS, GAP);
    out += &format!("\n{}", bare(&pairs(found), colour));
    let is_minor = |&(number, cause): &(usize, &Cause)| number > 1 && cause.share < MINOR_SHARE;
    let (minor, major): (Vec<_>, Vec<_>) = (1..).zip(&found.causes).partition(is_minor);
    for (number, (_, cause)) in (1..).zip(major) {
        out += &cause_text(number, cause, colour);
    }
    if !minor.is_empty() {
        let states = Vec::from_iter(minor.iter().map(|(_, cause)| &*cause.state)).join(", ");
        let text = format!(
            "Each of these makes under 1% of the difference, and --json says more: {states}."
        );
        out += &heading(&text, GAP, None);
    }
    let carriers = Vec::from_iter(found.pairs.iter().filter_map(carriers));
    let carriers = if found.causes.is_empty() {
        carriers
    } else {
        Vec::new()
    };
    for (title, lines) in [("What carries it", &carriers), ("Notes", &found.notes)] {
        if !lines.is_empty() {
            out += &(heading(title, GAP, colour.then_some(BOLD)) + &points(lines));
        }
    }
    out
}

fn pairs(found: &Explanation) -> Table {
    let columns = ["pair", "verdict", "MI, bits [95% interval]"];
    let mut table = Table::new("", "", columns.map(Column::words));
    for PairExplanation { name, estimate, .. } in &found.pairs {
        let verdict = Entry::Finding(estimate.verdict, estimate.verdict.to_string());
        let size = Entry::text(mi_with_interval(estimate));
        table.rows.push(Row::new(name, [verdict, size]));
    }
    table
}

fn cause_text(number: usize, cause: &Cause, colour: bool) -> String {
    let share = match cause.share {
        ..MINOR_SHARE => "under 1%".to_owned(),
        share => format!("{:.0}%", 100.0 * share),
    };
    let title = format!(
        "{number}. {}: {share} of the twins' difference in the pair `{}`",
        cause.state,
        cause.pairs.first().map_or("", String::as_str)
    );
    let closes = match cause.software_can_close {
        true => "Software can close it.",
        false => "Software cannot close it.",
    };
    let mut lines = vec![
        format!("What differs: {}", cause.differs),
        format!("{closes} {}", cause.remedy),
    ];
    if !cause.rests_on_assumed.is_empty() {
        let keys = cause.rests_on_assumed.join(", ");
        lines.push(format!("This rests on what the model assumes for {keys}."));
    }
    let out = heading(&title, GAP, colour.then_some(BOLD)) + &points(&lines);
    let times = cause
        .switch
        .as_ref()
        .map(|times| bare(&switches(times), colour));
    let times = times
        .iter()
        .flat_map(|table| [""].into_iter().chain(table.lines()));
    times.fold(out, |out, line| {
        out + format!("{GAP}{line}").trim_end() + "\n"
    })
}

fn switches(times: &SwitchTimes) -> Table {
    let columns = [
        "symbol",
        "shortest switch, cycles",
        "longest",
        "longest without its wait",
    ];
    let mut table = Table::new("", "", columns.map(Column::numbers));
    let step = times.by_symbol.len().div_ceil(MOST_ROWS).max(1);
    for one in times.by_symbol.iter().step_by(step) {
        let figures = [
            one.symbol,
            one.least_cycles,
            one.most_cycles,
            one.work_cycles,
        ];
        table.rows.push(Row::of_text(figures.map(count)));
    }
    table
}

fn carriers(pair: &PairExplanation) -> Option<String> {
    let estimate = Some(&pair.estimate)
        .filter(|one| one.verdict == Verdict::Leak && !has_unknown_size(one))?;
    let view = views::aside(estimate).filter(|_| !estimate.is_plain());
    let view = view.unwrap_or_else(|| "seen in each output against its own input".to_owned());
    let outputs = pair.outputs.iter().take(MOST_ROWS);
    let outputs =
        Vec::from_iter(outputs.map(|one| format!("{} ({} bits)", one.output, bits(one.mi_bits))));
    Some(match outputs.is_empty() {
        true => format!("{}: {view}.", pair.name),
        false => format!(
            "{}: {view}. These outputs, each for a group of sets, leak by themselves: {}.",
            pair.name,
            outputs.join(", ")
        ),
    })
}
