//! What each column is. It stands on every page, so that no figure is far from its source.

use super::column::{Column, Run, Source};
use super::html::{points, timing_badge};
use crate::page::html::{definitions, folded, headed, notice};
use crate::page::{boots, platform};
use crate::text::markup;
use crate::{overheads, remarks, summary};

/// More cards scroll sideways, or they would push the figures out of sight.
const MAX_WRAPPED_CARDS: usize = 3;

pub(super) fn cards(columns: &[Column]) -> String {
    let first = columns.iter().find_map(Column::run);
    let mut html = match columns.len() {
        ..=MAX_WRAPPED_CARDS => "<div class=\"columns\">\n",
        _ => {
            "<div class=\"columns strip\" tabindex=\"0\" role=\"region\" aria-label=\"Columns\">\n"
        }
    }
    .to_owned();
    for column in columns {
        html += &format!(
            "<section class=\"card\">\n<h2>{} {}</h2>\n",
            markup(&column.name),
            timing_badge(column)
        );
        if let Some((run, first)) = column.run().zip(first) {
            html += &of_run(run, first);
        }
        if let Source::Paper(paper, theirs) = column.source {
            let pad = theirs.pad.as_ref();
            let pad = pad.map(|pad| {
                format!(
                    "A domain switch is padded to {} µs ({}).",
                    pad.us, pad.source
                )
            });
            let notes: Vec<_> = pad.into_iter().chain(theirs.notes.clone()).collect();
            html += &definitions([
                ("system", theirs.system.clone()),
                ("quoted from", paper.credit()),
            ]);
            html += &folded("Notes", &points(&notes));
        }
        html += "</section>\n";
    }
    html += "</div>\n";
    // A card is too narrow for this table.
    for run in columns.iter().filter_map(Column::run) {
        let summary = format!("{}: {}", boots::HEADING, markup(&run.column.name));
        html += &folded(&summary, &boots::body(run.results));
    }
    html
}

fn of_run(run: Run, first: Run) -> String {
    let (results, target) = (run.results, &run.results.target);
    let mut html = definitions([
        ("target", &target.name),
        ("kernel", &target.kernel.version),
        ("CPU", &target.platform.cpu),
        ("started", &results.started),
    ]);
    let mut notice = |class, text: &str| html += &notice(&format!("notice {class}"), text);
    notice("source", &remarks::provenance(results).join(" "));
    notice("", &remarks::plain_alone(results).unwrap_or_default());
    notice("alarm", &summary::alarm(results).unwrap_or_default());
    for caveat in run
        .caveats()
        .iter()
        .filter(|caveat| !caveat.starts_with("untimed"))
    {
        notice("", &format!("This run is {caveat}."));
    }
    if let Some(why) = run.apart_from(first) {
        let name = &first.column.name;
        notice("", &format!("Not compared with {name}: {why}."));
    }
    let commands: Vec<_> = run.recipe.commands.iter().map(|own| markup(own)).collect();
    let recipe = format!("<pre>{}</pre>\n", commands.join("\n")) + &points(&run.recipe.notes);
    html += &folded("Command that reproduces it", &recipe);
    html += &folded("Hardware and settings", &platform::facts(results));
    let remarks = [remarks::on_run, overheads::remarks::on_run].map(|of| of(results));
    let remarks = (remarks.iter().flatten())
        .map(|(title, own)| headed(&format!("<h3>{title}</h3>\n"), &points(own)));
    html += &folded("Warnings and notes", &remarks.collect::<String>());
    let key = &run.column.key;
    html + &format!(
        "<p><a href=\"{key}/report.html\">Its own report</a> · <a href=\"{key}/results.json\">results.json</a></p>\n"
    )
}
