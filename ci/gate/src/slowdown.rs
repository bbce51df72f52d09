//! How much slower a cost is than in the baselines.
//!
//! A shared core runs a third slower for seconds or minutes at a time, which no interval within one
//! run shows. So each run is set against those of the baselines whose yardstick took as long.

use tpbench_datasets::{LEAST_RUNS, Overhead, median, median_bounds};

/// Yardsticks that differ by more than this factor were taken at different speeds.
const SAME_SPEED: f64 = 1.1;
/// The chance that any overhead of a run fails though none is slower.
const FALSE_FAILURE_RISK: f64 = 0.005;
const FALSE_PASS_RISK: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    FewRuns,
    /// The interval allows for anything from none to all of the yardstick's change.
    OtherSpeed,
}

/// Fractions: 0.05 is 5% slower.
pub(crate) struct Slowdown {
    pub median: f64,
    pub lower: f64,
    pub upper: f64,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
struct Run {
    cost: f64,
    yardstick: f64,
}

/// Empty where the runs are not there, or are not those that the figure came from.
fn runs(overhead: &Overhead) -> Vec<Run> {
    if median(&overhead.run_medians) != overhead.median {
        return Vec::new();
    }
    let yardsticks = overhead
        .yardstick_ticks
        .iter()
        .map(|&ticks| ticks as f64)
        .chain(std::iter::repeat(1.0));
    let runs = overhead.run_medians.iter().zip(yardsticks);
    runs.map(|(&cost, yardstick)| Run { cost, yardstick })
        .collect()
}

fn alike(run: &Run, others: &[Run]) -> Vec<f64> {
    let near = |other: &&Run| (other.yardstick / run.yardstick).ln().abs() <= SAME_SPEED.ln();
    others.iter().filter(near).map(|other| other.cost).collect()
}

/// The logarithm of each run's cost over that of the others at its speed, where there are any.
fn matched(own: &[Run], others: &[Run]) -> Vec<f64> {
    let ratios = own
        .iter()
        .map(|run| (run.cost / median(&alike(run, others))).ln());
    ratios.filter(|ratio| !ratio.is_nan()).collect()
}

/// How far the lower and the upper bound lie from the median.
fn reach(values: &[f64], risks: [f64; 2]) -> [f64; 2] {
    let middle = median(values);
    [
        middle - median_bounds(values, risks[0])[0],
        median_bounds(values, risks[1])[1] - middle,
    ]
}

impl Slowdown {
    /// `rows` share the risk of a false failure. An `exact` figure has no variation to show.
    pub fn of(overhead: &Overhead, baselines: &[&Overhead], exact: bool, rows: usize) -> Self {
        let own = runs(overhead);
        let earlier: Vec<_> = baselines
            .iter()
            .flat_map(|baseline| runs(baseline))
            .collect();
        let earlier_count = baselines
            .iter()
            .map(|baseline| baseline.runs)
            .fold(0, u64::saturating_add);
        let few = !exact && overhead.runs.min(earlier_count) < LEAST_RUNS as u64;
        if few || own.is_empty() || earlier.is_empty() {
            let each = |of: fn(&Overhead) -> f64| {
                baselines
                    .iter()
                    .map(|&baseline| of(baseline))
                    .collect::<Vec<_>>()
            };
            let ratio = |own: f64, of| (own / median(&each(of))).ln();
            let bounds = [
                ratio(overhead.lower, |b| b.upper),
                ratio(overhead.upper, |b| b.lower),
            ];
            return Self::from_logs(
                ratio(overhead.median, |b| b.median),
                bounds,
                few.then_some(Doubt::FewRuns),
            );
        }
        let risks = [FALSE_FAILURE_RISK / rows as f64, FALSE_PASS_RISK];
        let (forth, back) = (matched(&own, &earlier), matched(&earlier, &own));
        if exact || forth.len().min(back.len()) >= LEAST_RUNS {
            // Each side's median is uncertain, and the two errors are independent.
            let back: Vec<_> = back.iter().map(|ratio| -ratio).collect();
            let (middle, [ours, theirs]) = (
                median(&forth),
                [&forth, &back].map(|side| reach(side, risks)),
            );
            return Self::from_logs(
                middle,
                [
                    middle - ours[0].hypot(theirs[0]),
                    middle + ours[1].hypot(theirs[1]),
                ],
                None,
            );
        }
        let logs = |runs: &[Run], of: fn(&Run) -> f64, sign: f64| {
            runs.iter()
                .map(|run| sign * of(run).ln())
                .collect::<Vec<_>>()
        };
        let change = |of| median(&logs(&own, of, 1.0)) - median(&logs(&earlier, of, 1.0));
        let (middle, speed) = (change(|run| run.cost), change(|run| run.yardstick));
        let [ours, theirs] = [(&own, 1.0), (&earlier, -1.0)]
            .map(|(side, sign)| reach(&logs(side, |run| run.cost, sign), risks));
        let bounds = [
            middle - speed.max(0.0) - ours[0].hypot(theirs[0]),
            middle - speed.min(0.0) + ours[1].hypot(theirs[1]),
        ];
        Self::from_logs(middle, bounds, Some(Doubt::OtherSpeed))
    }

    fn from_logs(median: f64, [lower, upper]: [f64; 2], doubt: Option<Doubt>) -> Self {
        Self {
            median: median.exp_m1(),
            lower: lower.exp_m1(),
            upper: upper.exp_m1(),
            doubt,
        }
    }
}

/// The most by which one baseline is slower than the others, at the same speed of the core.
pub(crate) fn variation(baselines: &[&Overhead]) -> f64 {
    let against_the_rest = |at: usize| {
        let others = baselines
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != at);
        let others: Vec<_> = others.flat_map(|(_, baseline)| runs(baseline)).collect();
        median(&matched(&runs(baselines[at]), &others)).exp_m1()
    };
    (0..baselines.len())
        .map(against_the_rest)
        .fold(0.0, f64::max)
}
