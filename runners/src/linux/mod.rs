//! The `linux` port: two pinned processes on the machine that tpbench runs on.

mod cores;
mod doctor;
mod host;
mod program;

use std::env;
use std::ffi::OsString;

use tpbench_datasets::{Platform, Target, Timing};

use crate::backend::check_unchanged;
use crate::compiler::{Compiler, named_in};
use crate::job::Work;
use crate::survey::{Survey, surveyed_params};
use crate::{Backend, Error, Job, Launch, Placement, Schedule, Sources, TargetFile, Trial};
use cores::Cores;
pub(crate) use doctor::check;
use program::Program;

/// A hand-off takes a few microseconds. Another process that gets the core keeps it for longer.
const LATE_US: u64 = 200;

/// The keys that a target file may set for this port.
pub(crate) const PARAMS: &[&str] = &["ibpb", "l1d_flush", "core_sched", "poll", "yield"];

pub(crate) struct Linux {
    program: Program,
    cores: Cores,
    memory_bytes: u64,
    target: Target,
}

fn compiler() -> Compiler {
    Compiler {
        command: named_in("CC").unwrap_or_else(|| vec!["cc".to_owned()]),
        extra: &[],
        floating: &[],
        remedy: "install gcc or clang with the C library's headers (on Debian, `apt install \
                 build-essential`), or name one in CC",
    }
}

impl Linux {
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        let architecture = env::consts::ARCH;
        let arch_folder = format!("arch/{architecture}");
        if sources.under(&arch_folder).next().is_none() {
            return Err(Error::target(
                format!("there are no timed sections for {architecture}"),
                "run the `linux` target on x86-64",
            ));
        }
        let bytes = compiler().build(
            sources,
            &[&arch_folder, "ports/linux"],
            &["-D_GNU_SOURCE"],
            &[],
        )?;
        let program = Program::new(&bytes, file.stall_seconds)?;
        let cores = Cores::choose()?;
        let job = format!("role=survey probe_core={0} sender_core={0}", cores.probe);
        let survey = Survey::hear(
            &mut program.start(&job, &[], 0)?,
            "the probes must be allowed to fork, pin themselves, read the cycle counter and run \
             generated code; check the container's seccomp or SELinux policy",
        )?;
        let virtualisation = host::virtualisation();
        let target = Target {
            name: file.name.clone(),
            timing: Timing::Hardware,
            label: String::new(),
            kernel: host::kernel(),
            notes: notes(&virtualisation),
            platform: Platform {
                cpu: host::cpu(),
                architecture: architecture.to_owned(),
                virtualisation,
                cores: cores.all(),
                timer: survey.timer,
                geometry: survey.geometry,
                ..Platform::default()
            },
        };
        Ok(Self {
            program,
            cores,
            memory_bytes: host::memory_allowance_bytes(),
            target,
        })
    }
}

fn notes(virtualisation: &str) -> Vec<String> {
    let note = "In a virtual machine, the hypervisor decides which physical cores and caches the \
                domains share, and with whom.";
    (virtualisation != "none")
        .then(|| note.to_owned())
        .into_iter()
        .collect()
}

impl Backend for Linux {
    fn target(&self) -> &Target {
        &self.target
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        check_unchanged(&self.target, earlier)?;
        self.target = earlier.clone();
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        if job.channel.needs_slice && job.slice_us.is_none() {
            let name = job.channel.name;
            let reason = format!("it needs `slice_us` under [channel.{name}] in the target file");
            return Ok(Launch::Skipped(reason));
        }
        if job.channel.across_cores && job.scenario.placement == Placement::SiblingThreads {
            let reason = "this channel runs across cores, and the scenario uses one core's threads";
            return Ok(Launch::Skipped(reason.to_owned()));
        }
        self.launch(job, &[], 0)
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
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
        let sender_core = match self.cores.for_sender(job) {
            Ok(core) => core,
            Err(reason) => return Ok(Launch::Skipped(reason.to_owned())),
        };
        let timer = &self.target.platform.timer;
        let slice_ticks = job.slice_ticks(timer.hz);
        let mut params = surveyed_params(&self.target.platform);
        params.extend(
            [
                ("slice_ticks", slice_ticks),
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
            late_ticks: slice_ticks + timer.hz / 1_000_000 * LATE_US,
        };
        let process = self
            .program
            .start(&job.text(&params), arguments, limit_seconds)?;
        Ok(Launch::Running(Box::new(process), schedule))
    }
}
