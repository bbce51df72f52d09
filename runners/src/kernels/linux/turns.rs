//! How two pinned processes take turns, wherever the probe program runs.

use tpbench_datasets::{Error, Params, Placement, Platform, Target, Timer, Timing, Work, params};

use super::cores::Cores;
use super::counter::{self, CLOCK};
use crate::kernels::backend::{NotStarted, Schedule, require_slice, skip};
use crate::kernels::survey::{Survey, survey_job, surveyed_params};
use crate::transports::console::Started;

/// A hand-off takes a few microseconds. Another process that gets the core keeps it for longer.
const LATE_US: u64 = 200;
const SURVEY_REMEDY: &str = "the probes must be allowed to fork, pin themselves, read the counter \
     and run generated code; check the seccomp or SELinux policy, and any `counter` in the target file";

pub struct Processes {
    pub cores: Cores,
    pub memory_bytes: u64,
    /// What stands in for a counter of which each core has its own.
    pub clock: Option<Timer>,
    /// How many rounds make a sample, where that is settled.
    pub rounds: Option<u64>,
    pub stall_seconds: u32,
}

impl Processes {
    /// Gives the target its timer and geometry. `counter` and the `known` sizes are not looked for.
    pub fn survey<'a>(
        &mut self,
        start: impl Fn(&str) -> Started<'a>,
        counter: Option<&str>,
        known: Params,
        target: &mut Target,
    ) -> Result<(), Error> {
        let (core, memory_bytes) = (self.cores.probe.into(), self.memory_bytes);
        let survey = |timing, counter: Option<&str>, mut keys: Params| {
            keys.extend(params([
                ("probe_core", core),
                ("sender_core", core),
                ("memory_bytes", memory_bytes),
            ]));
            let mut job = survey_job(timing, &keys);
            job.extend(counter.map(|name| format!(" counter={name}")));
            Survey::from_console(&mut *start(&job)?, SURVEY_REMEDY)
        };
        survey(target.timing, counter, known)?.describe(target);
        if counter::is_per_core(&target.platform.timer) {
            let sizes = surveyed_params(&target.platform);
            self.clock = Some(survey(Timing::Untimed, Some(CLOCK), sizes)?.timer);
        }
        Ok(())
    }

    /// The job's text, its schedule, and the seconds for which it may be silent.
    pub fn arrange(
        &self,
        work: &Work,
        platform: &Platform,
    ) -> Result<(String, Schedule, u32), NotStarted> {
        require_slice(work)?;
        if work.is_across_cores() && work.scenario.placement == Placement::SiblingThreads {
            return skip(
                "this channel runs across cores, and the scenario uses one core's threads",
            );
        }
        let (sender_core, timer) = (self.cores.for_sender(work).or_else(skip)?, &platform.timer);
        let slice_ticks = work.slice_ticks(timer.hz);
        // A cycle counter is one core's own, and may be so narrow that long work wraps it.
        let needs_clock = sender_core != self.cores.probe || work.is_long();
        let counter = self.clock.as_ref().filter(|_| needs_clock).unwrap_or(timer);
        let mut keys = surveyed_params(platform);
        keys.insert(
            "poll".to_owned(),
            (work.placement() != Placement::SameCore).into(),
        );
        keys.extend(work.job.iter().flat_map(|job| job.pair.on_linux.clone()));
        let least_rounds = keys.get("rounds").copied().unwrap_or(1);
        let rounds = (self.rounds).unwrap_or_else(|| counter::rounds(counter).max(least_rounds));
        keys.extend(params([
            ("slice_ticks", slice_ticks),
            ("timer_step_ticks", counter.step_ticks),
            ("rounds", rounds),
            ("probe_core", self.cores.probe.into()),
            ("sender_core", sender_core.into()),
            ("memory_bytes", self.memory_bytes),
        ]));
        let schedule = Schedule {
            probe_core: self.cores.probe,
            sender_core,
            slice_ticks,
            late_ticks: slice_ticks + timer.hz * LATE_US / 1_000_000,
        };
        let text = format!("{} counter={}", work.text(&keys), counter.name);
        let seconds = self.stall_seconds.saturating_mul(rounds as u32);
        Ok((text, schedule, seconds.max(work.limit_seconds)))
    }
}
