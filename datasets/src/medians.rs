//! From raw timings to the figures of an [`Overhead`]. Runs differ far more than the timings within
//! one, so every interval is taken across runs.

use mi_estimator::{Samples, Warning};

use crate::{GEOMETRIC_MEAN, Overhead, Slowdown, Timing, TimingKind, Timings};

/// With fewer, not even the least and the greatest enclose the median 95% of the time.
pub const LEAST_RUNS: usize = 6;
/// An interval that reaches further than this from its median hides the effects that people look for.
const NOISY_SHARE: f64 = 0.1;

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// NaN if there are no values.
pub fn median(values: &[f64]) -> f64 {
    match (sorted(values), values.len()) {
        (_, 0) => f64::NAN,
        (sorted, count) => (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0,
    }
}

/// Two of the values, each of which the true median lies beyond with at most this chance, whatever
/// the distribution. With too few values for that, they are the least and the greatest.
fn median_bounds(values: &[f64], risk: f64) -> [f64; 2] {
    let (sorted, count) = (sorted(values), values.len());
    if count == 0 {
        return [f64::NAN; 2];
    }
    // The number of values below the true median is binomial. In logarithms, as 2^-n underflows.
    let (mut outside, mut log_chance) = (0, count as f64 * 0.5_f64.ln());
    let mut tail = log_chance.exp();
    while outside < (count - 1) / 2 {
        log_chance += ((count - outside) as f64 / (outside + 1) as f64).ln();
        tail += log_chance.exp();
        if tail > risk {
            break;
        }
        outside += 1;
    }
    [sorted[outside], sorted[count - 1 - outside]]
}

/// The median, and its 95% interval.
pub fn median_interval(values: &[f64]) -> [f64; 3] {
    let [lower, upper] = median_bounds(values, 0.025);
    [median(values), lower, upper]
}

/// How many ticks of a counter at `hz` make one of this unit.
pub fn ticks_per_unit(unit: &str, hz: u64) -> f64 {
    match unit {
        "ns" => hz as f64 / 1e9,
        "us" => hz as f64 / 1e6,
        "ms" => hz as f64 / 1e3,
        _ => 1.0,
    }
}

impl Timings {
    /// Each run's median or spread in `unit`, from the samples that `samples_file` holds.
    pub fn run_figures(&self, samples: &Samples, kind: TimingKind, unit: &str) -> Vec<f64> {
        let mut runs = vec![Vec::new(); self.timer_ticks.len()];
        for (run, ticks) in samples.iter() {
            if let Some(timings) = runs.get_mut(run as usize) {
                timings.push(ticks);
            }
        }
        let per_unit = ticks_per_unit(unit, self.timer_hz);
        let figure = |(ticks, &timer): (&Vec<f64>, &u64)| match kind.is_spread() {
            true => spread(kind, ticks) / per_unit,
            false => (median(ticks) - timer as f64) / (self.operations as f64 * per_unit),
        };
        runs.iter().zip(&self.timer_ticks).map(figure).collect()
    }
}

fn spread(kind: TimingKind, ticks: &[f64]) -> f64 {
    let least = ticks.iter().copied().fold(f64::INFINITY, f64::min);
    // From the least, so that equal timings give exactly zero however long they are.
    let excess = ticks.iter().map(|ticks| ticks - least);
    match kind {
        TimingKind::Worst => excess.fold(0.0, f64::max),
        _ if ticks.len() < 2 => 0.0,
        _ => {
            let count = ticks.len() as f64;
            let mean = excess.clone().sum::<f64>() / count;
            let squares: f64 = excess.map(|ticks| (ticks - mean) * (ticks - mean)).sum();
            (squares / (count - 1.0)).sqrt()
        }
    }
}

impl Overhead {
    /// Sets the figures and the warnings from these runs. `exact` is for a model with no noise.
    pub fn summarise(&mut self, run_medians: Vec<f64>, timing: Timing, exact: bool) {
        [self.median, self.lower, self.upper] = median_interval(&run_medians);
        self.runs = run_medians.len() as u64;
        let reach = (self.upper - self.median).max(self.median - self.lower) / self.median.abs();
        let warning = if timing == Timing::Untimed {
            let message =
                "this target has no real timing, so the figure only shows that the benchmark works";
            Some(Warning::new("untimed", message))
        } else if !exact && run_medians.len() < LEAST_RUNS {
            let message = format!(
                "too few runs give no 95% interval, only their range; use --runs {LEAST_RUNS} or more"
            );
            Some(Warning::new("few-runs", message))
        } else if reach > NOISY_SHARE {
            let message = "the interval reaches over 10% from the median; use an idle machine with a \
                           fixed clock rate, or raise --runs: four times as many halve it";
            Some(Warning::new("noisy", message))
        } else {
            None
        };
        self.warnings = warning.into_iter().collect();
        self.run_medians = run_medians;
    }

    /// Runs of the same number were taken together, so their ratio is free of slow drift.
    pub fn slowdown_against(&self, other: &Self) -> Option<Slowdown> {
        let pairs = self.run_medians.iter().zip(&other.run_medians);
        let ratios: Vec<_> = pairs.map(|(own, base)| own / base - 1.0).collect();
        let [median, lower, upper] = median_interval(&ratios);
        let comparable =
            self.unit == other.unit && other.run_medians.iter().all(|&base| base > 0.0);
        (comparable && median.is_finite()).then(|| Slowdown {
            variant: other.variant.clone(),
            scenario: other.scenario.clone(),
            median,
            lower,
            upper,
        })
    }

    /// Of one scenario's programs, run by run.
    pub fn geometric_mean(programs: &[&Self], timing: Timing, exact: bool) -> Option<Self> {
        let first = programs.first()?;
        let runs = programs
            .iter()
            .map(|program| program.run_medians.len())
            .min()?;
        let of_run = |run: usize| {
            let logs = programs.iter().map(|program| program.run_medians[run].ln());
            (logs.sum::<f64>() / programs.len() as f64).exp()
        };
        let yardstick = |run: usize| {
            let each = programs
                .iter()
                .map(|program| program.yardstick_ticks.get(run));
            let undisturbed = each.clone().all(|ticks| ticks != Some(&0));
            Some(each.sum::<Option<u64>>()? / programs.len() as u64 * u64::from(undisturbed))
        };
        let clock = |run: usize| {
            let each = programs.iter().map(|program| program.clock_ticks.get(run));
            let shares = each.map(|ticks| Some(ticks? / programs.len() as u64));
            shares.sum::<Option<u64>>()
        };
        let mut mean = Self {
            variant: GEOMETRIC_MEAN.to_owned(),
            slowdown: None,
            timings: None,
            program_sha256: String::new(),
            yardstick_ticks: (0..runs).filter_map(yardstick).collect(),
            clock_ticks: (0..runs).filter_map(clock).collect(),
            ..(*first).clone()
        };
        mean.summarise((0..runs).map(of_run).collect(), timing, exact);
        Some(mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_the_one_in_tables_of_the_sign_test() {
        // The ranks of Conover, Practical Nonparametric Statistics, for 95%.
        for (count, rank) in [(1, 1), (6, 1), (8, 1), (9, 2), (12, 3), (20, 6), (100, 40)] {
            let values: Vec<_> = (1..=count).rev().map(f64::from).collect();
            let expected = [
                f64::from(count + 1) / 2.0,
                rank.into(),
                (count + 1 - rank).into(),
            ];
            assert_eq!(median_interval(&values), expected, "{count}");
        }
    }

    #[test]
    fn a_timing_loses_the_timers_cost_before_it_is_shared_among_its_operations() {
        let mut samples = Samples::new();
        for (run, ticks) in [(0, 430.0), (0, 9000.0), (0, 410.0), (1, 850.0)] {
            samples.push(run, ticks).unwrap();
        }
        let timings = Timings {
            samples_file: String::new(),
            samples_sha256: String::new(),
            timer_ticks: vec![30, 50],
            operations: 4,
            timer_hz: 2_000_000_000,
        };
        assert_eq!(
            timings.run_figures(&samples, TimingKind::Time, "ns"),
            [50.0, 100.0]
        );
    }

    #[test]
    fn a_spread_does_not_depend_on_how_long_the_timings_are() {
        for base in [0.0, 1e15] {
            let ticks = [1.0, 7.0, 4.0].map(|ticks| base + ticks);
            assert_eq!(spread(TimingKind::Deviation, &ticks), 3.0);
            assert_eq!(spread(TimingKind::Worst, &ticks), 6.0);
            assert_eq!(spread(TimingKind::Deviation, &[base + 1.0; 500]), 0.0);
        }
    }

    fn of(runs: &[f64]) -> Overhead {
        let mut overhead = Overhead::default();
        overhead.summarise(runs.to_vec(), Timing::Hardware, false);
        overhead
    }

    #[test]
    fn drift_that_hits_both_leaves_the_slowdown_exact() {
        let base = [4.0, 8.0, 6.0, 12.0, 2.0, 10.0];
        let slower = of(&base.map(|time| time * 1.25));
        assert_eq!(slower.warnings[0].code, "noisy");
        let slowdown = slower.slowdown_against(&of(&base)).unwrap();
        assert_eq!([slowdown.lower, slowdown.upper], [0.25; 2]);
        assert_eq!(of(&[1.0; 5]).warnings[0].code, "few-runs");
        assert!(of(&[1.0; 6]).warnings.is_empty());
    }
}
