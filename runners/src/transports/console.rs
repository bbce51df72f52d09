//! What every transport gives: the console of a running job.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tpbench_datasets::Error;

use super::other_load::OtherLoad;
use crate::records::log::{Ending, Log};
use crate::records::tail::with_last_words;

/// What went wrong in one attempt. Another may fare better.
pub type Fault = String;

/// A job that has been started. If that failed in a way that another try may mend, it has stopped.
pub type Started<'a> = Result<Box<dyn Console + 'a>, Error>;

/// Dropping it ends the job.
pub trait Console {
    /// Lets the job take its next batch, on a target that waits to be told.
    fn proceed(&mut self) {}

    /// By how much the two domains' clocks may differ. Work that lies closer than this is not paired.
    fn guard_ticks(&self) -> u64 {
        0
    }

    /// What the host has seen of other programs on the domains' cores during the batches so far.
    fn others(&self) -> OtherLoad {
        OtherLoad::default()
    }

    /// Waits for more output.
    fn listen(&mut self) -> Result<ConsoleEvent, Error>;
}

pub enum ConsoleEvent {
    /// Any amount, which need not end at a line's end.
    Bytes(Vec<u8>),
    /// No more will come. The text says why, as in "the probe was killed by signal 9".
    Stopped(String),
}

/// Feeds the log until it `has_enough`, or the job has ended. Adds all that came to `printed`.
pub fn read_until(
    console: &mut dyn Console,
    log: &mut Log,
    printed: &mut Vec<u8>,
    mut has_enough: impl FnMut(&Log) -> bool,
) -> Result<Option<Ending>, Error> {
    while log.ending.is_none() && !has_enough(log) {
        match console.listen()? {
            ConsoleEvent::Bytes(bytes) => {
                log.feed(&bytes);
                printed.extend(bytes);
            }
            ConsoleEvent::Stopped(why) => {
                return Ok(Some(Ending::Stopped(with_last_words(why, printed))));
            }
        }
    }
    Ok(log.ending.take())
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
