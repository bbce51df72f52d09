//! When to look at a job's samples, and at what error rate, so that looking often does not raise it.

use mi_estimator::Options;

use crate::{Job, Plan, Role};

impl Plan {
    /// The counts of samples at which this job is estimated, and the options for each estimate.
    pub(crate) fn looks(&self, job: &Job) -> (Vec<u64>, Options) {
        let measuring = job.role == Role::Measurement;
        let looks = match measuring && self.settings.all_samples {
            true => vec![job.samples],
            false => looks(job),
        };
        let options = Options {
            paper: measuring,
            extras: measuring,
            ..options(job, looks.len(), self.settings.resolution_bits)
        };
        (looks, options)
    }
}

/// The counts of samples at which to look: one batch, doubling up to the budget.
pub(crate) fn looks(job: &Job) -> Vec<u64> {
    let next = |&count: &u64| (count < job.samples).then(|| (2 * count).min(job.samples));
    std::iter::successors(Some(job.batch), next).collect()
}

/// Each look gets an equal part of the job's error rate. A channel cannot be both independent and
/// above the resolution, so a false `leak` and a false `closed` can each have all of that part.
pub(crate) fn options(job: &Job, looks: usize, resolution_bits: f64) -> Options {
    let part = job.alpha / looks as f64;
    Options {
        alpha: part,
        closed_risk: part,
        resolution_bits,
        seed: job.seed,
        paper: false,
        // A result whose controls did not see their effect loses `closed` when it is judged.
        timer_is_checked: true,
        ..Options::default()
    }
}
