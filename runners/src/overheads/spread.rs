//! The figure of one run: the median of its timings, or for `jitter` their spread.

use mi_estimator::{Samples, Warning};
use tpbench_datasets::{Row, Timings, ticks_per_unit};

use super::benchmarks::{Benchmark, Kind};

/// The code of the warning that a row's switches outlasted their pad.
pub(crate) const PAD_OVERRUNS: &str = "pad-overruns";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spread {
    /// The sample standard deviation.
    Deviation,
    /// The greatest less the least.
    Worst,
}

impl Spread {
    fn of(self, ticks: &[f64]) -> f64 {
        let least = ticks.iter().copied().fold(f64::INFINITY, f64::min);
        // From the least, so that equal timings give exactly zero however long they are.
        let excess = ticks.iter().map(|ticks| ticks - least);
        match self {
            Self::Worst => excess.fold(0.0, f64::max),
            Self::Deviation if ticks.len() < 2 => 0.0,
            Self::Deviation => {
                let count = ticks.len() as f64;
                let mean = excess.clone().sum::<f64>() / count;
                let squares: f64 = excess.map(|ticks| (ticks - mean) * (ticks - mean)).sum();
                (squares / (count - 1.0)).sqrt()
            }
        }
    }
}

impl Benchmark {
    /// As in [`tpbench_datasets::Overhead::run_medians`].
    pub(crate) fn run_figures(
        &self,
        variant: &str,
        timings: &Timings,
        samples: &Samples,
        unit: &str,
    ) -> Vec<f64> {
        let Kind::Spread(spread) = self.kind(variant) else {
            return timings.run_medians(samples, unit);
        };
        let mut runs = vec![Vec::new(); timings.timer_ticks.len()];
        for (run, ticks) in samples.iter() {
            if let Some(own) = runs.get_mut(run as usize) {
                own.push(ticks);
            }
        }
        let scale = ticks_per_unit(unit, timings.timer_hz);
        runs.iter().map(|ticks| spread.of(ticks) / scale).collect()
    }
}

pub(super) fn overrun_warning(row: &Row, overruns: u64) -> Option<Warning> {
    let message =
        format!("{row}: {overruns} switches outlasted the pad and ended late; lengthen the pad");
    (overruns > 0).then(|| Warning::new(PAD_OVERRUNS, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_does_not_depend_on_how_long_the_timings_are() {
        for base in [0.0, 1e15] {
            let ticks = [1.0, 7.0, 4.0].map(|ticks| base + ticks);
            assert_eq!(Spread::Deviation.of(&ticks), 3.0);
            assert_eq!(Spread::Worst.of(&ticks), 6.0);
            assert_eq!(Spread::Deviation.of(&[base + 1.0; 500]), 0.0);
        }
    }
}
