//! Runs the trials of some rows in rounds, so that drift hits every row alike.

use std::sync::Mutex;

use rayon::prelude::*;
use tpbench_datasets::{Overhead, Row, Skipped, Timing};

use super::Trial;
use super::hear::{Ending, Timed, hear};
use crate::board::{persist, retried_seed};
use crate::measure::Bench;
use crate::run::locked;
use crate::{Error, Launch};

/// How the reason begins for a row of an import whose workload failed.
pub(crate) const FAILED: &str = "it failed: ";

impl Bench<'_> {
    /// A figure for each row, or why it has none.
    pub fn time(&self, rows: &[Row]) -> Result<(Vec<Overhead>, Vec<Skipped>), Error> {
        let skipped = Mutex::new(Vec::<(Row, String)>::new());
        for row in rows {
            if let Err(reason) = self.plan.trial(row, 0)? {
                locked(&skipped).push((row.clone(), reason));
            }
        }
        let trials = self.plan.trials(rows)?;
        let attempt = |trial: &Trial| {
            if locked(&skipped).iter().any(|(row, _)| *row == trial.row) {
                return Ok(None);
            }
            self.observer.timing(trial, self.plan.runs());
            let outcome = self.attempt(trial)?;
            Ok(outcome
                .map_err(|reason| locked(&skipped).push((trial.row.clone(), reason)))
                .ok())
        };
        let outcomes: Vec<_> = match self.backend.is_parallel() {
            true => trials
                .par_iter()
                .with_max_len(1)
                .map(attempt)
                .collect::<Result<_, Error>>()?,
            false => trials.iter().map(attempt).collect::<Result<_, Error>>()?,
        };

        let (mut overheads, mut reasons) = (Vec::new(), Vec::new());
        for row in rows {
            if let Some((_, reason)) = locked(&skipped).iter().find(|(other, _)| other == row) {
                reasons.push(Skipped {
                    what: row.benchmark.clone(),
                    variant: row.variant.clone(),
                    scenario: row.scenario.clone(),
                    reason: reason.clone(),
                });
                continue;
            }
            let own = trials
                .iter()
                .zip(&outcomes)
                .filter(|(trial, _)| trial.row == *row);
            let (trials, runs): (Vec<_>, Vec<_>) = own
                .filter_map(|(trial, timed)| Some((trial, timed.as_ref()?)))
                .unzip();
            overheads.push(self.figure(trials[0], &runs)?);
        }
        let timing = self.backend.target().timing;
        Ok((self.plan.compared(overheads, timing)?, reasons))
    }

    fn attempt(&self, trial: &Trial) -> Result<Result<Timed, String>, Error> {
        let untimed = self.backend.target().timing == Timing::Untimed;
        let ending = persist(self.backend.retries(), &trial.row.to_string(), |failures| {
            // Each attempt has a tag of its own, so that no late line of one joins the next.
            let trial = Trial {
                seed: retried_seed(trial.seed, failures),
                ..trial.clone()
            };
            let mut console = match self.backend.start_trial(&trial)? {
                Launch::Running(console, _) => console,
                Launch::Skipped(reason) => return Ok((Ending::Skipped(reason), None)),
            };
            let mut printed = Vec::new();
            let ending = hear(&trial, &mut *console, untimed, &mut printed);
            drop(console);
            self.directory.append_console(&printed)?;
            Ok(match ending? {
                Ending::Stopped(why) => (Ending::Stopped(why.clone()), Some(why)),
                ending => (ending, None),
            })
        })?;
        match ending {
            Ending::Timed(timed) => Ok(Ok(timed)),
            Ending::Skipped(reason) => Ok(Err(reason)),
            // An import cannot try again, and must not lose the jobs that came after this one.
            Ending::Stopped(why) | Ending::Failed(why) if self.plan.settings.image => {
                Ok(Err(format!("{FAILED}{why}")))
            }
            Ending::Stopped(why) | Ending::Failed(why) => Err(Error::target(
                format!("{} failed: {why}", trial.row),
                "console.log has what it printed; finished results are kept for --resume",
            )),
        }
    }
}
