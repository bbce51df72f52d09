//! Recomputes a stored run's figures from its samples, with the code that made them.
//!
//! The run may be a stranger's, so no target is opened, nothing is run and nothing is written.

mod audit;
mod channel;
mod consistency;
mod controls;
mod earlier;
mod job;
mod overheads;
mod roll;
mod stopped;

use std::collections::BTreeSet;

use mi_estimator::Samples;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tpbench_datasets::{ChannelResult, Results, RunDir, Timing, Transport};

use crate::{Error, Plan};
pub use audit::{Audit, Difference};

/// The subject of a difference that belongs to no one result.
const RUN: &str = "the run";

struct Stored<'a> {
    plan: Plan,
    results: &'a Results,
    /// Absent where only the figures are at hand.
    directory: Option<&'a RunDir>,
}

/// Checks everything in `results` that follows from the run's samples and settings. Also returns
/// the run as those give it by today's rules, without any result whose samples cannot be read.
pub fn verify(results: &Results, directory: &RunDir) -> Result<(Audit, Results), Error> {
    let (run, mut audit) = Stored::open(results, Some(directory))?;
    check_files(results, directory, &mut audit);
    let checked = run.planned_channels().into_par_iter().map(|result| {
        let mut audit = Audit::default();
        Ok((run.check_channel(result, &mut audit)?, audit))
    });
    let mut channels = Vec::new();
    for (result, own) in checked.collect::<Result<Vec<_>, Error>>()? {
        channels.extend(result);
        audit.absorb(own);
    }
    let today = Results {
        channels,
        overheads: run.check_overheads(&mut audit)?,
        ..results.clone()
    };
    Ok((audit, today))
}

/// Checks all that can be checked without the samples.
pub fn check_consistency(results: &Results) -> Result<Audit, Error> {
    let (run, mut audit) = Stored::open(results, None)?;
    for result in run.planned_channels() {
        let symbols = run.plan.file.channel(&result.channel)?.symbols;
        consistency::check(result, symbols, &mut audit);
        let (subject, planned) = (roll::name(&result.cell()), results.settings.resolution_bits);
        let stored = result.estimate.resolution_bits;
        audit.compare(&subject, "estimate.resolution_bits", &stored, &planned);
        if !result.has_views() && !earlier::wrote(results, result) {
            audit.differ(&subject, "estimate.paired_mi_bits", "it is absent");
        }
    }
    run.check_overheads(&mut audit)?;
    Ok(audit)
}

fn check_files(results: &Results, directory: &RunDir, audit: &mut Audit) {
    let mut named = BTreeSet::new();
    for (file, stored) in results.sample_files() {
        if !named.insert(file) {
            audit.differ(file, "samples_file", "two results rest on this one file");
        }
        match directory.read_file(file) {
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

impl<'a> Stored<'a> {
    fn open(results: &'a Results, directory: Option<&'a RunDir>) -> Result<(Self, Audit), Error> {
        let run = Self {
            plan: Plan::stored(results.settings.clone(), results.seed)?
                .as_surveyed(&results.target),
            results,
            directory,
        };
        let mut audit = Audit::default();
        run.check_timing(&mut audit);
        run.call_roll(&mut audit);
        Ok((run, audit))
    }

    /// The roll names the others.
    fn planned_channels(&self) -> Vec<&'a ChannelResult> {
        let results = self.results;
        let is_planned = |result: &&ChannelResult| results.settings.cells.contains(&result.cell());
        results.channels.iter().filter(is_planned).collect()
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
        self.directory?.read_samples(file).map_err(unreadable).ok()
    }
}
