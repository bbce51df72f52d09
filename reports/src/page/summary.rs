//! Lays a summary out as a table whose verdicts lead to their results.

use super::list;
use crate::summary::{Column, Compared, Entry, Summary, short_verdict};
use crate::text::{markup, prose};

/// More would not fit a laptop's screen at the usual spacing.
const MOST_ROOMY_COLUMNS: usize = 9;

pub(super) fn section(summary: &Summary) -> String {
    format!("<h2>{}</h2>\n{}", markup(&summary.heading), body(summary))
}

/// All but the heading.
pub(super) fn body(summary: &Summary) -> String {
    let lead = prose(&summary.lead);
    format!("<p>{lead}</p>\n{}{}", table(summary), list(&summary.notes))
}

pub(crate) fn table(summary: &Summary) -> String {
    let dense = summary.groups.is_empty() && summary.columns.len() > MOST_ROOMY_COLUMNS;
    let dense = if dense { " dense" } else { "" };
    let mut html = format!(
        "<div class=\"card summary{dense}\" tabindex=\"0\" role=\"region\" aria-label=\"{}\"><table>\n<thead>",
        markup(&summary.heading)
    );
    if !summary.groups.is_empty() {
        html += "<tr class=\"groups\">";
        for (name, span) in &summary.groups {
            html += &format!("<th data-group=\"{name}\" colspan=\"{span}\">{name}</th>");
        }
        html += "</tr>";
    }
    html += "<tr>";
    for column in &summary.columns {
        let name = markup(&column.name);
        html += &format!("<th scope=\"col\"{}>{name}</th>", class(column));
    }
    html += "</tr></thead>\n<tbody>\n";
    for row in &summary.rows {
        html += if row.quoted {
            "<tr class=\"quoted\">"
        } else {
            "<tr>"
        };
        for (column, entry) in summary.columns.iter().zip(&row.entries) {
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
