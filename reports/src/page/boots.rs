//! The kernel's command lines side by side, each with the mitigations that it gave.

use tpbench_datasets::{Boot, Results, Timing, distinct};

use crate::text::markup;

pub(crate) const HEADING: &str = "Command lines and mitigations";

pub(super) fn section(results: &Results) -> String {
    match &*body(results) {
        "" => String::new(),
        body => format!("<h2>{HEADING}</h2>\n{body}"),
    }
}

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
    let of_mitigation = |name: &String| {
        let account = |boot: &Boot| {
            boot.mitigations
                .get(name)
                .map_or("not told", |text| text)
                .to_owned()
        };
        row(name, boots.iter().map(account))
    };
    let command_lines = boots.iter().map(|boot| match &*boot.command_line {
        "" => "(empty)".to_owned(),
        line => line.to_owned(),
    });
    let mut rows = row("command line", command_lines);
    rows.extend(unlike.iter().copied().map(of_mitigation));

    let mut lead =
        "Each scenario boots the same kernel. This is what the kernel then says of its mitigations"
            .to_owned();
    if results.target.timing == Timing::Untimed {
        lead += ", which it chose for an emulated CPU";
    }
    if unlike.is_empty() && boots.len() > 1 {
        lead += ". <strong>It names no difference between the scenarios</strong>";
    }
    let mut html = format!("<p>{lead}.</p>\n{}", table(boots, &rows));
    if !alike.is_empty() {
        let rows: String = alike.iter().copied().map(of_mitigation).collect();
        html += &format!(
            "<details><summary>Alike in every scenario: {}</summary>\n{}</details>\n",
            alike.len(),
            table(boots, &rows)
        );
    }
    html
}

fn row(name: &str, texts: impl Iterator<Item = String>) -> String {
    let cells: String = texts
        .map(|text| format!("<td>{}</td>", markup(&text)))
        .collect();
    format!("<tr><td>{}</td>{cells}</tr>\n", markup(name))
}

fn table(boots: &[Boot], rows: &str) -> String {
    let heading = |boot: &Boot| format!("<th scope=\"col\">{}</th>", markup(&boot.scenario));
    format!(
        "<div class=\"card summary boots\" tabindex=\"0\" role=\"region\" aria-label=\"{HEADING}\"><table>\n\
         <thead><tr><th scope=\"col\">scenario</th>{}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table></div>\n",
        boots.iter().map(heading).collect::<String>()
    )
}
