//! How much slower a cost is than in the baselines.
//!
//! A shared core runs a third slower for seconds or minutes at a time, which no interval within one
//! run shows. So costs are counted in the core's own cycles, and only runs whose yardsticks took as
//! many are compared.

use statrs::distribution::{ContinuousCDF, StudentsT};
use tpbench_datasets::{LEAST_RUNS, Overhead, median};

/// Yardsticks that differ by more than this factor were taken at different speeds.
const SAME_SPEED: f64 = 1.1;
/// One run in this many is left out of a mean at each end.
const TRIMMED: usize = 5;
/// The chance that any overhead of a run fails though none is slower.
const FALSE_FAILURE_RISK: f64 = 0.005;
const FALSE_PASS_RISK: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    FewRuns,
    /// Too few runs on each side had the same speed.
    OtherSpeed,
    /// Too few runs had the core to themselves, so none of this can show a regression.
    Disturbed,
    /// The same in the baselines, so none of this can show that there is no regression.
    DisturbedBaseline,
}

/// The cost and the yardstick are in units of `clock`, which is 1 where it is unknown.
#[derive(Clone, Copy)]
struct Run {
    cost: f64,
    yardstick: f64,
    clock: f64,
}

/// Empty where the runs are not there, or are not those that the figure came from.
fn runs(overhead: &Overhead, by_clock: bool) -> Vec<Run> {
    if median(&overhead.run_medians) != overhead.median
        || overhead.run_medians.iter().any(|&cost| cost <= 0.0)
    {
        return Vec::new();
    }
    let ticks = |all: &[u64], at: usize| all.get(at).map_or(1.0, |&ticks| ticks as f64);
    let run = |(at, cost): (usize, &f64)| {
        let clock = if by_clock {
            ticks(&overhead.clock_ticks, at)
        } else {
            1.0
        };
        Run {
            cost: cost / clock,
            yardstick: ticks(&overhead.yardstick_ticks, at) / clock,
            clock,
        }
    };
    overhead.run_medians.iter().enumerate().map(run).collect()
}

fn has_clocks(overheads: &[&Overhead]) -> bool {
    (overheads.iter()).all(|own| !own.clock_ticks.is_empty() && !own.clock_ticks.contains(&0))
}

fn undisturbed(runs: &[Run]) -> Vec<Run> {
    runs.iter()
        .filter(|run| run.yardstick > 0.0)
        .copied()
        .collect()
}

fn at_speed(runs: &[Run], yardstick: f64) -> Vec<Run> {
    let near = |run: &&Run| (run.yardstick / yardstick).ln().abs() <= SAME_SPEED.ln();
    runs.iter().filter(near).copied().collect()
}

/// Both sides' runs at the fastest speed at which each has enough, if there is one.
fn matched(own: &[Run], others: &[Run], least: usize) -> Option<[Vec<Run>; 2]> {
    let mut speeds: Vec<_> = own.iter().map(|run| run.yardstick).collect();
    speeds.sort_by(f64::total_cmp);
    let classes: Vec<_> = speeds
        .iter()
        .map(|&speed| [own, others].map(|side| at_speed(side, speed)))
        .collect();
    let size = |sides: &[Vec<Run>; 2]| sides[0].len().min(sides[1].len());
    // A faster class is steadier, unless it is only the edge of a larger one.
    let enough = least.max(classes.iter().map(size).max()? * 4 / 5);
    classes.into_iter().find(|sides| size(sides) >= enough)
}

/// A trimmed mean of logarithms. Unlike a median, it does not jump where runs fall in two groups.
struct Mean {
    value: f64,
    variance: f64,
    freedom: f64,
}

impl Mean {
    /// With the variance of Yuen (1974), from the values with their ends drawn in.
    fn of(runs: &[Run], of: fn(&Run) -> f64) -> Self {
        let mut logs: Vec<_> = runs.iter().map(|run| of(run).ln()).collect();
        logs.sort_by(f64::total_cmp);
        let (count, cut) = (logs.len(), logs.len() / TRIMMED);
        let kept = &logs[cut..count - cut];
        let drawn_in: Vec<_> = (0..count)
            .map(|at| logs[at.clamp(cut, count - cut - 1)])
            .collect();
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let (centre, freedom) = (mean(&drawn_in), (kept.len() as f64 - 1.0).max(1.0));
        let squares: f64 = drawn_in.iter().map(|log| (log - centre).powi(2)).sum();
        Self {
            value: mean(kept),
            variance: squares / (kept.len() as f64 * freedom),
            freedom,
        }
    }
}

/// The logarithm of how much slower the first side is, with its lower and upper bound. The bounds
/// allow for anything from none to all of the change in the yardstick, and in the clock, which
/// does not slow a wait for memory.
fn difference(sides: &[Vec<Run>; 2], risks: [f64; 2]) -> [f64; 3] {
    let [now, then] = sides.each_ref().map(|side| Mean::of(side, |run| run.cost));
    let change =
        |of: fn(&Run) -> f64| Mean::of(&sides[0], of).value - Mean::of(&sides[1], of).value;
    let (speed, clock) = (change(|run| run.yardstick), change(|run| run.clock));
    let (middle, variance) = (now.value - then.value, now.variance + then.variance);
    // Welch's degrees of freedom, of which there are none where nothing varies.
    let freedom = variance.powi(2)
        / (now.variance.powi(2) / now.freedom + then.variance.powi(2) / then.freedom);
    let [below, above] = risks.map(|risk| match StudentsT::new(0.0, 1.0, freedom) {
        Ok(spread) => spread.inverse_cdf(1.0 - risk) * variance.sqrt(),
        Err(_) => 0.0,
    });
    [
        middle,
        middle - below - speed.max(0.0) + clock.min(0.0),
        middle + above - speed.min(0.0) + clock.max(0.0),
    ]
}

/// The median of one figure of each baseline.
pub(crate) fn typical(baselines: &[&Overhead], of: fn(&Overhead) -> f64) -> f64 {
    median(&Vec::from_iter(baselines.iter().copied().map(of)))
}

/// The slowdown, and its lower and upper bound. They are fractions: 0.05 is 5% slower.
///
/// `rows` share the risk of a false failure, and the `looks` that a run may take at each share
/// both risks. An `exact` figure has no variation to show.
pub(crate) fn slowdown(
    overhead: &Overhead,
    baselines: &[&Overhead],
    exact: bool,
    rows: usize,
    looks: u32,
) -> ([f64; 3], Option<Doubt>) {
    let by_clock = has_clocks(baselines) && has_clocks(&[overhead]);
    let own = runs(overhead, by_clock);
    let earlier = Vec::from_iter(baselines.iter().flat_map(|one| runs(one, by_clock)));
    let earlier_count = (baselines.iter().map(|one| one.runs)).fold(0, u64::saturating_add);
    let few = !exact && overhead.runs.min(earlier_count) < LEAST_RUNS as u64;
    let (logs, doubt) = if few || own.is_empty() || earlier.is_empty() {
        let ratios = [
            overhead.median / typical(baselines, |b| b.median),
            overhead.lower / typical(baselines, |b| b.upper),
            overhead.upper / typical(baselines, |b| b.lower),
        ];
        (ratios.map(f64::ln), few.then_some(Doubt::FewRuns))
    } else {
        let risks =
            [FALSE_FAILURE_RISK / rows as f64, FALSE_PASS_RISK].map(|risk| risk / f64::from(looks));
        compare_runs(own, earlier, if exact { 1 } else { LEAST_RUNS }, risks)
    };
    (logs.map(f64::exp_m1), doubt)
}

/// As [`difference`], of the runs that compare best. Each side needs `least` of them.
fn compare_runs(
    own: Vec<Run>,
    earlier: Vec<Run>,
    least: usize,
    risks: [f64; 2],
) -> ([f64; 3], Option<Doubt>) {
    let clean = [undisturbed(&own), undisturbed(&earlier)];
    if clean.iter().any(|side| side.len() < least) {
        let (mut sides, doubt) = match clean[1].len() < least {
            true => ([own, earlier], Doubt::DisturbedBaseline),
            false => ([own, clean[1].clone()], Doubt::Disturbed),
        };
        for run in sides.iter_mut().flatten() {
            run.yardstick = 1.0;
        }
        let [middle, lower, upper] = difference(&sides, risks);
        return ([middle, lower.min(0.0), upper], Some(doubt));
    }
    let overall @ [_, lowest, _] = difference(&clean, risks);
    let Some(sides) = matched(&clean[0], &clean[1], least) else {
        return (overall, Some(Doubt::OtherSpeed));
    };
    let [middle, lower, upper] = difference(&sides, risks);
    // A few quick yardsticks in a slow spell may only have met its gaps.
    let is_typical = 2 * sides[0].len() > clean[0].len();
    let lower = if is_typical { lower } else { lower.min(lowest) };
    ([middle, lower, upper], None)
}

/// The most by which one baseline is slower than the others, at the same speed of the core.
pub(crate) fn variation(baselines: &[&Overhead]) -> f64 {
    let runs = |baseline| runs(baseline, has_clocks(baselines));
    let against_the_rest = |at: usize| {
        let others = baselines
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != at);
        let others: Vec<_> = others.flat_map(|(_, &baseline)| runs(baseline)).collect();
        let sides = matched(
            &undisturbed(&runs(baselines[at])),
            &undisturbed(&others),
            LEAST_RUNS,
        );
        sides.map_or(0.0, |sides| {
            difference(&sides, [FALSE_PASS_RISK; 2])[0].exp_m1()
        })
    };
    (0..baselines.len())
        .map(against_the_rest)
        .fold(0.0, f64::max)
}
