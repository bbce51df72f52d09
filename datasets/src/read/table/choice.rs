//! The columns that an option names: `time`, `2,4` or `a..z`.

use super::column::{Column, Columns};
use crate::read::fault::{Fault, list, quote, refuse};

pub(super) fn parse<'a>(all: &'a [Column], choice: Option<&str>) -> Result<Columns<'a>, Fault> {
    // A name may itself hold a comma.
    if let Some(Ok(at)) = choice.map(|choice| find(all, choice)) {
        return Ok(vec![&all[at]]);
    }
    let mut columns = Vec::new();
    for part in choice.iter().flat_map(|choice| choice.split(',')) {
        let (first, last) = part.split_once("..").unwrap_or((part, part));
        match all.get(find(all, first.trim())?..=find(all, last.trim())?) {
            Some(range @ [_, ..]) => columns.extend(range),
            _ => refuse!("the range {} runs backwards", quote(part); "swap its ends"),
        }
    }
    Ok(columns)
}

/// A column by its number from 1, or by its name in any case.
fn find(all: &[Column], choice: &str) -> Result<usize, Fault> {
    let is_alike = |column: &&Column| column.name.to_lowercase() == choice.to_lowercase();
    let mut found: Vec<_> = all.iter().filter(is_alike).collect();
    if found.iter().any(|column| column.name == choice) {
        found.retain(|column| column.name == choice);
    }
    match (choice.parse::<usize>(), &found[..]) {
        (Ok(number), _) if (1..=all.len()).contains(&number) => Ok(number - 1),
        (_, [column]) => Ok(column.at),
        (_, [_, ..]) => {
            refuse!("several columns are named {}", quote(choice); "choose the column by its number, from 1")
        }
        _ => refuse!("there is no column {}", quote(choice);
            "give a name, or a number from 1 to {}; the columns are {}", all.len(), list(all.iter().map(Column::title))),
    }
}

/// The choice that names these columns.
pub(super) fn of(columns: &[&Column]) -> String {
    let part = |run: &[&Column]| match run {
        [first, .., last] => format!("{}..{}", first.at + 1, last.at + 1),
        _ => (run[0].at + 1).to_string(),
    };
    Vec::from_iter(columns.chunk_by(|a, b| a.at + 1 == b.at).map(part)).join(",")
}
