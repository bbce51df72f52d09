//! The `outside` port: the user's own, built and started by the commands of its target file.

use std::fs;

use tpbench_datasets::{
    Error, Kernel, Params, Placement, Platform, Sources, Target, TargetFile, Timing, Work, sha256,
};

use super::backend::{Backend, Launcher, NotStarted, Running, Schedule, require_slice, skip};
use super::survey::{Survey, survey_job, surveyed_params};
use crate::toolchain::export::{self, Export};
use crate::transports::outside::Commands;

/// Where a turn ends with its work, a longer hand-over leaves room for a third party.
const LATE_US: u64 = 200;

pub const STALE: &str =
    "the program was built from another export than this tpbench and target file give";
pub const EXPORT_AGAIN: &str = "run `tpbench port export` again, with --target if the file has \
                            channels of its own, and rebuild all of the program";

pub struct OutsidePort {
    pub commands: Commands,
    pub stamp: u64,
    pub stall_seconds: u32,
}

impl OutsidePort {
    pub fn build(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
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
    pub fn params(&self, sender_core: u32, slice_ticks: u64) -> Params {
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
        let job = survey_job(file.timing.unwrap_or(Timing::Untimed), &params);
        let boot = || self.commands.start(&job, self.stall_seconds);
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
            Ok::<_, Error>(sha256(bytes))
        };
        Ok(Kernel {
            version: settings.kernel.clone(),
            sha256: settings.image.as_ref().map(hash).transpose()?,
            ..Kernel::default()
        })
    }

    /// Surveys it.
    pub fn open(self, file: &TargetFile) -> Result<Backend, Error> {
        let (survey, settings) = (self.survey(file)?, &self.commands.settings);
        let or = |text: &Option<String>, usual: &str| text.as_deref().unwrap_or(usual).to_owned();
        let cores = [
            Some(settings.probe_core),
            settings.other_core,
            settings.sibling_core,
        ];
        let note = "The port is the user's own. Its target file states the source of the timing, \
                    the kernel and the CPU.";
        let timing = file.timing.unwrap_or(Timing::Untimed);
        let mut target = Target::new(&file.name, timing, self.kernel()?);
        target.notes.push(note.to_owned());
        target.platform = Platform {
            cpu: or(&settings.cpu, &settings.isa),
            architecture: settings.isa.clone(),
            virtualisation: or(&settings.virtualisation, "none"),
            cores: cores.into_iter().flatten().collect(),
            ..Platform::default()
        };
        survey.describe(&mut target);
        Ok(Backend {
            is_hosted: target.timing == Timing::Hardware,
            ..Backend::hosted(target, self)
        })
    }
}

pub fn ticks(microseconds: u64, timer_hz: u64) -> u64 {
    microseconds.saturating_mul(timer_hz) / 1_000_000
}

impl Launcher for OutsidePort {
    fn start(&self, work: &Work, target: &Target) -> Result<Running<'_>, NotStarted> {
        require_slice(work)?;
        if work.program().is_some() {
            return skip("an outside port runs only the built-in programs");
        }
        let settings = &self.commands.settings;
        let (core, key) = match work.placement() {
            Placement::SameCore => (Some(settings.probe_core), "probe_core"),
            Placement::SeparateCores => (settings.other_core, "other_core"),
            Placement::SiblingThreads => (settings.sibling_core, "sibling_core"),
        };
        let Some(sender_core) = core else {
            return skip(format!(
                "it needs `{key}` under [outside] in the target file"
            ));
        };
        let timer_hz = target.platform.timer.hz;
        let slice_ticks = work.slice_ticks(timer_hz);
        let mut params = self.params(sender_core, slice_ticks);
        params.extend(surveyed_params(&target.platform));
        let schedule = Schedule {
            probe_core: settings.probe_core,
            sender_core,
            slice_ticks,
            late_ticks: slice_ticks + ticks(LATE_US, timer_hz).max(slice_ticks / 2),
        };
        let stall_seconds = self.stall_seconds.max(work.limit_seconds);
        let console = self.commands.start(&work.text(&params), stall_seconds)?;
        Ok(Running { console, schedule })
    }
}
