//! Stores a row's timings, and sets its figure beside the others.

use mi_estimator::Samples;
use tpbench_datasets::{GEOMETRIC_MEAN, Overhead, Row, Timing, Timings};

use super::Trial;
use super::benchmarks::{BUILT_IN_SUITE, Benchmark, SPLASH};
use super::hear::Timed;
use super::spread::overrun_warning;
use crate::job::Work;
use crate::measure::Bench;
use crate::{Error, Plan};

impl Bench<'_> {
    pub(super) fn figure(&self, trial: &Trial, runs: &[&Timed]) -> Result<Overhead, Error> {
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
            timer_hz: self.backend.target().platform.timer.hz,
        };
        let target = self.backend.target();
        let timer = &target.platform.timer;
        let known = Benchmark::named(&benchmark)?;
        let unit = known.unit(&timer.name);
        let run_medians = known.run_figures(&variant, &timings, &samples, unit);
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
                .filter(|_| trial.is_on("yardstick"))
                .map(|timed| timed.yardstick_ticks)
                .collect(),
            clock_ticks: (runs.iter().map(|timed| timed.clock_ticks))
                .collect::<Option<_>>()
                .unwrap_or_default(),
            ..Overhead::default()
        };
        overhead.summarise(run_medians, target.timing, self.plan.is_exact());
        let overruns = runs.iter().map(|timed| timed.pad_overruns);
        let overruns = overruns.fold(0, u64::saturating_add);
        overhead
            .warnings
            .extend(overrun_warning(&trial.row, overruns));
        Ok(overhead)
    }
}

impl Plan {
    /// As in [`Overhead::suite`].
    pub(crate) fn suite(&self, benchmark: &str) -> &str {
        match (&self.programs, benchmark) {
            (Some(manifest), SPLASH) => &manifest.suite,
            (None, SPLASH) => BUILT_IN_SUITE,
            _ => "",
        }
    }

    /// With each suite's geometric mean after its programs, and every slowdown.
    pub(crate) fn compared(
        &self,
        overheads: Vec<Overhead>,
        timing: Timing,
    ) -> Result<Vec<Overhead>, Error> {
        let programs = |scenario: &str| -> Vec<_> {
            let of_suite =
                |other: &&Overhead| other.benchmark == SPLASH && other.scenario == scenario;
            overheads.iter().filter(of_suite).collect()
        };
        let mut all = Vec::new();
        for overhead in &overheads {
            all.push(overhead.clone());
            let suite = programs(&overhead.scenario);
            if suite.len() > 1 && suite.last() == Some(&overhead) {
                all.extend(Overhead::geometric_mean(&suite, timing, self.is_exact()));
            }
        }
        let names = |scenario: &str| -> Vec<_> {
            programs(scenario)
                .iter()
                .map(|program| &program.variant)
                .collect()
        };
        for at in 0..all.len() {
            let row = all[at].row();
            let baseline = self.entry(&row)?.baseline(&row);
            let has_slowdown = !all[at].is_count() && !all[at].is_spread();
            let Some(baseline) = baseline.filter(|_| has_slowdown) else {
                continue;
            };
            // Two means of different programs say nothing of each other.
            if row.variant != GEOMETRIC_MEAN || names(&row.scenario) == names(&baseline.scenario) {
                let other = all.iter().find(|other| other.row() == baseline);
                all[at].slowdown = other.and_then(|other| all[at].slowdown_against(other));
            }
        }
        Ok(all)
    }
}
