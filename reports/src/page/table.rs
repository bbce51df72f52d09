//! Lays a table out, with verdicts that lead to their results.

use super::html::list;
use crate::table::{Column, Compared, Entry, Table, short_verdict};
use crate::text::{markup, prose};

/// More would not fit a laptop's screen at the usual spacing.
const MOST_ROOMY_COLUMNS: usize = 9;

/// With its words, under a heading of this tag.
pub(super) fn section(tag: &str, table: &Table) -> String {
    let (heading, lead) = (markup(&table.heading), prose(&table.lead));
    let (card, notes) = (card(table), list(&table.notes));
    format!("<{tag}>{heading}</{tag}>\n<p>{lead}</p>\n{card}{notes}")
}

pub(crate) fn card(table: &Table) -> String {
    let dense = table.groups.is_empty() && table.columns.len() > MOST_ROOMY_COLUMNS;
    card_of_class(table, if dense { " dense" } else { "" })
}

/// `classes` are added to the usual ones, so they begin with a space.
pub(super) fn card_of_class(table: &Table, classes: &str) -> String {
    let mut html = format!(
        "<div class=\"card summary{classes}\" tabindex=\"0\" role=\"region\" aria-label=\"{}\"><table>\n<thead>",
        markup(&table.heading)
    );
    if !table.groups.is_empty() {
        html += "<tr class=\"groups\">";
        for (name, span) in &table.groups {
            html += &format!("<th data-group=\"{name}\" colspan=\"{span}\">{name}</th>");
        }
        html += "</tr>";
    }
    html += "<tr>";
    for column in &table.columns {
        let name = markup(&column.name);
        html += &format!("<th scope=\"col\"{}>{name}</th>", class(column));
    }
    html += "</tr></thead>\n<tbody>\n";
    for row in &table.rows {
        html += if row.quoted {
            "<tr class=\"quoted\">"
        } else {
            "<tr>"
        };
        for (column, entry) in table.columns.iter().zip(&row.entries) {
            html += &format!("<td{}>{}</td>", class(column), content(entry));
        }
        html += "</tr>\n";
    }
    html + "</tbody>\n</table></div>\n"
}

fn class(column: &Column) -> &'static str {
    if column.numeric {
        " class=\"number\""
    } else {
        ""
    }
}

fn content(entry: &Entry) -> String {
    match entry {
        Entry::Text(text) => markup(text),
        Entry::Alarm(text) => format!("<span class=\"verdict leak\">{}</span>", markup(text)),
        Entry::Finding(verdict, word) => format!("<span class=\"verdict {verdict}\">{word}</span>"),
        Entry::Compared(cell) => compared(cell),
        Entry::Verdict {
            verdict,
            result,
            detail,
        } => format!(
            "<a class=\"verdict {verdict}\" href=\"#result-{result}\" title=\"{verdict}\">{}</a>{}",
            short_verdict(*verdict),
            match detail.as_str() {
                "" => String::new(),
                detail => format!(" <small>{}</small>", markup(detail)),
            }
        ),
    }
}

pub(crate) fn compared(cell: &Compared) -> String {
    let mut html = String::new();
    if let Some((verdict, link)) = &cell.verdict {
        let link = markup(link);
        html += &format!("<a class=\"verdict {verdict}\" href=\"{link}\">{verdict}</a> ");
    }
    // A narrow column may break before the interval, but not within it.
    let figure = markup(&cell.figure).replace(" [", "</span> <span class=\"figure\">[");
    html += &format!("<span class=\"figure\">{figure}</span>");
    if let Some(mark) = &cell.mark {
        html += &format!(" <strong class=\"differs\">{}</strong>", markup(mark));
    }
    for aside in &cell.asides {
        html += &format!(" <small>{}</small>", markup(aside));
    }
    html
}
