//! What an image says of itself. It prints this, so the log is all that an import needs.

use serde::{Deserialize, Serialize};
use tpbench_datasets::{Job, Settings, Target, tag_of};

/// The survey runs twice before the jobs, because no log can be read without it.
pub const SURVEYS: usize = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    pub tool_version: String,
    pub seed: u64,
    pub settings: Settings,
    /// As the jobs assume it to be.
    pub target: Target,
    /// In the order in which they run.
    pub jobs: Vec<Planned>,
    /// The tags of the jobs that the kernel cannot run, and why.
    pub declined: Vec<(u32, String)>,
}

/// What pairing needs to know of a job, and cannot learn without the kernel.
#[derive(Debug, Serialize, Deserialize)]
pub struct Planned {
    pub tag: u32,
    pub samples: u64,
    pub batch: u64,
    pub sender_core: u32,
    pub slice_ticks: u64,
    pub late_ticks: u64,
}

impl Planned {
    pub fn is(&self, job: &Job) -> bool {
        (self.tag, self.samples, self.batch) == (tag_of(job.seed), job.samples, job.batch)
    }
}
