//! What judges each try.

use tpbench_datasets::{Error, Job};

use super::generator::Generator;
use super::steps::Steps;

/// A hit that carries less may be only a trace.
pub const WEAK_BITS: f64 = 0.1;

/// A pair through which the sender reaches the probe.
#[derive(Clone, Debug)]
pub struct Hit {
    pub steps: Steps,
    /// About how many bits of a symbol it carries. It only guides the search.
    pub bits: f64,
    /// In how many places of memory it was seen to leak.
    pub places: usize,
    /// Hits with one cause make one finding.
    pub cause: String,
}

pub trait Oracle: Sync {
    /// `None` too if it carries under `least_bits`, which spares finding its cause. The seed chooses
    /// how it is tried.
    fn judge(&self, steps: &Steps, seed: u64, least_bits: f64) -> Result<Option<Hit>, Error>;

    /// How many tries so far did not run to their end.
    fn lost(&self) -> u64 {
        0
    }

    /// The states that this pair's sender changes, where that can be seen.
    fn reach(&self, _steps: &Steps) -> Vec<String> {
        Vec::new()
    }
}

/// A job of `pair.c`, in one batch of so many samples.
pub fn job_with_room(job: &Job, generator: &Generator, samples: u64) -> Job {
    let mut job = Job {
        samples,
        batch: samples,
        ..job.clone()
    };
    job.params
        .insert("data_bytes".to_owned(), generator.data_bytes);
    job.params
        .insert("code_bytes".to_owned(), generator.code_bytes);
    job
}
