//! Draws one job's samples from its console, a batch at a time.

use std::collections::BTreeMap;

use mi_estimator::Samples;
use tpbench_datasets::{Pairing, Timer};

use crate::neighbours::{Others, disturbed};
use crate::pairing::{overruns, pair};
use crate::records::{Log, Outcome, Slot};
use crate::{Console, Error, Heard, Job, Schedule};

/// A batch has a slot at either end that gives no sample, as in `harness/turns.h`.
const ANCHORS: u64 = 2;

/// What a job has given so far.
#[derive(Debug, Default)]
pub(crate) struct Haul {
    pub samples: Samples,
    pub pairing: Pairing,
    /// The time that the paired samples took.
    pub ticks: f64,
    pub facts: BTreeMap<String, u64>,
    /// Everything that the target printed.
    pub console: Vec<u8>,
    /// Why the job stopped before it was told to.
    pub stopped: Option<String>,
    /// Why the target declined the job.
    pub skipped: Option<String>,
}

impl Haul {
    /// How much of the budget is spent.
    pub fn drawn(&self) -> u64 {
        self.pairing.drawn()
    }

    pub fn samples_per_second(&self, timer_hz: u64) -> f64 {
        let seconds = self.ticks / timer_hz as f64;
        if seconds > 0.0 {
            self.pairing.paired as f64 / seconds
        } else {
            0.0
        }
    }

    pub fn is_over(&self) -> bool {
        self.stopped.is_some() || self.skipped.is_some()
    }
}

pub(crate) struct Sampler<'a> {
    job: &'a Job,
    console: Box<dyn Console + 'a>,
    schedule: Schedule,
    log: Log,
    batches: u64,
    /// The target's timer, if other programs may take the domains' cores.
    pub hosted: Option<&'a Timer>,
    /// What the port, and the host, had seen of such programs by the end of the last batch.
    others: [Others; 2],
    pub haul: Haul,
}

impl<'a> Sampler<'a> {
    pub fn new(job: &'a Job, console: Box<dyn Console + 'a>, schedule: Schedule) -> Self {
        Self {
            job,
            console,
            schedule,
            log: Log::new(job.tag()),
            batches: 0,
            hosted: None,
            others: Default::default(),
            haul: Haul::default(),
        }
    }

    pub fn draw_batch(&mut self) -> Result<(), Error> {
        let first = self.batches * (self.job.batch + ANCHORS);
        let size = self.job.batch.min(self.job.samples - self.haul.drawn());
        self.batches += 1;
        self.await_batch()?;

        let [probe, sender] = self.log.take_slots(first + size + ANCHORS);
        let guard = self.console.guard_ticks();
        let widened = sender.iter().map(|slot| Slot {
            start: slot.start.saturating_sub(guard),
            end: slot.end.saturating_add(guard),
            ..*slot
        });
        let widened: Vec<_> = widened.collect();
        let mut pairs = pair(
            &probe,
            &widened,
            first + 1..first + 1 + size,
            &self.schedule,
        );
        pairs.retain(|pair| pair.symbol < self.job.channel.symbols.into());
        pairs.truncate(size as usize);
        let haul = &mut self.haul;
        for pair in &pairs {
            haul.samples.push(pair.symbol as u32, pair.output as f64)?;
            haul.ticks += pair.period_ticks as f64;
            haul.pairing.late += u64::from(pair.late);
        }
        if let Some(timer) = self.hosted {
            let facts = &self.log.facts;
            let now = [Others::reported(facts, timer), self.console.others()];
            let accounts = [0, 1].map(|at| now[at].since(self.others[at]));
            let rounds = facts.get("rounds").copied().unwrap_or(1);
            let has_slices = self.schedule.slice_ticks > 0;
            haul.pairing.disturbed += disturbed(&pairs, has_slices, accounts, rounds, timer);
            self.others = now;
        }
        let reported =
            |facts: &BTreeMap<String, u64>| facts.get("late_turns").copied().unwrap_or(0);
        haul.pairing.late += reported(&self.log.facts).saturating_sub(reported(&haul.facts));
        haul.pairing.paired += pairs.len() as u64;
        haul.pairing.unpaired += size - pairs.len() as u64;
        haul.pairing.overruns +=
            overruns(&probe, &self.schedule) + overruns(&sender, &self.schedule);
        haul.pairing.lost_lines = self.log.lost_lines;
        haul.pairing.lost_reports = Some(self.log.lost_reports);
        haul.facts.clone_from(&self.log.facts);
        Ok(())
    }

    /// The next batch's slots as they were printed: the probe's, then the sender's.
    pub fn draw_slots(&mut self) -> Result<[Vec<Slot>; 2], Error> {
        self.batches += 1;
        self.await_batch()?;
        self.haul.facts.clone_from(&self.log.facts);
        Ok(self.log.take_slots(u64::MAX))
    }

    /// Ends the job.
    pub fn finish(self) -> Haul {
        self.haul
    }

    fn await_batch(&mut self) -> Result<(), Error> {
        self.console.proceed();
        while !self.log.has_batches(self.batches) && !self.haul.is_over() {
            match self.console.listen()? {
                Heard::Bytes(bytes) => {
                    self.log.feed(&bytes);
                    self.haul.console.extend(bytes);
                }
                Heard::Stopped(why) => self.haul.stopped = Some(why),
            }
            match self.log.outcome.take() {
                Some(Outcome::Skipped(reason)) => self.haul.skipped = Some(reason),
                Some(Outcome::Failed(reason)) => {
                    return Err(Error::target(
                        format!(
                            "{} in {} failed: {reason}",
                            self.job.channel.name, self.job.scenario.name
                        ),
                        "`tpbench doctor` checks the target; finished results are kept for --resume",
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }
}
