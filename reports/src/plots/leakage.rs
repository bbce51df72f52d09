//! Sets each scenario's remaining leakage against its cost.

use mi_estimator::Verdict;
use tpbench_datasets::Results;

use super::canvas::{Axis, Canvas, GRID, INK, LINE, MARGIN, WIDTH};
use super::tradeoff::{self, Tradeoff};
use crate::figures;
use crate::text::shorten;

const LEFT: f64 = 62.0;
const RIGHT: f64 = 348.0;
/// Keeps points at either end clear of the frame.
const INSET: f64 = 14.0;
const HEIGHT: f64 = 180.0;
const TOTALS_HEIGHT: f64 = 200.0;
/// The MI axis is logarithmic, since a small leak is still a leak.
const DECADES: [&str; 5] = ["≤0.001", "0.01", "0.1", "1", "10"];
const LEAST_BITS: f64 = 0.001;
const KEY_INDENT: f64 = 22.0;
const AXIS_NAME_COLUMNS: usize = 50;

/// `None` unless two scenarios have both a cost and a measured channel.
pub fn leakage_against_cost(results: &Results) -> Option<String> {
    let (cost_name, tradeoffs) = tradeoff::of_run(results)?;
    let title = figures::timed("Leakage against cost", results.target.timing);
    let mut canvas = Canvas::headed(&title);
    let top = canvas.y + LINE;
    let bottom = top + HEIGHT;
    let decades = (DECADES.len() - 1) as f64;
    let y = |bits: f64| {
        bottom - HEIGHT * ((bits.max(LEAST_BITS) / LEAST_BITS).log10() / decades).min(1.0)
    };
    for (decade, label) in DECADES.iter().enumerate() {
        let y = bottom - HEIGHT * decade as f64 / decades;
        canvas.line((LEFT, y), (RIGHT, y), GRID);
        canvas.text(LEFT - 4.0, y, "end", label);
    }
    canvas.upright(top + HEIGHT / 2.0, "worst channel's MI (bits a sample)");
    let costs = tradeoffs.iter().flat_map(|s| s.cost.points());
    let axis = Axis::new(costs, LEFT + INSET, RIGHT - INSET);
    axis.draw(&mut canvas, top, bottom + 8.0);

    let place = |s: &Tradeoff| match &s.worst.estimate {
        mi if tpbench_datasets::has_unknown_size(mi) => {
            (axis.x(s.cost.median), y(mi.mi_upper_bits))
        }
        mi => (axis.x(s.cost.median), y(mi.mi_bits)),
    };
    for tradeoff in &tradeoffs {
        let ((at_x, at_y), cost, mi) = (place(tradeoff), tradeoff.cost, &tradeoff.worst.estimate);
        canvas.line((axis.x(cost.lower), at_y), (axis.x(cost.upper), at_y), INK);
        canvas.line(
            (at_x, y(mi.mi_lower_bits)),
            (at_x, y(mi.mi_upper_bits)),
            INK,
        );
    }
    // A closed scenario must not cover one that is not.
    for verdict in [Verdict::Closed, Verdict::Inconclusive, Verdict::Leak] {
        for tradeoff in tradeoffs.iter().filter(|s| s.verdict() == verdict) {
            canvas.shapes += &marker(verdict, place(tradeoff));
        }
    }
    let places: Vec<_> = tradeoffs.iter().map(place).collect();
    number(&mut canvas, &places);

    key(&mut canvas, bottom, &cost_name, &tradeoffs, |tradeoff| {
        let bits = figures::mi_with_interval(&tradeoff.worst.estimate);
        format!("worst: {}, {bits} bits", tradeoff.worst.channel)
    });
    Some(canvas.finish(&title))
}

/// No single defence closes every channel, so the worst channel alone would put them all at one
/// height. `None` unless the run compares defences, and two have a cost and the same channels.
pub(crate) fn total_against_cost(results: &Results) -> Option<String> {
    let (cost_name, mut tradeoffs) = tradeoff::of_run(results)?;
    tradeoffs.retain(|tradeoff| tradeoff.total_bits.is_some());
    if crate::defences::of_run(results).is_empty() || tradeoffs.len() < 2 {
        return None;
    }
    let title = figures::timed("All leakage against cost", results.target.timing);
    let mut canvas = Canvas::headed(&title);
    let top = canvas.y + 2.0 * LINE;
    let bottom = top + TOTALS_HEIGHT;
    let up = Axis::new(tradeoffs.iter().filter_map(|s| s.total_bits), bottom, top);
    up.draw_upwards(&mut canvas, LEFT, RIGHT, "sum of the channels' MI (bits)");
    let across = Axis::new(
        tradeoffs.iter().map(|s| s.cost.median),
        LEFT + INSET,
        RIGHT - INSET,
    );
    across.draw(&mut canvas, top, bottom + 8.0);
    let places: Vec<_> = (tradeoffs.iter())
        .map(|s| (across.x(s.cost.median), up.x(s.total_bits.unwrap_or(0.0))))
        .collect();
    for (tradeoff, &place) in tradeoffs.iter().zip(&places) {
        canvas.shapes += &marker(tradeoff.verdict(), place);
    }
    number(&mut canvas, &places);
    key(&mut canvas, bottom, &cost_name, &tradeoffs, |s| {
        let bound = if s.inconclusive > 0 { "at least " } else { "" };
        format!("{bound}{:.3} bits in all", s.total_bits.unwrap_or(0.0))
    });
    Some(canvas.finish(&title))
}

/// Points that nearly coincide share a label.
fn number(canvas: &mut Canvas, places: &[(f64, f64)]) {
    let mut labels: Vec<((f64, f64), String)> = Vec::new();
    for (number, &(x, y)) in (1..).zip(places) {
        let near = |at: (f64, f64)| (at.0 - x).abs() < 24.0 && (at.1 - y).abs() < 9.0;
        match labels.iter_mut().find(|label| near(label.0)) {
            Some(label) => label.1 += &format!(",{number}"),
            None => labels.push(((x, y), number.to_string())),
        }
    }
    canvas.bold(|canvas| {
        for ((x, y), label) in labels {
            match x > RIGHT - 2.0 * INSET {
                true => canvas.text(x - 4.0, y - 12.0, "end", &label),
                false => canvas.text(x + 4.0, y - 12.0, "start", &label),
            }
        }
    });
}

/// All that stands below a plot that ends at `bottom`.
fn key(
    canvas: &mut Canvas,
    bottom: f64,
    cost_name: &str,
    tradeoffs: &[Tradeoff],
    height: impl Fn(&Tradeoff) -> String,
) {
    let name = shorten(cost_name, AXIS_NAME_COLUMNS);
    canvas.text((LEFT + RIGHT) / 2.0, bottom + 32.0, "middle", &name);
    canvas.y = bottom + 47.0;
    let shapes = [
        (Verdict::Leak, "a channel is open", MARGIN),
        (Verdict::Inconclusive, "not shown closed", 0.38 * WIDTH),
        (Verdict::Closed, "all closed", 0.74 * WIDTH),
    ];
    for (verdict, meaning, x) in shapes {
        let y = canvas.y + LINE / 2.0;
        canvas.shapes += &marker(verdict, (x + 6.0, y));
        canvas.text(x + KEY_INDENT - MARGIN, y, "start", meaning);
    }
    canvas.y += LINE + 4.0;
    canvas.line((MARGIN, canvas.y), (WIDTH - MARGIN, canvas.y), GRID);
    for (number, tradeoff) in (1..).zip(tradeoffs) {
        canvas.y += 5.0;
        canvas.shapes += &marker(tradeoff.verdict(), (MARGIN + 6.0, canvas.y + LINE / 2.0));
        let name = format!("{number}. {}: {}", tradeoff.scenario, tradeoff.cost_text);
        canvas.bold(|canvas| canvas.paragraph(KEY_INDENT, &name));
        canvas.paragraph(KEY_INDENT, &tradeoff.counts());
        canvas.paragraph(KEY_INDENT, &height(tradeoff));
    }
}

/// The shape alone tells the verdict.
pub(super) fn marker(verdict: Verdict, (x, y): (f64, f64)) -> String {
    let (path, fill, stroke) = match verdict {
        Verdict::Leak => ("m0 -6l6 11h-12z", "#a61b29", "#5c0a13"),
        Verdict::Inconclusive => ("m0 -6l6 6l-6 6l-6 -6z", "#fff3cd", "#664a00"),
        Verdict::Closed => ("m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0", "#56a0d3", "#1d4e9e"),
    };
    format!(
        "<path data-verdict=\"{verdict}\" d=\"M{x:.1} {y:.1}{path}\" fill=\"{fill}\" stroke=\"{stroke}\"/>"
    )
}
