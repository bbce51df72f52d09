//! A kernel on a Sabre, real, modelled or emulated. Each job boots afresh.

mod firmware;
mod hosted;
mod launcher;
mod limits;
pub(crate) mod offline;
pub(crate) mod reference;
pub(crate) mod sel4;
pub(crate) mod toolchain;

use tpbench_datasets::{Platform, Target, Timing};
use tpbench_machine::Config;

use crate::backend::resumed;
use crate::boot::{JOB_BYTES, SPARE_TURNS};
use crate::doctor::try_everything;
use crate::job::Work;
use crate::survey::{Survey, survey_head, surveyed_params};
use crate::{Backend, Check, Error, Job, Launch, Plan, Schedule, Sources, Trial};
use firmware::{Firmware, params};
use hosted::Hosted;
use launcher::Launcher;

pub(crate) struct Sabre {
    firmware: Box<dyn Firmware>,
    hosted: Hosted,
    launcher: Launcher,
    target: Target,
}

/// The text of the survey's job. No register tells the size of the BTB, so that and the TLB's come
/// from the model's data file, wherever the image runs.
fn survey_job(firmware: &dyn Firmware, config: &Config, timer_hz: u64, timing: Timing) -> String {
    let mut keys = firmware.survey_params(timer_hz);
    keys.extend(params([
        ("tlb_entries", config.main_tlb.entries.into()),
        ("btb_entries", config.btb.entries.into()),
    ]));
    keys.iter().fold(survey_head(timing), |text, (key, value)| {
        format!("{text} {key}={value}")
    })
}

impl Sabre {
    pub fn open(plan: &Plan, sources: &Sources) -> Result<Self, Error> {
        let config = Config::sabre_with(&plan.settings.model)
            .map_err(|error| Error::usage(error, "docs/model.md lists the keys of --model"))?;
        limits::check_config(&config)?;
        let firmware = firmware::build(plan, sources, JOB_BYTES, &[])?;
        let (qemu_hz, qemu_shift) = firmware.on_qemu();
        let launcher = Launcher::new(plan, &config, qemu_shift)?;
        let timing = launcher.timing();
        let nominal_hz = if timing == Timing::Untimed {
            qemu_hz
        } else {
            config.cpu.hz
        };

        let image = firmware
            .image()
            .with_plan(&survey_job(&*firmware, &config, nominal_hz, timing))?;
        let remedy =
            "the kernel must start, and run both domains; `tpbench doctor` checks its settings";
        let mut survey = Survey::take(launcher.retries(), || launcher.boot(&image, 0, 0), remedy)?;
        launcher.check_timer(&survey.timer.name)?;
        let on_our_model = timing == Timing::Model && !launcher.is_board();
        let earned = survey.emulator.map_or(timing, |_| Timing::Untimed);
        survey.timer.hz = limits::checked_rate(survey.timer.hz, nominal_hz, earned)?;
        if on_our_model {
            limits::check_geometry(&config, &survey.geometry)?;
        }
        let mut target = Target {
            name: plan.file.name.clone(),
            timing,
            label: String::new(),
            kernel: firmware.kernel(),
            notes: [firmware.notes(), launcher.notes()].concat(),
            platform: Platform {
                cpu: launcher.cpu().to_owned(),
                architecture: "armv7-a".to_owned(),
                virtualisation: "none".to_owned(),
                cores: (0..2).take(config.cpu.cores as usize).collect(),
                board: "sabre".to_owned(),
                model: if on_our_model {
                    config.flattened()
                } else {
                    [].into()
                },
                ..Platform::default()
            },
        };
        survey.describe(&mut target);
        Ok(Self {
            hosted: Hosted::build(plan, sources, &*firmware)?,
            firmware,
            launcher,
            target,
        })
    }
}

/// A job's text and schedule, or why it is skipped.
fn prepare(
    firmware: &dyn Firmware,
    job: &dyn Work,
    platform: &Platform,
) -> Result<(String, Schedule), String> {
    let turns = firmware.turns(job, platform)?;
    let slice_ticks = turns.params["slice_ticks"];
    let mut params = surveyed_params(platform);
    params.extend(turns.params);
    let schedule = Schedule {
        probe_core: 0,
        sender_core: turns.sender_core,
        slice_ticks,
        late_ticks: slice_ticks + slice_ticks / 2,
    };
    Ok((job.text(&params), schedule))
}

impl Backend for Sabre {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_parallel(&self) -> bool {
        !self.launcher.is_board()
    }

    fn retries(&self) -> Option<u32> {
        self.launcher.retries()
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        self.target = resumed(&self.target, earlier)?;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        let (text, schedule) = match prepare(&*self.firmware, job, &self.target.platform) {
            Ok(prepared) => prepared,
            Err(reason) => return Ok(Launch::Skipped(reason)),
        };
        let busy_ticks = 2 * schedule.late_ticks * (job.batch + SPARE_TURNS);
        let image = self.firmware.image().with_plan(&text)?;
        Ok(Launch::Running(
            self.launcher.boot(&image, job.seed, busy_ticks)?,
            schedule,
        ))
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        let platform = &self.target.platform;
        let ready = self
            .hosted
            .firmware(trial)
            .unwrap_or(Ok(&*self.firmware))
            .and_then(|firmware| Ok((firmware, prepare(firmware, trial, platform)?)));
        let (firmware, (text, schedule)) = match ready {
            Ok(ready) => ready,
            Err(reason) => return Ok(Launch::Skipped(reason)),
        };
        let busy_ticks = u64::from(trial.limit_seconds) * platform.timer.hz;
        let image = firmware.image().with_plan(&text)?;
        Ok(Launch::Running(
            self.launcher.boot(&image, trial.seed, busy_ticks)?,
            schedule,
        ))
    }
}

pub(crate) fn check(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    let sabre = Sabre::open(plan, sources)?;
    let mut checks = vec![Check::ok(
        "cross compiler",
        &sabre.firmware.image().compiler,
    )];
    checks.extend(try_everything(&plan.file, plan.settings.on, &sabre)?);
    Ok(checks)
}
