//! The `outside` port: the user's own, built and started by the commands of its target file.

mod check;
mod export;
mod locate;
mod own_channel;
mod session;
mod settings;
mod skeleton;

pub(crate) use export::without_fpu;
use std::collections::BTreeMap;
use std::fs;

use sha2::{Digest, Sha256};
use tpbench_datasets::{Kernel, Platform, Target, Timing};

use crate::backend::resumed;
use crate::doctor::try_everything;
use crate::job::{Work, job_text};
use crate::survey::{Survey, survey_head, surveyed_params};
use crate::{Backend, Check, Error, Job, Launch, Placement, Plan, Schedule};
use crate::{Console, Sources, TargetFile, Trial};
pub use check::{Finding, State, check_port};
pub use export::Export;
pub(crate) use own_channel::OwnChannel;
use session::Commands;
pub(crate) use settings::Settings;
pub use skeleton::Skeleton;

/// Where a turn ends with its work, a longer hand-over leaves room for a third party.
const LATE_US: u64 = 200;

const STALE: &str =
    "the program was built from another export than this tpbench and target file give";
const EXPORT_AGAIN: &str = "run `tpbench port export` again, with --target if the file has \
                            channels of its own, and rebuild all of the program";

/// A port that has been built, of which nothing is known yet.
struct Built {
    commands: Commands,
    stamp: u64,
    stall_seconds: u32,
}

pub(crate) struct Outside {
    port: Built,
    target: Target,
}

impl Built {
    fn new(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        let settings = file.outside.as_ref().ok_or_else(|| {
            Error::usage(
                format!("{} is not an outside port", file.name),
                "`tpbench doctor` checks other targets, and `tpbench port new` starts a port",
            )
        })?;
        let export = Export::new(sources, Some(file), &settings.isa, settings.fpu)?;
        if let Some(folder) = &settings.export {
            export.write(&settings.directory.join(folder))?;
        }
        let commands = Commands::new(settings);
        commands.build()?;
        Ok(Self {
            commands,
            stamp: export::stamp(&file.with_own_channels(sources)),
            stall_seconds: file.stall_seconds,
        })
    }

    /// The keys of every job: the sizes that the file states, and where and how long turns are.
    fn params(&self, sender_core: u32, slice_ticks: u64) -> BTreeMap<String, u64> {
        let settings = &self.commands.settings;
        let mut params = settings.sizes.clone();
        let mut set = |key: &str, value| params.insert(key.to_owned(), value);
        set("probe_core", settings.probe_core.into());
        set("sender_core", sender_core.into());
        set("slice_ticks", slice_ticks);
        // With this key, long work leaves the other domain's slices out of its time.
        if settings.preemptive {
            set("whole_slice_ticks", slice_ticks);
        }
        params
    }

    fn survey(&self, file: &TargetFile) -> Result<Survey, Error> {
        let settings = &self.commands.settings;
        let stated_hz = settings.sizes.get("timer_hz").copied().unwrap_or(0);
        let slice_ticks = ticks(file.slice_us.unwrap_or(0), stated_hz);
        let params = self.params(settings.probe_core, slice_ticks);
        let head = survey_head(file.timing.unwrap_or(Timing::Untimed));
        let job = job_text(head, &BTreeMap::new(), &params);
        let boot = || {
            let session = self.commands.start(&job, self.stall_seconds)?;
            Ok(Box::new(session) as Box<dyn Console>)
        };
        let remedy = "`tpbench port check` names what is wrong with a port";
        let mut survey = Survey::take(settings.retries, boot, remedy)?;
        match survey.geometry.remove("export") == Some(self.stamp) {
            true => Ok(survey),
            false => Err(Error::target(STALE, EXPORT_AGAIN)),
        }
    }

    fn kernel(&self) -> Result<Kernel, Error> {
        let settings = &self.commands.settings;
        let hash = |image| {
            let path = settings.directory.join(image);
            let bytes = fs::read(&path).map_err(|error| {
                Error::target(
                    format!("cannot read the image {}: {error}", path.display()),
                    "check `image` in the target file",
                )
            })?;
            Ok::<_, Error>(format!("{:x}", Sha256::digest(bytes)))
        };
        Ok(Kernel {
            version: settings.kernel.clone(),
            sha256: settings.image.as_ref().map(hash).transpose()?,
            ..Kernel::default()
        })
    }
}

fn ticks(microseconds: u64, timer_hz: u64) -> u64 {
    microseconds.saturating_mul(timer_hz) / 1_000_000
}

impl Outside {
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        Self::surveyed(Built::new(file, sources)?, file)
    }

    fn surveyed(port: Built, file: &TargetFile) -> Result<Self, Error> {
        let survey = port.survey(file)?;
        let settings = &port.commands.settings;
        let or = |text: &Option<String>, usual: &str| text.as_deref().unwrap_or(usual).to_owned();
        let cores = [settings.other_core, settings.sibling_core];
        let note = "The port is the user's own. Its target file states the source of the timing, \
                    the kernel and the CPU.";
        let mut target = Target {
            name: file.name.clone(),
            timing: file.timing.unwrap_or(Timing::Untimed),
            label: String::new(),
            kernel: port.kernel()?,
            notes: vec![note.to_owned()],
            platform: Platform {
                cpu: or(&settings.cpu, &settings.isa),
                architecture: settings.isa.clone(),
                virtualisation: or(&settings.virtualisation, "none"),
                cores: ([settings.probe_core].into_iter())
                    .chain(cores.into_iter().flatten())
                    .collect(),
                ..Platform::default()
            },
        };
        survey.describe(&mut target);
        Ok(Self { port, target })
    }

    fn launch(&self, job: &dyn Work, limit_seconds: u32) -> Result<Launch<'_>, Error> {
        let settings = &self.port.commands.settings;
        let (core, key) = match job.placement() {
            Placement::SameCore => (Some(settings.probe_core), "probe_core"),
            Placement::SeparateCores => (settings.other_core, "other_core"),
            Placement::SiblingThreads => (settings.sibling_core, "sibling_core"),
        };
        let Some(sender_core) = core else {
            let reason = format!("it needs `{key}` under [outside] in the target file");
            return Ok(Launch::Skipped(reason));
        };
        let timer_hz = self.target.platform.timer.hz;
        let slice_ticks = job.slice_ticks(timer_hz);
        let mut params = self.port.params(sender_core, slice_ticks);
        params.extend(surveyed_params(&self.target.platform));
        let schedule = Schedule {
            probe_core: settings.probe_core,
            sender_core,
            slice_ticks,
            late_ticks: slice_ticks + ticks(LATE_US, timer_hz).max(slice_ticks / 2),
        };
        let stall_seconds = self.port.stall_seconds.max(limit_seconds);
        let session = (self.port.commands).start(&job.text(&params), stall_seconds)?;
        Ok(Launch::Running(Box::new(session), schedule))
    }
}

impl Backend for Outside {
    fn target(&self) -> &Target {
        &self.target
    }

    fn retries(&self) -> Option<u32> {
        self.port.commands.settings.retries
    }

    fn is_hosted(&self) -> bool {
        self.target.timing == Timing::Hardware
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        self.target = resumed(&self.target, earlier)?;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        if job.channel.needs_slice && job.slice_us.is_none() {
            let name = job.channel.name;
            let reason = format!("it needs `slice_us` under [channel.{name}] in the target file");
            return Ok(Launch::Skipped(reason));
        }
        self.launch(job, 0)
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        if trial.program.is_some() {
            let reason = "an outside port runs only the built-in programs";
            return Ok(Launch::Skipped(reason.to_owned()));
        }
        self.launch(trial, trial.limit_seconds)
    }
}

pub(crate) fn doctor(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    try_everything(&plan.file, None, &Outside::open(&plan.file, sources)?)
}
