//! The pieces that the pages of a site share.

use super::column::Column;
use crate::page::html::{enclosed, headed};
use crate::text::markup;

pub(super) fn timing_badge(column: &Column) -> String {
    format!(
        "<span class=\"timing\" data-group=\"{0}\">{0}</span>",
        column.timing()
    )
}

/// A plot that leads to its own file.
pub(super) fn image(path: &str, words: &str) -> String {
    format!(
        "<a href=\"{path}\"><img src=\"{path}\" alt=\"{}\"></a>\n",
        markup(words)
    )
}

pub(super) fn image_card(path: &str, words: &str) -> String {
    format!("<div class=\"card\">{}</div>\n", image(path, words))
}

/// Nothing without cards.
pub(super) fn gallery(heading: &str, cards: &str) -> String {
    headed(
        heading,
        &enclosed("<div class=\"maps\">\n", cards, "</div>\n"),
    )
}

/// A list of plain text. These hold labels, so not even backticks mean anything.
pub(super) fn points(points: &[String]) -> String {
    let item = |point: &String| format!("<li>{}</li>\n", markup(point));
    let items: String = points.iter().map(item).collect();
    enclosed("<ul class=\"notes\">\n", &items, "</ul>\n")
}
