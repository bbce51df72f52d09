//! The pieces that every page is made of.

use mi_estimator::Verdict;

use crate::remarks::Remark;
use crate::text::{markup, prose};

pub(crate) const STYLE: &str = include_str!("style.css");
pub(super) const NO_SAMPLES: &str = "<p class=\"notice\">There are no samples to draw.</p>";

pub(super) fn document(title: &str, body: &str) -> String {
    framed(title, "", STYLE, body)
}

/// `allowed` adds to a policy that lets the page load nothing.
pub(crate) fn framed(title: &str, allowed: &str, style: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'{allowed}\">\n\
         <title>tpbench: {}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n",
        markup(title)
    )
}

pub(super) fn badge(verdict: Verdict) -> String {
    format!("<span class=\"verdict {verdict}\">{verdict}</span>")
}

/// A list of terms and their values, both plain text. Empty values are left out.
pub(crate) fn definitions(
    facts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> String {
    let mut html = "<dl>\n".to_owned();
    for (term, value) in facts {
        if !value.as_ref().is_empty() {
            html += &format!(
                "<dt>{}</dt><dd>{}</dd>\n",
                markup(term.as_ref()),
                markup(value.as_ref())
            );
        }
    }
    html + "</dl>\n"
}

/// Nothing without a body. Both are HTML.
pub(crate) fn headed(heading: &str, body: &str) -> String {
    enclosed(heading, body, "")
}

/// Nothing without a body. All three are HTML.
pub(crate) fn enclosed(before: &str, body: &str, after: &str) -> String {
    match body {
        "" => String::new(),
        _ => [before, body, after].concat(),
    }
}

pub(crate) fn folded(summary: &str, body: &str) -> String {
    let summary = format!("<details><summary>{summary}</summary>\n");
    enclosed(&summary, body, "</details>\n")
}

pub(crate) fn notice(class: &str, text: &str) -> String {
    enclosed(&format!("<p class=\"{class}\">"), &markup(text), "</p>\n")
}

pub(super) fn points((heading, points): &Remark) -> String {
    headed(&format!("<h3>{heading}</h3>\n"), &list(points))
}

pub(super) fn list(points: &[String]) -> String {
    let item = |point: &String| format!("<li>{}</li>\n", prose(point));
    let items: String = points.iter().map(item).collect();
    enclosed("<ul>\n", &items, "</ul>\n")
}
