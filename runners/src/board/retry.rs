//! Starts a job again after a board's fault, a bounded number of times.

use std::thread::sleep;
use std::time::Duration;

use crate::{Error, Job};

/// Lets a terminal server notice that its last client has gone.
const PAUSE: Duration = Duration::from_millis(500);

/// A value, and the fault that cut it short if one did.
pub(crate) type Attempt<T> = (T, Option<String>);

/// Repeats `attempt`, which is told how many went before it. Without `retries` there is one
/// attempt, and its value stands even if it was cut short.
pub(crate) fn persist<T>(
    retries: Option<u32>,
    what: &str,
    mut attempt: impl FnMut(u32) -> Result<Attempt<T>, Error>,
) -> Result<T, Error> {
    let mut failures = 0;
    loop {
        let (value, fault) = attempt(failures)?;
        let Some((fault, retries)) = fault.zip(retries) else {
            return Ok(value);
        };
        failures += 1;
        if failures > retries {
            return Err(Error::target(
                format!("{what} failed on attempt {failures} of {failures}: {fault}"),
                "check the board's power, its console and the hooks (docs/boards.md); finished \
                 results are kept for --resume",
            ));
        }
        sleep(PAUSE);
    }
}

/// As `persist`. Each attempt has a tag of its own, so that no late line of one joins the next.
pub(crate) fn persist_with<T>(
    retries: Option<u32>,
    job: &Job,
    mut attempt: impl FnMut(&Job) -> Result<Attempt<T>, Error>,
) -> Result<T, Error> {
    let what = format!("{} in {}", job.channel.name, job.scenario.name);
    persist(retries, &what, |failures| attempt(&retried(job, failures)))
}

/// The job as it is started after this many failures.
pub(crate) fn retried(job: &Job, failures: u32) -> Job {
    Job {
        seed: retried_seed(job.seed, failures),
        ..job.clone()
    }
}

/// A tag is the upper half of a seed.
pub(crate) fn retried_seed(seed: u64, failures: u32) -> u64 {
    seed.wrapping_add(u64::from(failures) << 32)
}
