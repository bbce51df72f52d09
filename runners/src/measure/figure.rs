//! Stores a row's timings, and works out its figure.

use mi_estimator::{Samples, Warning};
use tpbench_datasets::{Benchmark, Error, Overhead, Row, Timings, Trial};

use super::bench::Bench;
use super::timings::Timed;

/// The code of the warning that a row's switches outlasted their pad.
pub const PAD_OVERRUNS: &str = "pad-overruns";

impl Bench<'_> {
    pub fn figure(&self, trial: &Trial, runs: &[&Timed]) -> Result<Overhead, Error> {
        let Row {
            benchmark,
            variant,
            scenario,
        } = trial.row.clone();
        let mut samples = Samples::new();
        for (run, timed) in (0..).zip(runs) {
            timed
                .ticks
                .iter()
                .try_for_each(|&ticks| samples.push(run, ticks))?;
        }
        let stored = self.directory.write_samples(
            &format!("overhead.{benchmark}.{variant}.{scenario}"),
            &samples,
        )?;
        let timings = Timings {
            samples_file: stored.file,
            samples_sha256: stored.sha256,
            timer_ticks: runs.iter().map(|timed| timed.timer_ticks).collect(),
            operations: runs[0].operations,
            timer_hz: self.backend.target.platform.timer.hz,
        };
        let target = &self.backend.target;
        let timer = &target.platform.timer;
        let known = Benchmark::named(&benchmark)?;
        let unit = known.unit(&timer.name);
        let run_medians = timings.run_figures(&samples, trial.kind, unit);
        let program = trial.program.as_ref();
        let mut overhead = Overhead {
            suite: self.plan.suite(&benchmark).to_owned(),
            program_sha256: program
                .map(|program| program.sha256())
                .transpose()?
                .unwrap_or_default(),
            benchmark,
            variant,
            scenario,
            unit: unit.to_owned(),
            timings: Some(timings),
            yardstick_ticks: runs
                .iter()
                .filter(|_| trial.params.contains_key("yardstick"))
                .map(|timed| timed.yardstick_ticks)
                .collect(),
            clock_ticks: (runs.iter().map(|timed| timed.clock_ticks))
                .collect::<Option<_>>()
                .unwrap_or_default(),
            ..Overhead::default()
        };
        overhead.summarise(run_medians, target.timing, self.plan.settings.is_exact());
        let overruns = runs.iter().map(|timed| timed.pad_overruns);
        if let overruns @ 1.. = overruns.fold(0, u64::saturating_add) {
            let message = format!(
                "{}: {overruns} switches outlasted the pad and ended late; lengthen the pad",
                trial.row
            );
            overhead.warnings.push(Warning::new(PAD_OVERRUNS, message));
        }
        Ok(overhead)
    }
}
