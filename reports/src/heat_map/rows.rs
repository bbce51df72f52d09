//! Cuts the output axis into rows.

const MAX_ROWS: f64 = 48.0;
/// With empty rows around it, a constant output shows as a line and not as a filled frame.
const MIN_ROWS: f64 = 5.0;
/// A counter scaled from a slower clock reads a tick or so either side of each step.
const JITTER_TICKS: f64 = 2.0;

/// Equal rows over the bulk of the outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rows {
    /// The lower edge of the first row.
    pub bottom: f64,
    pub height: f64,
    pub count: usize,
    /// The distance between outputs that the timer can give, or 0 for continuous outputs.
    pub step: f64,
}

impl Rows {
    /// `columns` holds each column's outputs, sorted. There is at least one, and none is empty.
    pub fn covering(columns: &[Vec<f64>], step_ticks: u64) -> Self {
        let mut outputs = columns.concat();
        // The stable sort merges the columns' sorted runs.
        outputs.sort_by(f64::total_cmp);
        let (low, high) = bulk(columns, &outputs, step_ticks as f64);
        outputs.retain(|output| (low..=high).contains(output));
        outputs.dedup();
        let (first, last) = (outputs[0], outputs[outputs.len() - 1]);

        // Every row holds the same number of possible outputs, with its edges midway between
        // two of them. Otherwise the timer's step would show as stripes.
        let step = timer_step(&outputs, step_ticks as f64).or_else(|| common_step(&outputs));
        let Some(step) = step else {
            let height = last / (MAX_ROWS - 1.0) - first / (MAX_ROWS - 1.0);
            return Self {
                bottom: first - height / 2.0,
                height,
                count: MAX_ROWS as usize,
                step: 0.0,
            };
        };
        let steps = ((last - first) / step).round() + 1.0;
        let steps_per_row = (steps / MAX_ROWS).ceil();
        let spare = ((MIN_ROWS - steps) / 2.0).ceil().max(0.0);
        Self {
            bottom: first - step * (spare + 0.5),
            height: steps_per_row * step,
            count: ((steps / steps_per_row).ceil() + 2.0 * spare) as usize,
            step,
        }
    }

    /// 0 for an output below the rows, 1 to `count` within them, and `count + 1` above.
    pub fn index(&self, output: f64) -> usize {
        ((((output - self.bottom) / self.height).floor() + 1.0) as usize).min(self.count + 1)
    }

    pub fn top(&self) -> f64 {
        self.bottom + self.height * self.count as f64
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

/// The middle of every column and a margin, so that neither a long tail nor one input's
/// distance from the others decides what can be seen. It always holds the median.
fn bulk(columns: &[Vec<f64>], all: &[f64], step_ticks: f64) -> (f64, f64) {
    let median = quantile(all, 0.5);
    let lows = columns.iter().map(|column| quantile(column, 0.1));
    let highs = columns.iter().map(|column| quantile(column, 0.9));
    let low = lows.fold(median, f64::min).max(quantile(all, 0.01));
    let high = highs.fold(median, f64::max).min(quantile(all, 0.99));
    let margin = ((high - low) / 2.0).max(3.0 * step_ticks);
    (
        (low - margin).max(quantile(all, 0.001)),
        (high + margin).min(quantile(all, 0.999)),
    )
}

/// The exact step, if the outputs keep to a coarse timer. It need not be whole: a counter
/// said to step by 22 may step by 22.5.
fn timer_step(distinct: &[f64], nominal: f64) -> Option<f64> {
    if nominal <= 2.0 * JITTER_TICKS {
        return None;
    }
    let mut levels = Vec::new();
    for level in distinct.chunk_by(|a, b| b - a < nominal / 2.0) {
        let (first, last) = (level[0], level[level.len() - 1]);
        if last - first > JITTER_TICKS {
            return None;
        }
        levels.push(first.midpoint(last));
    }
    let steps: f64 = levels
        .windows(2)
        .map(|pair| ((pair[1] - pair[0]) / nominal).round())
        .sum();
    let step = (levels[levels.len() - 1] - levels[0]) / steps;
    Some(if step.is_normal() { step } else { nominal })
}

/// The greatest common divisor of the gaps between whole outputs, and 1 for a lone output.
fn common_step(distinct: &[f64]) -> Option<f64> {
    let mut step = 0.0;
    for pair in distinct.windows(2) {
        let mut gap = pair[1] - pair[0];
        if gap.fract() != 0.0 {
            return None;
        }
        while gap != 0.0 {
            (step, gap) = (gap, step % gap);
        }
    }
    Some(f64::max(step, 1.0))
}
