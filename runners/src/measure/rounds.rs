//! Runs the trials of some rows in rounds, so that drift hits every row alike.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use tpbench_datasets::{
    Error, Overhead, Results, Row, RowLimit, Skipped, Timing, Trial, seed_of_attempt,
};

use super::bench::Bench;
use super::timings::{Timed, read_timings};
use crate::records::log::Ending;
use crate::transports::console::locked;
use crate::transports::retry::retry;

/// How the reason begins for a row of an import whose workload failed.
pub const FAILED: &str = "it failed: ";

#[derive(Default)]
struct Progress {
    timed: Vec<(Trial, Timed)>,
    /// The rows that the target declined, and why.
    skipped: Mutex<Vec<(Row, String)>>,
}

impl Bench<'_> {
    /// A figure for each row, or why it has none. A benchmark with an undecided row takes as many
    /// rounds again, as far as the plan allows. `run` is what has been stored so far.
    pub fn time(
        &self,
        rows: &[Row],
        run: &Results,
    ) -> Result<(Vec<Overhead>, Vec<Skipped>), Error> {
        let mut progress = Progress::default();
        for row in rows {
            if let Err(reason) = self.plan.trial(row, 0)? {
                locked(&progress.skipped).push((row.clone(), reason));
            }
        }
        let (mut open, mut taken) = (rows.to_vec(), 0);
        let mut outcome = Default::default();
        for runs in self.plan.rounds() {
            self.take_rounds(&open, taken..runs, &mut progress)?;
            outcome = self.figures(rows, &progress)?;
            taken = runs;
            let undecided = self.undecided(run, &outcome.0);
            open.retain(|row| undecided.iter().any(|own| own.benchmark == row.benchmark));
            if open.is_empty() {
                break;
            }
        }
        Ok(outcome)
    }

    /// With no baselines to go by, a row is undecided while its own interval is wider than its limit.
    fn undecided(&self, run: &Results, overheads: &[Overhead]) -> Vec<Row> {
        let so_far = Results {
            overheads: overheads.to_vec(),
            ..run.clone()
        };
        self.observer.undecided_rows(&so_far).unwrap_or_else(|| {
            let is_wide = |limit: &&RowLimit| {
                let own = overheads.iter().find(|own| own.row() == limit.row);
                own.is_some_and(|own| own.upper - own.lower > limit.max_regression * own.median)
            };
            let limits = self.plan.settings.overheads.limits.iter();
            limits
                .filter(is_wide)
                .map(|limit| limit.row.clone())
                .collect()
        })
    }

    fn take_rounds(
        &self,
        rows: &[Row],
        runs: Range<u64>,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let (trials, skipped) = (self.plan.trials(rows, runs.clone())?, &progress.skipped);
        let attempt = |trial: Trial| {
            if locked(skipped).iter().any(|(row, _)| *row == trial.row) {
                return Ok(None);
            }
            self.observer.timing(&trial, runs.end);
            let outcome = self.attempt(&trial)?;
            let skip = |reason| locked(skipped).push((trial.row.clone(), reason));
            Ok(outcome.map_err(skip).ok().map(|timed| (trial, timed)))
        };
        let outcomes: Vec<_> = match self.backend.is_parallel {
            true => (trials.into_par_iter().with_max_len(1))
                .map(attempt)
                .collect::<Result<_, Error>>()?,
            false => (trials.into_iter().map(attempt)).collect::<Result<_, Error>>()?,
        };
        progress.timed.extend(outcomes.into_iter().flatten());
        Ok(())
    }

    fn figures(
        &self,
        rows: &[Row],
        progress: &Progress,
    ) -> Result<(Vec<Overhead>, Vec<Skipped>), Error> {
        let (mut overheads, mut reasons) = (Vec::new(), Vec::new());
        for row in rows {
            if let Some((_, reason)) = locked(&progress.skipped)
                .iter()
                .find(|(other, _)| other == row)
            {
                reasons.push(Skipped {
                    what: row.benchmark.clone(),
                    variant: row.variant.clone(),
                    scenario: row.scenario.clone(),
                    reason: reason.clone(),
                });
                continue;
            }
            let own = (progress.timed.iter()).filter(|(trial, _)| trial.row == *row);
            let (trials, runs): (Vec<_>, Vec<_>) = own.map(|(trial, timed)| (trial, timed)).unzip();
            overheads.push(self.figure(trials[0], &runs)?);
        }
        let timing = self.backend.target.timing;
        Ok((self.plan.compared(overheads, timing)?, reasons))
    }

    fn attempt(&self, trial: &Trial) -> Result<Result<Timed, String>, Error> {
        let untimed = self.backend.target.timing == Timing::Untimed;
        let timed = retry(self.plan.retries(), &trial.row.to_string(), |attempt| {
            let trial = Trial {
                seed: seed_of_attempt(trial.seed, attempt),
                ..trial.clone()
            };
            let mut console = match self.backend.start(&trial)? {
                Ok(running) => running.console,
                Err(reason) => return Ok((Err(Ending::Skipped(reason)), None)),
            };
            let mut printed = Vec::new();
            let timed = read_timings(&trial, &mut *console, untimed, &mut printed);
            drop(console);
            self.directory.append_console(&printed)?;
            Ok(match timed? {
                Err(Ending::Stopped(why)) => (Err(Ending::Stopped(why.clone())), Some(why)),
                timed => (timed, None),
            })
        })?;
        match timed {
            Ok(timed) => Ok(Ok(timed)),
            Err(Ending::Skipped(reason)) => Ok(Err(reason)),
            // An import cannot try again, and must not lose the jobs that came after this one.
            Err(Ending::Stopped(why) | Ending::Failed(why)) if self.plan.settings.image => {
                Ok(Err(format!("{FAILED}{why}")))
            }
            Err(Ending::Stopped(why) | Ending::Failed(why)) => Err(Error::target(
                format!("{} failed: {why}", trial.row),
                "console.log has what it printed; finished results are kept for --resume",
            )),
        }
    }
}
