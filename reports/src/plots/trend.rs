//! One figure over a series of runs. Time runs downwards, so that dates fit a phone.

use mi_estimator::Verdict;

use super::canvas::{Axis, Canvas, INK, LINE, MARGIN, WIDTH};
use super::leakage::marker;
use crate::overheads::Interval;
use crate::text::shorten;

const LEFT: f64 = 20.0;
const RIGHT: f64 = 336.0;
const NAME_COLUMNS: usize = 54;

/// One run's figure.
pub(crate) struct Point {
    /// When the run began, and its name.
    pub name: String,
    /// Absent where there is no figure, or it does not belong on this axis.
    pub value: Option<Interval>,
    pub verdict: Option<Verdict>,
    /// The figure in words, with how it differs.
    pub text: String,
    pub differs: bool,
}

pub(crate) fn plot(title: &str, axis_name: &str, points: &[Point]) -> String {
    let mut canvas = Canvas::headed(title);
    let ends = points.iter().filter_map(|point| point.value);
    let axis = Axis::new(ends.flat_map(Interval::points), LEFT, RIGHT);
    let top = canvas.y + 4.0;
    let bottom = top + (LINE + 2.0) * points.len() as f64 + 8.0;
    axis.draw(&mut canvas, top, bottom);

    let mut before = None;
    for (place, point) in points.iter().enumerate() {
        let y = top + 4.0 + (LINE + 2.0) * (place as f64 + 0.5);
        canvas.text(LEFT - 7.0, y, "end", &(place + 1).to_string());
        let at = point.value.map(|value| (axis.x(value.median), y));
        if let Some((from, to)) = before.zip(at) {
            canvas.line(from, to, "#99a");
        }
        before = at;
        let Some((value, (x, y))) = point.value.zip(at) else {
            continue;
        };
        canvas.line((axis.x(value.lower), y), (axis.x(value.upper), y), INK);
        canvas.shapes += &match point.verdict {
            Some(verdict) => marker(verdict, (x, y)),
            None => format!("<path d=\"M{x:.1} {y:.1}m-3 -3h6v6h-6z\" fill=\"{INK}\"/>"),
        };
    }
    canvas.text(
        WIDTH / 2.0,
        bottom + 24.0,
        "middle",
        &shorten(axis_name, NAME_COLUMNS),
    );
    canvas.y = bottom + 34.0;
    for (number, point) in (1..).zip(points) {
        let name = shorten(&format!("{number}. {}", point.name), NAME_COLUMNS);
        canvas.paragraph(MARGIN, &name);
        match point.differs {
            true => canvas.bold(|canvas| canvas.paragraph(LEFT, &point.text)),
            false => canvas.paragraph(LEFT, &point.text),
        }
    }
    canvas.finish(title)
}
