//! Sets each defence's leakage over all channels against its cost. No single defence closes every
//! channel, so the worst channel alone would put them all at one height.

use tpbench_datasets::Results;

use super::canvas::{Axis, Canvas, LINE, MARGIN};
use super::leakage::{INSET, LEFT, RIGHT, key, marker, number};
use super::standing;

const HEIGHT: f64 = 200.0;

/// `None` unless the run compares defences, and two have a cost and the same channels.
pub(crate) fn total_against_cost(results: &Results) -> Option<String> {
    let (cost_name, mut standings) = standing::of_run(results)?;
    standings.retain(|standing| standing.total_bits.is_some());
    if crate::defences::of_run(results).is_empty() || standings.len() < 2 {
        return None;
    }
    let title = format!(
        "All leakage against cost ({} timing)",
        results.target.timing
    );
    let mut canvas = Canvas::default();
    canvas.bold(|canvas| canvas.paragraph(MARGIN, &title));
    let top = canvas.y + 2.0 * LINE;
    let bottom = top + HEIGHT;
    let up = Axis::new(standings.iter().filter_map(|s| s.total_bits), bottom, top);
    up.draw_upwards(&mut canvas, LEFT, RIGHT, "sum of the channels' MI (bits)");
    let across = Axis::new(
        standings.iter().map(|s| s.cost.median),
        LEFT + INSET,
        RIGHT - INSET,
    );
    across.draw(&mut canvas, top, bottom + 8.0);
    let places: Vec<_> = (standings.iter())
        .map(|s| (across.x(s.cost.median), up.x(s.total_bits.unwrap_or(0.0))))
        .collect();
    for (standing, &place) in standings.iter().zip(&places) {
        canvas.shapes += &marker(standing.verdict(), place);
    }
    number(&mut canvas, &places);
    canvas.text(
        (LEFT + RIGHT) / 2.0,
        bottom + 32.0,
        "middle",
        &crate::text::shorten(&cost_name, 50),
    );
    canvas.y = bottom + 47.0;
    key(&mut canvas, &standings, |s| {
        let bound = if s.inconclusive > 0 { "at least " } else { "" };
        format!("{bound}{:.3} bits in all", s.total_bits.unwrap_or(0.0))
    });
    Some(canvas.finish(&title))
}
