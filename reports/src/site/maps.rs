//! The heat maps of each channel, side by side and on one scale.

use mi_estimator::{Samples, Verdict};
use tpbench_datasets::read::Labels;

use super::channels::{self, Key};
use super::column::Run;
use super::pages::{image, timing_badge};
use super::{Error, Files};
use crate::cells::distinct;
use crate::defences::output_name;
use crate::heat_map::{HeatMap, SetPlot};
use crate::page::summary::compared;
use crate::page::{HOW_TO_READ, traces};
use crate::text::markup;

const SCALES: &str = "All maps have one colour scale, and those in a row have one output axis \
    wherever their runs have the same timer. A leak that this axis would flatten is drawn again \
    on its own.";
/// Rows this much coarser than a map's own can make a leak look like none.
const FLATTENING: f64 = 4.0;

pub(super) fn page(runs: &[Run], files: &mut Files) -> Result<String, Error> {
    let mut keys = channels::keys(runs);
    let count = |key: Key| {
        runs.iter()
            .filter_map(|&run| channels::measured(run, key))
            .count()
    };
    keys.retain(|&key| count(key) > 0);
    let mut html = String::new();
    for channel in distinct(keys.iter().map(|key| key.0)) {
        let own: Vec<_> = keys
            .iter()
            .copied()
            .filter(|key| key.0 == channel)
            .collect();
        // Where no two runs share a scenario, it is the scenarios that are being compared.
        if own.iter().all(|&key| count(key) == 1) {
            let cards = own
                .iter()
                .flat_map(|&key| runs.iter().map(move |&run| (run, key)));
            let cards = cards.filter(|&(run, key)| channels::measured(run, key).is_some());
            html += &strip(channel, &cards.collect::<Vec<_>>(), runs[0], files)?;
            continue;
        }
        for key in own {
            let cards: Vec<_> = runs.iter().map(|&run| (run, key)).collect();
            html += &strip(&format!("{}, {}", key.0, key.1), &cards, runs[0], files)?;
        }
    }
    Ok(match html.is_empty() {
        true => html,
        false => format!(
            "<h2>Heat maps</h2>\n<p>{HOW_TO_READ}</p>\n<p>{SCALES}</p>\n{html}{}",
            sets_over_time(runs, files)?
        ),
    })
}

/// Whether a tick means the same in both.
fn share_timer(one: Run, other: Run) -> bool {
    let (one, other) = (&one.results.target, &other.results.target);
    let (timer, theirs) = (&one.platform.timer, &other.platform.timer);
    one.timing == other.timing
        && timer.name == theirs.name
        && timer.hz.abs_diff(theirs.hz) <= timer.hz / 50
}

/// The map of each card, and the first card that has its axis.
fn draw(cards: &[(Run, Key)]) -> Result<Vec<(Option<HeatMap>, usize)>, Error> {
    let leader = |card: &(Run, Key)| cards.iter().position(|other| share_timer(other.0, card.0));
    let mut maps: Vec<_> = cards
        .iter()
        .map(|card| (None, leader(card).unwrap_or(0)))
        .collect();
    for axis in distinct(maps.iter().map(|map| map.1)) {
        let places: Vec<_> = (0..cards.len())
            .filter(|&place| maps[place].1 == axis)
            .collect();
        let samples = |&place: &usize| match channels::measured(cards[place].0, cards[place].1) {
            Some((_, result)) => cards[place].0.directory.read_samples(&result.samples_file),
            None => Ok(Samples::new()),
        };
        let sets: Vec<_> = places.iter().map(samples).collect::<Result<_, _>>()?;
        let step_ticks = cards[axis].0.results.target.platform.timer.step_ticks;
        for (place, map) in places.into_iter().zip(HeatMap::together(&sets, step_ticks)) {
            maps[place].0 = map;
        }
    }
    Ok(maps)
}

fn strip(
    heading: &str,
    cards: &[(Run, Key)],
    first: Run,
    files: &mut Files,
) -> Result<String, Error> {
    let heading = markup(heading);
    let mut html = format!(
        "<h3>{heading}</h3>\n<div class=\"maps strip\" tabindex=\"0\" role=\"region\" aria-label=\"{heading}\">\n"
    );
    for (&(run, key), (map, axis)) in cards.iter().zip(draw(cards)?) {
        let (name, timing) = (&run.column.name, run.column.timing());
        let mut cell = channels::compared(run, first, key);
        if let Some(cell) = &mut cell {
            cell.figure += " bits";
            cell.asides
                .extend((axis > 0).then(|| "another timer, so another output axis".into()));
        }
        let mut pictures = String::new();
        if let Some((map, (_, result))) = map.zip(channels::measured(run, key)) {
            let title = format!("{}, {} ({timing})", key.0, key.1);
            let file = format!("map {} {} {}", key.0, key.1, run.column.key);
            let mut show = |map: &HeatMap, file: &str| {
                let path = files.plot(file, map.file_under(&[&title, name], output_name(key.0)));
                image(&path, &format!("Channel matrix of {title}: {name}"))
            };
            pictures += &show(&map, &file);
            if result.estimate.verdict == Verdict::Leak {
                let samples = run.directory.read_samples(&result.samples_file)?;
                let own = HeatMap::new(
                    &samples,
                    run.results.target.platform.timer.step_ticks,
                    &Labels::new(),
                );
                if let Some(own) =
                    own.filter(|own| own.row_height() * FLATTENING < map.row_height())
                {
                    pictures += "<p>The same leak on its own axis:</p>\n";
                    pictures += &show(&own, &format!("own {file}"));
                }
            }
        }
        html += &format!(
            "<section class=\"card\">\n<h4>{} {}</h4>\n<p>{}</p>\n<div>{pictures}</div></section>\n",
            markup(name),
            timing_badge(run.column),
            cell.map_or_else(
                || channels::absence(run.results, key).to_owned(),
                |cell| compared(&cell)
            ),
        );
    }
    Ok(html + "</div>\n")
}

/// Each run has a scale of its own, since each may have a timer of its own.
fn sets_over_time(runs: &[Run], files: &mut Files) -> Result<String, Error> {
    let mut cards = String::new();
    for run in runs.iter().filter(|run| !run.is_untimed()) {
        let mut plots = Vec::new();
        for result in &run.results.channels {
            if let Some(trace) = &result.trace {
                let samples = run.directory.read_samples(&trace.samples_file)?;
                plots.extend(SetPlot::new(trace, &samples).map(|plot| (result, plot)));
            }
        }
        let scale_ticks = SetPlot::scale_ticks(plots.iter().map(|plot| &plot.1));
        for (result, plot) in plots {
            let cell = format!("{}, {}", result.channel, result.scenario);
            let title = format!("{cell} ({})", run.column.timing());
            let svg = plot.file(&[&title, &run.column.name], scale_ticks);
            let path = files.plot(&format!("sets {cell} {}", run.column.key), svg);
            let words = format!("Sets over time in {title}: {}", run.column.name);
            cards += &format!("<div class=\"card\">{}</div>\n", image(&path, &words));
        }
    }
    Ok(match cards.is_empty() {
        true => cards,
        false => format!(
            "<h2>Cache sets over time</h2>\n<p>{}</p>\n<div class=\"maps\">\n{cards}</div>\n",
            traces::HOW_TO_READ
        ),
    })
}
