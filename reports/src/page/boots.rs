//! The kernel's command lines side by side, each with the mitigations that it gave.

use tpbench_datasets::{Boot, Results, Timing, distinct};

use super::html::folded;
use super::table::card_of_class;
use crate::table::{Column, Entry, Row, Table};

pub(crate) const HEADING: &str = "Command lines and mitigations";

/// Empty where the run booted no kernel.
pub(crate) fn body(results: &Results) -> String {
    let boots = &results.target.platform.boots;
    if boots.is_empty() {
        return String::new();
    }
    let names = distinct(boots.iter().flat_map(|boot| boot.mitigations.keys()));
    let (alike, unlike): (Vec<_>, Vec<_>) = names.into_iter().partition(|&name| {
        let first = boots[0].mitigations.get(name);
        boots.len() > 1 && boots.iter().all(|boot| boot.mitigations.get(name) == first)
    });
    let row = |name: &str, of: &dyn Fn(&Boot) -> &str| {
        Row::new(name, boots.iter().map(of).map(Entry::text))
    };
    let card = |first: Option<Row>, names: &[&String]| {
        let mut table = Table::new(HEADING, "", [Column::words("scenario")]);
        table
            .columns
            .extend(boots.iter().map(|boot| Column::words(&boot.scenario)));
        table.rows.extend(first);
        for &name in names {
            table.rows.push(row(name, &|boot| {
                boot.mitigations.get(name).map_or("not told", |text| text)
            }));
        }
        card_of_class(&table, " boots")
    };
    let command_lines = row("command line", &|boot| match &*boot.command_line {
        "" => "(empty)",
        line => line,
    });

    let mut lead =
        "Each scenario boots the same kernel. This is what the kernel then says of its mitigations"
            .to_owned();
    if results.target.timing == Timing::Untimed {
        lead += ", which it chose for an emulated CPU";
    }
    if unlike.is_empty() && boots.len() > 1 {
        lead += ". <strong>It names no difference between the scenarios</strong>";
    }
    let mut html = format!("<p>{lead}.</p>\n{}", card(Some(command_lines), &unlike));
    if !alike.is_empty() {
        let summary = format!("Alike in every scenario: {}", alike.len());
        html += &folded(&summary, &card(None, &alike));
    }
    html
}
