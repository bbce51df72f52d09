//! Labels the columns. Text that is too wide for its column is set at a slant.

use unicode_width::UnicodeWidthStr;

use super::frame::{AXIS_BOTTOM, PLOT_LEFT, PLOT_WIDTH, Panel};
use super::inputs::Inputs;
use crate::text::{markup, shorten};

const MAX_NUMBERS: usize = 8;
/// A word cannot be guessed from its neighbours, so more of them are shown.
const MAX_WORDS: usize = 20;
const LABEL_COLUMNS: usize = 16;
/// A generous width for one character.
const CHAR_WIDTH: f64 = 6.8;

/// These shapes, with the axis below them.
pub(super) fn panel(mut svg: String, inputs: &Inputs, legend: String) -> Panel {
    let count = inputs.labels.len();
    let numbers = inputs
        .labels
        .iter()
        .all(|label| label.parse::<f64>().is_ok());
    let step = count.div_ceil(if numbers { MAX_NUMBERS } else { MAX_WORDS });
    let shown = inputs.labels.iter().enumerate().step_by(step);
    let labels: Vec<_> = shown
        .map(|(index, label)| (index, label, shorten(label, LABEL_COLUMNS)))
        .collect();
    let widest = labels
        .iter()
        .map(|label| label.2.width())
        .max()
        .unwrap_or(0) as f64
        * CHAR_WIDTH;
    let slanted = widest > PLOT_WIDTH * step as f64 / count as f64;

    for (index, whole, short) in labels {
        let x = PLOT_LEFT + PLOT_WIDTH * (index as f64 + 0.5) / count as f64;
        let place = match slanted {
            true => format!(
                "transform=\"translate({:.1} {}) rotate(-50)\" text-anchor=\"end\"",
                x + 3.0,
                AXIS_BOTTOM + 10.0
            ),
            false => format!(
                "x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\"",
                AXIS_BOTTOM + 16.0
            ),
        };
        let tooltip = match *whole == short {
            true => String::new(),
            false => format!("<title>{}</title>", markup(whole)),
        };
        svg += &format!(
            "<path d=\"M{x:.1} {AXIS_BOTTOM}v4\" stroke=\"#99a\"/><text {place}>{tooltip}{}</text>",
            markup(&short)
        );
    }
    let name = match inputs.per_place {
        1 => "input symbol".to_owned(),
        pooled => format!("input symbol (up to {pooled} to a column)"),
    };
    let below = if slanted {
        (0.72 * widest + 24.0).round()
    } else {
        32.0
    };
    svg += &format!(
        "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{name}</text>",
        PLOT_LEFT + PLOT_WIDTH / 2.0,
        AXIS_BOTTOM + below
    );
    Panel {
        shapes: svg,
        height: (AXIS_BOTTOM + below + 6.0) as u32,
        legend,
    }
}
