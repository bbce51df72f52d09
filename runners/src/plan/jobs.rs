//! The jobs of a plan, each with its seed, its budget of samples and its slice.

use std::iter::once;

use mi_estimator::Estimate;
use sha2::{Digest, Sha256};
use tpbench_datasets::{Cell, ControlKind, Target, Timing, Transport};

use super::{MAX_SAMPLES, Plan};
use crate::controls::{Extra, PlannedControl, sequence};
use crate::{Error, Job, Role};

/// A control stops once it has shown its point, so it starts small.
const CONTROL_BATCH: u64 = 500;

const TRACE_TURNS: u64 = 128;
const UNTIMED_SAMPLES: u64 = 32;

/// An image cannot stop a job early, so it spends every budget in full. In a run of three
/// dozen results, a quiet channel needs over 10,000 samples to close at the usual resolution.
const IMAGE_SAMPLES: u64 = 16_000;
const IMAGE_CONTROL_SAMPLES: u64 = 1000;
/// With a larger budget, a control gets one sample for this many of the measurement.
const IMAGE_SAMPLES_PER_CONTROL_SAMPLE: u64 = 16;
const IMAGE_SAMPLES_PER_BASELINE_SAMPLE: u64 = 4;

impl Plan {
    /// Each job that judging this plan may ask for, once, in the order that it would.
    pub(crate) fn every_job(&self) -> Result<Vec<Job>, Error> {
        let mut jobs = Vec::<Job>::new();
        for cell in self.settings.own_cells() {
            let measurement = self.job(cell, Role::Measurement)?;
            let allows_a_leak = (self.limit(cell, 1.0))
                .is_some_and(|limit| limit.allowed_bits(&Estimate::default()).is_some());
            let extra = match self.settings.on {
                Some(Transport::Board) if allows_a_leak => Extra::Alternation,
                Some(Transport::Board) => Extra::Repeat,
                _ => Extra::None,
            };
            let controls = (self.controls(&measurement, extra).into_iter())
                .map(|control| self.control_job(cell, &control));
            let trace = self.file.settings(measurement.channel).trace;
            let trace = trace.then(|| self.job(cell, Role::Trace));
            for job in once(Ok(measurement.clone())).chain(controls).chain(trace) {
                let job = job?;
                if jobs.iter().all(|other| other.seed != job.seed) {
                    jobs.push(job);
                }
            }
        }
        Ok(jobs)
    }

    pub(crate) fn controls(&self, measurement: &Job, extra: Extra) -> Vec<PlannedControl> {
        let cell = Cell {
            channel: measurement.channel.name.to_owned(),
            scenario: measurement.scenario.name.clone(),
        };
        let scenarios = self.settings.scenarios();
        let is_removed = measurement.scenario.removes.contains(&cell.channel);
        let removed_from = is_removed.then(|| scenarios.baseline(&cell.channel));
        let undefended = scenarios.undefended(&cell);
        sequence(&cell, removed_from, undefended, extra, measurement.alpha)
    }

    pub(crate) fn control_job(&self, cell: &Cell, control: &PlannedControl) -> Result<Job, Error> {
        let place = Cell {
            channel: cell.channel.clone(),
            scenario: control.scenario.clone(),
        };
        let mut job = self.job(&place, Role::Control(control.kind))?;
        if control.kind == ControlKind::Baseline || control.round > 0 {
            let key = format!("{} {} {}", cell.channel, cell.scenario, control.name());
            job.seed = self.seed_for(&key);
        }
        Ok(job)
    }

    pub(crate) fn is_untimed(&self) -> bool {
        match (self.settings.on, &self.file.board) {
            (Some(Transport::Board), Some(board)) => board.timing == Timing::Untimed,
            (on, _) => on == Some(Transport::Qemu) || self.file.timing == Some(Timing::Untimed),
        }
    }

    /// The plan with the few samples of an untimed run, if that is what the target proved to be.
    /// An image has spent its samples by then.
    pub(crate) fn as_surveyed(&self, target: &Target) -> Self {
        let mut plan = self.clone();
        let on_model = self.settings.on == Some(Transport::Model);
        if target.timing == Timing::Untimed && !self.settings.image && !on_model {
            plan.file.timing = Some(Timing::Untimed);
            if let Some(board) = &mut plan.file.board {
                board.timing = Timing::Untimed;
            }
        }
        plan
    }

    /// The seed of the job or trial that has this key.
    pub(crate) fn seed_for(&self, key: &str) -> u64 {
        let digest = Sha256::digest(format!("{} {key}", self.seed));
        digest[..8]
            .iter()
            .fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }

    pub fn job(&self, cell: &Cell, role: Role) -> Result<Job, Error> {
        let channel = self.file.channel(&cell.channel)?;
        let tuning = self.file.settings(channel);
        let scenario = self.file.scenario(&cell.scenario)?.clone();
        let mut usual = tuning
            .samples
            .unwrap_or(self.file.samples)
            .min(scenario.most_samples.unwrap_or(MAX_SAMPLES));
        if self.settings.image {
            usual = usual.min(IMAGE_SAMPLES);
        }
        let batch = tuning.batch.unwrap_or(self.file.batch);
        let untimed = self.is_untimed();
        let asked = self.settings.samples.unwrap_or(if untimed {
            usual.min(UNTIMED_SAMPLES)
        } else {
            usual
        });
        let (samples, batch) = match role {
            Role::Control(ControlKind::Baseline) if self.settings.image => (
                (asked / IMAGE_SAMPLES_PER_BASELINE_SAMPLE).max(asked.min(IMAGE_CONTROL_SAMPLES)),
                batch,
            ),
            Role::Measurement | Role::Control(ControlKind::Repeat | ControlKind::Baseline) => {
                (asked, batch)
            }
            Role::Trace => (TRACE_TURNS, TRACE_TURNS),
            // With no real timing a control can show nothing, and only has to run.
            Role::Control(_) if untimed => (asked.min(UNTIMED_SAMPLES), batch),
            Role::Control(_) if self.settings.image => (
                (asked / IMAGE_SAMPLES_PER_CONTROL_SAMPLE).max(IMAGE_CONTROL_SAMPLES),
                batch.min(CONTROL_BATCH),
            ),
            Role::Control(_) => (asked.max(usual), batch.min(CONTROL_BATCH)),
        };
        let least_slice_us =
            (scenario.least_slice_us).map(|least| least.min(tuning.most_slice_us.unwrap_or(least)));
        let mut params = tuning.params;
        params.extend(scenario.params.clone());
        Ok(Job {
            channel,
            slice_us: tuning.slice_us.or(self.file.slice_us).max(least_slice_us),
            scenario,
            params,
            role,
            seed: self.seed_for(&format!("{} {} {role}", cell.channel, cell.scenario)),
            samples,
            batch: batch.min(samples),
            alpha: self.settings.alpha / self.settings.cells.len() as f64,
        })
    }
}
