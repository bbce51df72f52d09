//! The `linux` port: two pinned processes on the machine that tpbench runs on, or on a device.

mod build;
mod cores;
mod counter;
mod description;
mod doctor;
mod facts;
mod hypervisor;
mod open;
mod program;
mod runner;

use std::ffi::OsString;

use tpbench_datasets::{Platform, Target, Timer};

use crate::backend::resumed;
use crate::job::Work;
use crate::survey::surveyed_params;
use crate::{Backend, Error, Job, Launch, Placement, Schedule, Trial};
pub(crate) use build::Architecture;
pub(crate) use cores::Cores;
pub(crate) use description::{DESCRIBE, Description};
pub(crate) use doctor::check;
use runner::Runner;

/// A hand-off takes a few microseconds. Another process that gets the core keeps it for longer.
const LATE_US: u64 = 200;

/// The keys that a target file may set for this port.
pub(crate) const PARAMS: &[&str] = &["ibpb", "l1d_flush", "core_sched", "poll", "yield"];

pub(crate) struct Linux {
    runner: Runner,
    pub cores: Cores,
    memory_bytes: u64,
    /// What stands in for a counter of which each core has its own.
    clock: Option<Timer>,
    /// The user's choice, if there is one.
    rounds: Option<u64>,
    stall_seconds: u32,
    target: Target,
}

impl Backend for Linux {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_hosted(&self) -> bool {
        true
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        let target = resumed(&self.target, earlier)?;
        let (now, then) = (&self.target.platform.timer, &earlier.platform.timer);
        if now.name != then.name {
            return Err(Error::usage(
                format!(
                    "this run began with the counter `{}`, not `{}`",
                    then.name, now.name
                ),
                "start a new run with another --out, and fix `counter` under [device]",
            ));
        }
        self.target = target;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        if let Some(reason) = unfit(job) {
            return Ok(Launch::Skipped(reason));
        }
        self.launch(job, &[], 0)
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        if trial.program.is_some() && matches!(self.runner, Runner::Device(_)) {
            let reason =
                "the programs of --programs are built for the host, and are not copied to a device";
            return Ok(Launch::Skipped(reason.to_owned()));
        }
        let program = trial
            .program
            .as_ref()
            .map(|program| program.linux_arguments(trial.full_size));
        match program.unwrap_or(Ok(Ok(Vec::new())))? {
            Ok(arguments) => self.launch(trial, &arguments, trial.limit_seconds),
            Err(reason) => Ok(Launch::Skipped(reason)),
        }
    }
}

impl Linux {
    fn launch(
        &self,
        job: &dyn Work,
        arguments: &[OsString],
        limit_seconds: u32,
    ) -> Result<Launch<'_>, Error> {
        let stage = Stage {
            platform: &self.target.platform,
            cores: &self.cores,
            memory_bytes: self.memory_bytes,
            clock: self.clock.as_ref(),
            rounds: self.rounds,
            stall_seconds: self.stall_seconds,
        };
        match stage.arrange(job) {
            Ok((text, schedule, seconds)) => {
                let console = (self.runner).start(&text, arguments, seconds.max(limit_seconds))?;
                Ok(Launch::Running(console, schedule))
            }
            Err(reason) => Ok(Launch::Skipped(reason.to_owned())),
        }
    }
}

/// Why no Linux could run this job.
pub(crate) fn unfit(job: &Job) -> Option<String> {
    let name = job.channel.name;
    if job.channel.needs_slice && job.slice_us.is_none() {
        return Some(format!(
            "it needs `slice_us` under [channel.{name}] in the target file"
        ));
    }
    let reason = "this channel runs across cores, and the scenario uses one core's threads";
    (job.channel.across_cores && job.scenario.placement == Placement::SiblingThreads)
        .then(|| reason.to_owned())
}

/// The counter that jobs across cores read, where this one is a core's own.
pub(crate) fn stand_in_for(timer: &Timer) -> Option<&'static str> {
    counter::is_per_core(timer).then_some(counter::CLOCK)
}

/// What a job's text and schedule follow from, wherever the probe program runs.
pub(crate) struct Stage<'a> {
    pub platform: &'a Platform,
    pub cores: &'a Cores,
    pub memory_bytes: u64,
    pub clock: Option<&'a Timer>,
    pub rounds: Option<u64>,
    pub stall_seconds: u32,
}

impl Stage<'_> {
    /// The job's text, its schedule and the seconds for which it may be silent; or why it cannot run.
    pub fn arrange(&self, job: &dyn Work) -> Result<(String, Schedule, u32), &'static str> {
        let sender_core = self.cores.for_sender(job)?;
        let timer = &self.platform.timer;
        let slice_ticks = job.slice_ticks(timer.hz);
        // A cycle counter is one core's own, and may be so narrow that long work wraps it.
        let across = sender_core != self.cores.probe;
        let counter = self.clock.filter(|_| across || job.is_long());
        let counter = counter.unwrap_or(timer);
        let rounds = self.rounds.unwrap_or_else(|| counter::rounds(counter));
        let mut params = surveyed_params(self.platform);
        params.extend(
            [
                ("slice_ticks", slice_ticks),
                ("timer_step_ticks", counter.step_ticks),
                ("rounds", rounds),
                ("probe_core", self.cores.probe.into()),
                ("sender_core", sender_core.into()),
                ("poll", (job.placement() != Placement::SameCore).into()),
                ("memory_bytes", self.memory_bytes),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );
        let schedule = Schedule {
            probe_core: self.cores.probe,
            sender_core,
            slice_ticks,
            late_ticks: slice_ticks + timer.hz * LATE_US / 1_000_000,
        };
        let text = format!("{} counter={}", job.text(&params), counter.name);
        Ok((
            text,
            schedule,
            self.stall_seconds.saturating_mul(rounds as u32),
        ))
    }
}
