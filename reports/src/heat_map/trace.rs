//! Cache sets over time, like Figure 4 of Time Protection: turns across, sets down.

use mi_estimator::Samples;
use tpbench_datasets::Trace;

use super::frame::{self, Panel};
use super::scale::{self, SHADES};
use crate::figures::count;

/// Fewer shades than a matrix has make longer runs, and so a smaller page.
const LEVELS: usize = 8;
/// The scale ends here, so that a stray interrupt does not wash out the sender's set. With 32
/// sets and a sender that is busy half of the time, that set is the top 1.6% of the cells.
const SCALE_QUANTILE: f64 = 0.995;
const LEFT: f64 = 48.0;
const WIDTH: f64 = 304.0;
const SYMBOLS_TOP: f64 = 4.0;
const SYMBOLS_HEIGHT: f64 = 10.0;
const TOP: f64 = 20.0;
const HEIGHT: f64 = 160.0;
const FULL_HEIGHT: u32 = (TOP + HEIGHT) as u32 + 34;
const SENDER_COLOUR: &str = "#b4400f";

/// One trace, ready to draw.
pub(crate) struct SetPlot {
    /// By set and then turn, the distance in ticks from that set's resting time.
    distances: Vec<Vec<f64>>,
    busy: Vec<bool>,
    sender_set: usize,
}

impl SetPlot {
    /// `None` unless every turn has a symbol, and one sample of each set.
    pub fn new(trace: &Trace, samples: &Samples) -> Option<Self> {
        let busy: Vec<_> = trace.symbols.chars().map(|symbol| symbol == '1').collect();
        let sets = trace.sets as usize;
        if samples.is_empty() || sets.checked_mul(busy.len()) != Some(samples.len()) {
            return None;
        }
        let mut distances = vec![Vec::new(); sets];
        for (index, (set, ticks)) in samples.iter().enumerate() {
            let times = distances.get_mut(set as usize);
            times
                .filter(|times| times.len() == index / sets)?
                .push(ticks);
        }
        let never_rests = busy.iter().all(|&busy| busy);
        for times in &mut distances {
            let resting = times
                .iter()
                .zip(&busy)
                .filter(|turn| never_rests || !turn.1);
            let rest = quantile(resting.map(|turn| *turn.0).collect(), 0.5);
            times
                .iter_mut()
                .for_each(|ticks| *ticks = (*ticks - rest).abs());
        }
        Some(Self {
            distances,
            busy,
            sender_set: trace.sender_set as usize,
        })
    }

    /// The distance that gets the darkest shade in all of these plots.
    pub fn scale_ticks<'a>(plots: impl Iterator<Item = &'a Self>) -> f64 {
        plots
            .map(|plot| quantile(plot.distances.concat(), SCALE_QUANTILE).ceil())
            .fold(LEVELS as f64, f64::max)
    }

    pub fn panel(&self, scale_ticks: f64) -> Panel {
        let symbols = self.busy.iter().map(|&busy| busy.then_some(0)).collect();
        let level = |&ticks: &f64| {
            let level = (ticks / scale_ticks * LEVELS as f64) as usize;
            (ticks > 0.0).then_some(level.min(LEVELS - 1))
        };
        let levels: Vec<_> = (self.distances.iter())
            .map(|set| set.iter().map(level).collect())
            .collect();
        let sender = |_| SENDER_COLOUR.to_owned();
        let symbols = strip(&[symbols], SYMBOLS_TOP, SYMBOLS_HEIGHT, sender);
        Panel {
            shapes: symbols + &strip(&levels, TOP, HEIGHT, colour) + &self.axes(),
            height: FULL_HEIGHT,
            legend: Self::legend_shapes(scale_ticks),
        }
    }

    fn axes(&self) -> String {
        let (sets, turns) = (self.distances.len(), self.busy.len());
        let (bottom, edge) = (TOP + HEIGHT, LEFT - 4.0);
        let y_of = |set: usize| TOP + HEIGHT * (set as f64 + 0.5) / sets as f64;
        let mut svg = format!(
            "<text x=\"{edge}\" y=\"13\" text-anchor=\"end\" fill=\"{SENDER_COLOUR}\">sender</text>\
             <text transform=\"translate(11 {}) rotate(-90)\" text-anchor=\"middle\">set</text>\
             <text x=\"{}\" y=\"{}\" text-anchor=\"middle\">turn</text>",
            TOP + HEIGHT / 2.0,
            LEFT + WIDTH / 2.0,
            bottom + 30.0
        );
        let mut label = |set: usize, fill: &str| {
            svg += &format!(
                "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\" fill=\"{fill}\">{set}</text>",
                edge - 7.0,
                y_of(set) + 4.0
            );
        };
        (0..sets)
            .step_by(sets.div_ceil(4))
            .filter(|&set| (y_of(set) - y_of(self.sender_set)).abs() > 11.0)
            .for_each(|set| label(set, "#445"));
        if self.sender_set < sets {
            label(self.sender_set, SENDER_COLOUR);
            svg += &format!(
                "<path d=\"M{} {:.1}l-7 -4v8z\" fill=\"{SENDER_COLOUR}\"><title>The sender uses set {}</title></path>",
                LEFT - 2.0,
                y_of(self.sender_set),
                self.sender_set
            );
        }
        for turn in (0..turns).step_by(turns.div_ceil(4)) {
            let x = LEFT + WIDTH * (turn as f64 + 0.5) / turns as f64;
            svg += &format!(
                "<path d=\"M{x:.1} {bottom}v4\" stroke=\"#99a\"/>\
                 <text x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\">{turn}</text>",
                bottom + 16.0
            );
        }
        svg
    }

    /// The scale as an SVG bar.
    pub fn legend(scale_ticks: f64) -> String {
        let title = "Colour scale: a darker cell is further from rest";
        frame::legend(title, &Self::legend_shapes(scale_ticks))
    }

    fn legend_shapes(scale_ticks: f64) -> String {
        const LEVEL_WIDTH: usize = 33;
        let svg = format!(
            "<text x=\"86\" y=\"12\">timer ticks from the set's resting time</text>\
             <rect x=\"20\" y=\"19\" width=\"22\" height=\"12\" fill=\"#fff\" stroke=\"#99a\"/>\
             <text x=\"31\" y=\"45\" text-anchor=\"middle\">0</text><text x=\"86\" y=\"45\">&gt; 0</text>\
             <text x=\"350\" y=\"45\" text-anchor=\"end\">≥ {}</text>",
            count(scale_ticks as u64)
        );
        svg + &frame::swatches(86, LEVEL_WIDTH, (0..LEVELS).map(colour))
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let index = ((values.len() - 1) as f64 * share) as usize;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}

fn colour(level: usize) -> String {
    scale::colour(level * (SHADES - 1) / (LEVELS - 1))
}

/// Rows of levels in a frame. Each level is one path, of strokes one cell thick.
fn strip(
    rows: &[Vec<Option<usize>>],
    top: f64,
    height: f64,
    colour: fn(usize) -> String,
) -> String {
    let mut paths = vec![String::new(); LEVELS];
    for (y, row) in rows.iter().enumerate() {
        let (mut x, mut pens) = (0, [None; LEVELS]);
        for run in row.chunk_by(PartialEq::eq) {
            if let Some(level) = run[0] {
                paths[level] += &match pens[level].replace(x + run.len()) {
                    Some(pen) => format!("m{} 0h{}", x - pen, run.len()),
                    None => format!("M{x} {y}.5h{}", run.len()),
                };
            }
            x += run.len();
        }
    }
    let mut svg = format!(
        "<rect x=\"{LEFT}\" y=\"{top}\" width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\" stroke=\"#99a\"/>\
         <g transform=\"translate({LEFT} {top}) scale({:.4} {:.4})\" fill=\"none\" shape-rendering=\"crispEdges\">",
        WIDTH / rows[0].len() as f64,
        height / rows.len() as f64
    );
    for (level, path) in paths.iter().enumerate().filter(|path| !path.1.is_empty()) {
        svg += &format!("<path stroke=\"{}\" d=\"{path}\"/>", colour(level));
    }
    svg + "</g>"
}
