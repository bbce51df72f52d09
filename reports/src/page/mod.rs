//! Pages. Each is one file, with no scripts and nothing to fetch.

pub(crate) mod boots;
mod estimate;
mod evidence;
mod maps;
mod overheads;
pub(crate) mod platform;
pub(crate) mod summary;
pub(crate) mod traces;

use mi_estimator::Verdict;
use tpbench_datasets::{Error, Results, RunDir};

use crate::figures::{self, RESULT_HEADINGS};
use crate::heat_map::{VectorMap, legend};
use crate::text::{markup, prose};
use crate::{cells, remarks, views};
pub use estimate::estimate_page;
pub use maps::Maps;

pub(crate) const STYLE: &str = include_str!("style.css");
const NO_SAMPLES: &str = "<p class=\"notice\">There are no samples to draw.</p>";
pub(crate) const HOW_TO_READ: &str = "Each column is one symbol that the sender chose, and shows how often \
    the probe then measured each time, or each value of the view that the axis names: darker is \
    likelier, and outliers are gathered in the strips above and below. \
    Where all columns look alike the probe learnt little or nothing, \
    and a clear difference between them is information crossing from one domain to the other.";
/// A longer table is folded where summaries stand in for it.
const MAX_UNFOLDED_RESULTS: usize = 40;

/// The page of a run, with heat maps of the samples in `directory`.
pub fn run_page(results: &Results, directory: &RunDir, maps: &mut Maps) -> Result<String, Error> {
    let results = &results.labelled();
    let headline = figures::headline(results);
    let target = &results.target;
    let label = match target.label.as_str() {
        "" => String::new(),
        label => format!(": <span class=\"label\">{}</span>", markup(label)),
    };
    let mut machine = vec![target.platform.cpu.as_str(), &target.kernel.version];
    machine.retain(|part| !part.is_empty());
    let subject = match crate::overheads::asked_for(results) {
        false => "Timing channels",
        true if cells::left_out(results) => "Overheads",
        true => "Timing channels and overheads",
    };
    let mut html = format!(
        "<h1>{subject}{label}</h1>\n<p class=\"lead\">{}<br>{}</p>\n",
        markup(&headline),
        markup(&machine.join(", "))
    );
    let provenance = crate::summary::provenance(results).join(" ");
    if !provenance.is_empty() {
        html += &format!("<p class=\"notice source\">{}</p>\n", markup(&provenance));
    }
    if let Some(notice) = remarks::plain_alone(results) {
        html += &format!("<p class=\"notice\">{}</p>\n", markup(&notice));
    }
    if let Some(alarm) = crate::summary::alarm(results) {
        html += &format!("<p class=\"notice alarm\">{}</p>\n", markup(&alarm));
    }
    if !results.complete {
        html += "<p class=\"notice\">This run is unfinished: whatever is absent below has not been measured.</p>\n";
    }
    html += &boots::section(results);
    let summaries = crate::summary::of_run(results);
    html.extend(summaries.iter().map(summary::section));
    let costs = overheads::section(results);
    html += &costs;
    let every = if costs.is_empty() {
        "Every result"
    } else {
        "Every channel's result"
    };
    let heading = format!("{every} ({} timing)", results.target.timing);
    html += &match results.channels.len() {
        _ if cells::left_out(results) => String::new(),
        _ if summaries.is_empty() && costs.is_empty() => table(results),
        ..=MAX_UNFOLDED_RESULTS => format!("<h2>{heading}</h2>\n{}", table(results)),
        count => format!(
            "<h2>{heading}</h2>\n<details><summary>The table of {count} results</summary>\n{}</details>\n",
            table(results)
        ),
    };
    for remark in remarks::on_run(results) {
        html += &points(remark.heading, &remark.points);
    }
    html += &traces::section(results, directory, maps)?;
    html += &matrices(results, directory, maps)?;
    html += &platform::section(results);
    Ok(document(&headline, &html))
}

/// Each channel's scenarios stand in a strip. Where none has two, the channels share a grid.
fn matrices(results: &Results, directory: &RunDir, maps: &mut Maps) -> Result<String, Error> {
    let channels = cells::by_channel(results);
    if channels.is_empty() {
        return Ok(String::new());
    }
    let strips = channels.iter().any(|indices| indices.len() > 1);
    let mut cards = |indices: &[usize]| -> Result<String, Error> {
        let card = |&index| card(results, index, strips, directory, maps);
        indices.iter().map(card).collect()
    };
    let mut html = format!(
        "<h2>Channel matrices</h2>\n<p>{HOW_TO_READ}</p>\n<div class=\"legend\">{}</div>\n",
        legend()
    );
    if results.channels.iter().any(|own| own.estimate.outputs > 1) {
        html += &format!("<p>{}</p>\n", VectorMap::HOW_TO_READ);
    }
    if !strips {
        let cards = cards(&channels.concat())?;
        return Ok(format!("{html}<div class=\"maps\">\n{cards}</div>\n"));
    }
    html += "<p>A channel's scenarios stand side by side, each with its own output axis. \
             Scroll a row sideways for any that do not fit.</p>\n";
    for indices in &channels {
        html += &format!(
            "<h3>{}</h3>\n<div class=\"maps strip\" tabindex=\"0\">\n{}</div>\n",
            markup(&results.channels[indices[0]].channel),
            cards(indices)?
        );
    }
    Ok(html)
}

fn document(title: &str, body: &str) -> String {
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

/// A list under a heading, or nothing without points.
fn points(heading: &str, points: &[String]) -> String {
    if points.is_empty() {
        return String::new();
    }
    format!("<h3>{heading}</h3>\n{}", list(points))
}

fn list(points: &[String]) -> String {
    if points.is_empty() {
        return String::new();
    }
    let items: Vec<_> = points
        .iter()
        .map(|point| format!("<li>{}</li>\n", prose(point)))
        .collect();
    format!("<ul>\n{}</ul>\n", items.concat())
}

fn table(results: &Results) -> String {
    if results.channels.is_empty() {
        return "<p>No channel has been measured.</p>\n".to_owned();
    }
    let headings = RESULT_HEADINGS.map(|heading| format!("<th scope=\"col\">{heading}</th>"));
    let mut html = format!(
        "<div class=\"card results\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n",
        headings.concat()
    );
    for index in cells::by_channel(results).concat() {
        let result = &results.channels[index];
        let mut cells = figures::result_row(result).map(|cell| markup(&cell));
        cells[0] = format!("<a href=\"#result-{index}\">{}</a>", cells[0]);
        cells[2] = badge(result.estimate.verdict);
        html += "<tr>";
        for (heading, cell) in RESULT_HEADINGS.iter().zip(cells) {
            html += &format!("<td data-heading=\"{heading}\">{cell}</td>");
        }
        html += "</tr>\n";
    }
    html + "</tbody>\n</table></div>\n"
}

fn card(
    results: &Results,
    index: usize,
    folded: bool,
    directory: &RunDir,
    maps: &mut Maps,
) -> Result<String, Error> {
    let (result, target) = (&results.channels[index], &results.target);
    let name = format!("{}, {}", result.channel, result.scenario);
    let (map, vector) = maps.get(result, target.platform.timer.step_ticks, directory)?;
    let map = map.as_ref().map(|map| {
        map.inline(
            &format!("Channel matrix of {name}"),
            crate::defences::output_name(&result.channel),
        )
    });
    let vector = vector.as_ref().map(|vector| vector.inline(&name));
    let view = match result.has_views() {
        true => views::seen_in(&result.estimate),
        false => Some(views::PLAIN_ALONE.to_owned()),
    };
    let mut evidence = definitions(evidence::facts(result));
    if folded && result.controls.iter().all(|control| control.passed) {
        evidence = format!("<details><summary>Evidence</summary>\n{evidence}</details>\n");
    }
    Ok(format!(
        "<section class=\"card\" id=\"result-{index}\">\n<h3><span>{}</span> {}</h3>\n\
         <p class=\"lead\">{} bits, {} timing{}</p>\n{}{}\n{}</section>\n",
        markup(&name),
        badge(result.estimate.verdict),
        figures::mi_with_interval(&result.estimate),
        target.timing,
        view.map_or(String::new(), |view| format!(", {}", markup(&view))),
        map.as_deref().unwrap_or(NO_SAMPLES),
        vector.unwrap_or_default(),
        evidence
    ))
}

fn badge(verdict: Verdict) -> String {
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
