//! Recomputes a stored run's figures from its samples, with the code that made them.
//!
//! The run may be a stranger's, so no target is opened, nothing is run and nothing is written.

mod audit;
mod channel;
mod overheads;
mod roll;

use std::collections::BTreeSet;

use mi_estimator::Samples;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tpbench_datasets::{Results, RunDir, Timing, Transport};

use crate::{Error, Plan};
pub use audit::{Audit, Difference};

/// The subject of a difference that belongs to no one result.
const RUN: &str = "the run";

struct Stored<'a> {
    plan: Plan,
    results: &'a Results,
    directory: &'a RunDir,
}

/// Checks everything in `results` that follows from the run's samples and settings.
pub fn verify(results: &Results, directory: &RunDir) -> Result<Audit, Error> {
    let run = Stored {
        plan: Plan::stored(results.settings.clone(), results.seed)?,
        results,
        directory,
    };
    let mut audit = Audit::default();
    run.check_files(&mut audit);
    run.check_timing(&mut audit);
    run.call_roll(&mut audit);
    let planned = results.channels.par_iter();
    let channels = planned
        .filter(|result| results.settings.cells.contains(&result.cell()))
        .map(|result| run.check_channel(result));
    for channel in channels.collect::<Result<Vec<_>, _>>()? {
        audit.absorb(channel);
    }
    run.check_overheads(&mut audit)?;
    Ok(audit)
}

impl Stored<'_> {
    fn check_files(&self, audit: &mut Audit) {
        let mut named = BTreeSet::new();
        for (file, stored) in self.results.sample_files() {
            if !named.insert(file) {
                audit.differ(file, "samples_file", "two results rest on this one file");
            }
            match self.directory.read_file(file) {
                Ok(bytes) => {
                    audit.files += 1;
                    let found = format!("{:x}", Sha256::digest(bytes));
                    if found != *stored {
                        let message = format!("stored {stored}, but the file has {found}");
                        audit.differ(file, "samples_sha256", message);
                    }
                }
                Err(error) => audit.differ(file, "samples_sha256", error.to_string()),
            }
        }
    }

    /// No sample proves a timing source, but the settings can contradict one.
    fn check_timing(&self, audit: &mut Audit) {
        let timing = self.results.target.timing;
        let planned = match (self.plan.settings.on, &self.plan.file.board) {
            _ if self.plan.is_untimed() => Timing::Untimed,
            (Some(Transport::Model), _) => Timing::Model,
            (Some(Transport::Board), Some(board)) => board.timing,
            (None, _) if self.plan.file.timing.is_some() => self.plan.file.timing.unwrap_or(timing),
            _ => return,
        };
        // An image's log may turn out to be an emulator's.
        if !(self.plan.settings.image && timing == Timing::Untimed) {
            audit.compare(RUN, "target.timing", &timing, &planned);
        }
    }

    /// Read even if their hash differs, so that the figures that have moved can be named.
    fn samples(&self, subject: &str, file: &str, audit: &mut Audit) -> Option<Samples> {
        let unreadable = |error| audit.differ(subject, "samples_file", format!("{error}"));
        self.directory.read_samples(file).map_err(unreadable).ok()
    }
}
