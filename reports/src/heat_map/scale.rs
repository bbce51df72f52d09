//! The colour of a probability. Every map uses this one scale, so that maps compare.

const DECADES: usize = 3;
const SHADES_PER_DECADE: usize = 8;
pub(super) const SHADES: usize = DECADES * SHADES_PER_DECADE;

/// Yellow through teal to navy. Each stop is darker than the last, so the order survives
/// greyscale and every kind of colour-blindness, and an empty cell can be white.
const STOPS: [[f64; 3]; 5] = [
    [250.0, 240.0, 180.0],
    [160.0, 215.0, 150.0],
    [50.0, 160.0, 165.0],
    [40.0, 80.0, 150.0],
    [20.0, 10.0, 60.0],
];

/// Logarithmic. Anything that happened at all gets at least the palest shade.
pub(super) fn shade(probability: f64) -> Option<usize> {
    let position = (probability.log10() + DECADES as f64) * SHADES_PER_DECADE as f64;
    (probability > 0.0).then_some((position as usize).min(SHADES - 1))
}

fn rgb(shade: usize) -> [u8; 3] {
    let position = (shade * (STOPS.len() - 1)) as f64 / (SHADES - 1) as f64;
    let stop = (position as usize).min(STOPS.len() - 2);
    let (from, to, part) = (STOPS[stop], STOPS[stop + 1], position - stop as f64);
    [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * part).round() as u8)
}

pub(super) fn colour(shade: usize) -> String {
    let [red, green, blue] = rgb(shade);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The scale as an SVG bar.
pub fn legend() -> String {
    let title = "Colour scale: a darker cell is a likelier output";
    super::frame::legend(title, &legend_shapes())
}

pub(super) fn legend_shapes() -> String {
    const LEFT: usize = 86;
    const SHADE_WIDTH: usize = 11;
    let mut svg = format!(
        "<text x=\"{LEFT}\" y=\"12\">P(output | input)</text>\
         <rect x=\"20\" y=\"19\" width=\"22\" height=\"12\" fill=\"#fff\" stroke=\"#99a\"/>\
         <text x=\"31\" y=\"45\" text-anchor=\"middle\">never</text>"
    );
    svg += &super::frame::swatches(LEFT, SHADE_WIDTH, (0..SHADES).map(colour));
    let labels: [&str; DECADES + 1] = ["≤ 0.001", "0.01", "0.1", "1"];
    for (decade, label) in labels.iter().enumerate() {
        let x = LEFT + decade * SHADES_PER_DECADE * SHADE_WIDTH;
        svg += &format!("<text x=\"{x}\" y=\"45\" text-anchor=\"middle\">{label}</text>");
    }
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likelier_is_darker_in_greyscale() {
        let grey = |shade| {
            let [red, green, blue] = rgb(shade).map(|part| f64::from(part).powf(2.2));
            0.2126 * red + 0.7152 * green + 0.0722 * blue
        };
        assert!((1..SHADES).all(|shade| grey(shade) < grey(shade - 1)));
        assert_eq!(
            [0.0, 1e-9, 0.011, 1.0].map(shade),
            [None, Some(0), Some(8), Some(23)]
        );
    }
}
