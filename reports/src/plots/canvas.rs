//! What the plots share: a frame, text and a linear axis.

use crate::figures::round_step;
use crate::overheads::numbers::digits;
use crate::text::{markup, shorten, wrap};

pub(super) const WIDTH: f64 = 360.0;
pub(super) const MARGIN: f64 = 6.0;
pub(super) const LINE: f64 = 14.0;
pub(super) const INK: &str = "#1b1f2a";
pub(super) const GRID: &str = "#dde1e8";
/// How many characters fit across, with room for an indent.
const TEXT_COLUMNS: usize = 54;
const MAX_STEPS: f64 = 5.0;

#[derive(Default)]
pub(super) struct Canvas {
    pub shapes: String,
    /// How far down it has been drawn on.
    pub y: f64,
}

impl Canvas {
    pub fn headed(heading: &str) -> Self {
        let mut canvas = Self::default();
        canvas.bold(|canvas| canvas.paragraph(MARGIN, heading));
        canvas
    }

    /// `anchor` is `start`, `middle` or `end`, and `y` is the middle of the line.
    pub fn text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        self.shapes += &format!(
            "<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">{}</text>",
            y + 3.8,
            markup(text)
        );
    }

    /// The name of a vertical axis, whose middle is at `y`.
    pub fn upright(&mut self, y: f64, text: &str) {
        self.shapes += &format!(
            "<text transform=\"translate(13 {y}) rotate(-90)\" text-anchor=\"middle\">{}</text>",
            markup(text)
        );
    }

    pub fn bold(&mut self, draw: impl FnOnce(&mut Self)) {
        self.shapes += "<g font-weight=\"600\">";
        draw(self);
        self.shapes += "</g>";
    }

    /// Writes below what is there.
    pub fn paragraph(&mut self, x: f64, text: &str) {
        for line in wrap(text, TEXT_COLUMNS, "").lines() {
            self.text(
                x,
                self.y + LINE / 2.0,
                "start",
                &shorten(line, TEXT_COLUMNS),
            );
            self.y += LINE;
        }
    }

    pub fn line(&mut self, from: (f64, f64), to: (f64, f64), colour: &str) {
        self.shapes += &format!(
            "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"{colour}\"/>",
            from.0, from.1, to.0, to.1
        );
    }

    /// Marks a figure of a paper.
    pub fn diamond(&mut self, x: f64, y: f64, colour: &str) {
        self.shapes += &format!(
            "<path d=\"M{x:.1} {y:.1}m-4 0l4 -4l4 4l-4 4z\" fill=\"#fff\" stroke=\"{colour}\"/>"
        );
    }

    /// Its own background keeps it legible in a viewer with a dark one.
    pub fn finish(self, title: &str) -> String {
        let height = (self.y + MARGIN).ceil();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" \
             font-family=\"system-ui,sans-serif\" font-size=\"11\" fill=\"{INK}\"><title>{}</title>\
             <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>{}</svg>\n",
            markup(title),
            self.shapes
        )
    }
}

/// An axis that takes in zero and ends on round numbers.
pub(super) struct Axis {
    /// The ends, in steps.
    first: i32,
    last: i32,
    step: f64,
    left: f64,
    right: f64,
}

impl Axis {
    pub fn new(values: impl Iterator<Item = f64>, left: f64, right: f64) -> Self {
        let (least, most) = (values.map(|value| value.clamp(-1e100, 1e100)))
            .fold((0f64, 0f64), |(least, most), x| (least.min(x), most.max(x)));
        let finest = ((most - least) / MAX_STEPS).max(0.01);
        let step = round_step(finest);
        let first = (least / step).floor() as i32;
        let last = ((most / step).ceil() as i32).max(first + 1);
        Self {
            first,
            last,
            step,
            left,
            right,
        }
    }

    pub fn x(&self, value: f64) -> f64 {
        let share = (value / self.step - f64::from(self.first)) / f64::from(self.last - self.first);
        self.left + share.clamp(0.0, 1.0) * (self.right - self.left)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, &'static str, String)> {
        let decimals = (-self.step.log10().floor()) as usize;
        (self.first..=self.last).map(move |tick| {
            let value = f64::from(tick) * self.step;
            let colour = if tick == 0 { "#778" } else { GRID };
            (self.x(value), colour, digits(value, decimals))
        })
    }

    /// For one that was made from the bottom to the top: rules across, their values, and its name.
    pub fn draw_upwards(&self, canvas: &mut Canvas, left: f64, right: f64, name: &str) {
        for (y, colour, label) in self.ticks() {
            canvas.line((left, y), (right, y), colour);
            canvas.text(left - 6.0, y, "end", &label);
        }
        canvas.upright((self.left + self.right) / 2.0, name);
    }

    /// For one that was made from left to right.
    pub fn draw_name(&self, canvas: &mut Canvas, y: f64, name: &str) {
        canvas.text((self.left + self.right) / 2.0, y, "middle", name);
    }

    /// Rules from `top` to `bottom`, with their values beneath.
    pub fn draw(&self, canvas: &mut Canvas, top: f64, bottom: f64) {
        for (x, colour, label) in self.ticks() {
            canvas.line((x, top), (x, bottom), colour);
            canvas.text(x, bottom + 9.0, "middle", &label);
        }
    }
}
