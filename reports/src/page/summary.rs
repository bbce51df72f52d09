//! Lays a summary out as a table whose verdicts lead to their results.

use super::list;
use crate::summary::{Column, Entry, Summary, short_verdict};
use crate::text::{markup, prose};

pub(super) fn section(summary: &Summary) -> String {
    format!("<h2>{}</h2>\n{}", markup(&summary.heading), body(summary))
}

/// All but the heading.
pub(super) fn body(summary: &Summary) -> String {
    let mut html = format!(
        "<p>{}</p>\n<div class=\"card summary\" tabindex=\"0\"><table>\n<thead>",
        prose(&summary.lead)
    );
    if !summary.groups.is_empty() {
        html += "<tr class=\"groups\">";
        for (name, span) in &summary.groups {
            html += &format!("<th colspan=\"{span}\">{name}</th>");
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
    html + "</tbody>\n</table></div>\n" + &list(&summary.notes)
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
