//! One job's estimate again, from its samples.

use mi_estimator::{Estimate, Samples, estimate};
use tpbench_datasets::{Pairing, Transport};

use super::{Audit, Stored};
use crate::board::retried;
use crate::{Error, Job};

/// The stored counts, around the samples that are really there.
pub(super) fn pairing(stored: Pairing, samples: &Samples, job: &Job) -> Pairing {
    Pairing {
        paired: samples.len() as u64,
        // More is named as a difference.
        unpaired: stored.unpaired.min(job.samples),
        ..stored
    }
}

impl Stored<'_> {
    /// A run does not say which attempt gave the samples, and each has its own seed. This is the
    /// estimate by the first seed that `fits`, or else by the job's own.
    pub(super) fn estimate_again(
        &self,
        job: &Job,
        samples: &Samples,
        fits: impl Fn(&Estimate) -> bool,
    ) -> Result<Estimate, Error> {
        let by_attempt = |failures| estimate(samples, &self.plan.looks(&retried(job, failures)).1);
        let first = by_attempt(0)?;
        let (settings, file) = (&self.plan.settings, &self.plan.file);
        let on_board = settings.on == Some(Transport::Board) && !settings.image;
        let retries = match (&file.board, &file.outside) {
            (Some(board), _) if on_board => board.retries,
            (_, Some(outside)) => outside.retries.unwrap_or(0),
            _ => 0,
        };
        if !fits(&first) {
            for failures in 1..=retries {
                let later = by_attempt(failures)?;
                if fits(&later) {
                    return Ok(later);
                }
            }
        }
        Ok(first)
    }
}

pub(super) fn agree<T: serde::Serialize>(stored: &T, again: &T) -> bool {
    let mut trial = Audit::default();
    trial.compare("", "", stored, again);
    trial.differences.is_empty()
}
