//! The jobs of a plan, each with its seed, its budget of samples and its slice.

use sha2::{Digest, Sha256};
use tpbench_datasets::{Cell, ControlKind, Timing, Transport};

use super::{MAX_SAMPLES, Plan};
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
const IMAGE_SAMPLES_PER_REPEAT_SAMPLE: u64 = 4;

impl Plan {
    /// Each job that judging this plan may ask for, once, in the order that it would.
    pub(crate) fn every_job(&self) -> Result<Vec<Job>, Error> {
        let mut jobs = Vec::<Job>::new();
        for cell in self.settings.own_cells() {
            let tuning = self.file.settings(self.file.channel(&cell.channel)?);
            let scenario = self.file.scenario(&cell.scenario)?;
            let removed = scenario.removes.contains(&cell.channel);
            let mut planted_in = cell.clone();
            if removed {
                planted_in.scenario = tuning.baseline().to_owned();
            }
            let on_board = self.settings.on == Some(Transport::Board);
            for (wanted, cell, role) in [
                (true, cell, Role::Measurement),
                (true, &planted_in, Role::Control(ControlKind::Planted)),
                (true, cell, Role::Control(ControlKind::Silent)),
                (removed, cell, Role::Control(ControlKind::Timer)),
                (on_board, cell, Role::Control(ControlKind::Repeat)),
                (tuning.trace, cell, Role::Trace),
            ] {
                let job = self.job(cell, role)?;
                if wanted && jobs.iter().all(|other| other.seed != job.seed) {
                    jobs.push(job);
                }
            }
        }
        Ok(jobs)
    }

    pub(crate) fn is_untimed(&self) -> bool {
        match (self.settings.on, &self.file.board) {
            (Some(Transport::Board), Some(board)) => board.timing == Timing::Untimed,
            (on, _) => on == Some(Transport::Qemu) || self.file.timing == Some(Timing::Untimed),
        }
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
            Role::Control(ControlKind::Repeat) if self.settings.image => (
                (asked / IMAGE_SAMPLES_PER_REPEAT_SAMPLE).max(asked.min(IMAGE_CONTROL_SAMPLES)),
                batch,
            ),
            Role::Measurement | Role::Control(ControlKind::Repeat) => (asked, batch),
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
