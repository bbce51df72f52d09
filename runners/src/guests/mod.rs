//! The `guests` port: the sender and the probe as two bare-metal images under a hypervisor.

mod clocks;
mod console;
mod image;
mod launch;
mod open;
mod rates;
mod settings;

use std::collections::BTreeMap;

use tpbench_datasets::{ControlKind, Target, Timing};

use crate::backend::resumed;
use crate::board::Line;
use crate::doctor::try_everything;
use crate::job::Work;
use crate::linux::Cores;
use crate::survey::surveyed_params;
use crate::{Backend, Check, Error, Job, Launch, Placement, Plan, Role, Schedule, Sources, Trial};
use clocks::Rates;
use console::{Keeping, Session, Stamping};
use image::GuestImage;
use launch::Pair;
pub(crate) use settings::Settings;
use settings::{MIB, Sync};

/// Turns that a batch takes beyond its samples, to meet and to warm up.
const SPARE_TURNS: u64 = 8;
/// The most that one guest prints for a slot, and for the rest of a batch.
const SLOT_BYTES: u64 = 24;
const BATCH_BYTES: u64 = 1000;
/// The guests' clocks may differ by one part in this many of a slice.
const GUARD_PART: u64 = 4;
const DATA_CACHES: [&str; 3] = ["l1d", "l2", "llc"];

type Params = BTreeMap<String, u64>;

pub(crate) struct Guests {
    settings: Settings,
    images: [GuestImage; 2],
    stall_seconds: u32,
    /// Only where the host keeps the guests in step.
    rates: Option<Rates>,
    /// Where the guests run on this machine.
    host_cores: Option<Cores>,
    target: Target,
}

impl Guests {
    fn launch(&self, job: &str, scenario: &str, sender_core: u32) -> Result<Pair, Error> {
        let Settings {
            probe,
            sender,
            memory_mib,
            counter,
            sync,
            ..
        } = &self.settings;
        // The last page of the probe's memory is where two images on one core hand over.
        let end = |address: u64| address + memory_mib * MIB - 4096;
        let image = |at: usize| {
            let guest = [probe, sender][at];
            self.images[at].with_job(&format!(
                "{job} is_sender={at} sync={} counter={} uart={} uart_address={} memory_bytes={} memory_end_address={} \
                 other_stack_address={} sender_entry_address={}",
                format!("{sync:?}").to_lowercase(),
                counter.as_deref().unwrap_or("any"),
                guest.uart,
                guest.uart_address,
                memory_mib * MIB,
                end(guest.load_address),
                end(probe.load_address),
                self.images[1].warm_start_address,
            ))
        };
        let cores = &self.target.platform.cores;
        let values = [
            ("scenario", scenario.to_owned()),
            ("probe_core", cores[0].to_string()),
            ("sender_core", sender_core.to_string()),
        ];
        Pair::launch(&self.settings, [image(0)?, image(1)?], values.into())
    }

    /// Whether a job can have a core for each guest where its scenario does not.
    fn can_part_guests(&self) -> bool {
        let lines = [&self.settings.probe.console, &self.settings.sender.console];
        let commands = lines.into_iter().flatten().filter_map(|line| match line {
            Line::Command(arguments) => Some(arguments),
            _ => None,
        });
        let mut arguments = commands
            .chain(self.settings.start.iter().map(|hook| &hook.run))
            .flatten();
        arguments.any(|argument| argument.contains("{sender_core}"))
    }

    /// `turns` is the length of a batch. With `alone`, the sender halts.
    fn begin(
        &self,
        work: &dyn Work,
        scenario: &str,
        turns: u64,
        alone: bool,
        limit_seconds: u32,
    ) -> Result<Launch<'_>, Error> {
        let (platform, sync) = (&self.target.platform, self.settings.sync);
        let hz = platform.timer.hz;
        let slice_ticks = if sync == Sync::Call {
            0
        } else {
            work.slice_ticks(hz)
        };
        let refusal = match (work.placement(), sync) {
            (Placement::SiblingThreads, _) => Some("guests are placed on cores, not on threads"),
            (Placement::SeparateCores, Sync::Call) => {
                Some("with no kernel, both images run on one core")
            }
            _ if slice_ticks == 0 && sync != Sync::Call && !alone => {
                Some("it needs a `slice_us` in the target file")
            }
            _ => None,
        };
        let sender_core = match &self.host_cores {
            Some(cores) => cores.for_sender(work),
            None => Ok((work.placement() != Placement::SameCore).into()),
        };
        let sender_core = match refusal.map_or(sender_core, Err) {
            Ok(core) => core,
            Err(reason) => return Ok(Launch::Skipped(reason.to_owned())),
        };
        let batch_ticks = (2 * (turns + SPARE_TURNS)).saturating_mul(slice_ticks);
        let printing_ticks = (turns * SLOT_BYTES + BATCH_BYTES) * 10 * hz / self.settings.baud;
        let spare_turns = (turns / 2 + SPARE_TURNS) * u64::from(sync != Sync::Call);
        let meeting_ticks = self.settings.meeting_ms * hz / 1000;
        let mut params = surveyed_params(platform);
        params.extend(self.settings.params.clone());
        let own = [
            ("slice_ticks", slice_ticks),
            ("whole_slice_ticks", slice_ticks),
            ("alone", alone.into()),
            ("batch_ticks", batch_ticks),
            ("printing_ticks", printing_ticks),
            ("meeting_ticks", meeting_ticks),
            ("spare_turns", spare_turns),
        ];
        params.extend(own.map(|(key, value)| (key.to_owned(), value)));
        let guard_ticks = match sync {
            Sync::Console => slice_ticks / GUARD_PART,
            Sync::Clock => 1,
            Sync::Call => 0,
        };
        let keeping = self.rates.filter(|_| !alone).map(|rates| Keeping {
            rates,
            guard_seconds: guard_ticks as f64 / hz as f64,
        });
        let silent_seconds =
            batch_ticks.saturating_add(printing_ticks + meeting_ticks) as f64 / hz as f64;
        let patience_seconds = silent_seconds + f64::from(self.stall_seconds.max(limit_seconds));
        let pair = self.launch(&work.text(&params), scenario, sender_core)?;
        let schedule = Schedule {
            slice_ticks,
            late_ticks: if sync == Sync::Call {
                hz
            } else {
                2 * slice_ticks
            },
            ..Schedule::default()
        };
        let mut session = Session::new(pair, keeping, guard_ticks, patience_seconds);
        if self.host_cores.is_some() {
            let share_a_core = sender_core == platform.cores[0];
            session.processes_per_core = Some(if share_a_core { 2 } else { 1 });
        }
        if sync == Sync::Clock && self.target.timing == Timing::Hardware {
            session.stamping = Some(Stamping {
                apart_seconds: printing_ticks as f64 / hz as f64,
                tolerance_seconds: slice_ticks as f64 / hz as f64 / 2.0,
            });
        }
        Ok(Launch::Running(Box::new(session), schedule))
    }
}

impl Backend for Guests {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_hosted(&self) -> bool {
        true
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        self.target = resumed(&self.target, earlier)?;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        let reason = if job.channel.needs_slice {
            "the guests keep their own slices, and so cannot time the hypervisor's"
        } else if self.settings.translated
            && job.role == Role::Control(ControlKind::Planted)
            && !DATA_CACHES.contains(&job.channel.name)
        {
            // Without its planted control a result may still be a leak, but never closed.
            "under translation, this probe may time state that belongs to its own emulator"
        } else if job.placement() != job.scenario.placement && !self.can_part_guests() {
            "it needs a core for each guest, and no command takes `{sender_core}`"
        } else {
            return self.begin(job, &job.scenario.name, job.batch, false, 0);
        };
        Ok(Launch::Skipped(reason.to_owned()))
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        if trial.program.is_some() {
            return Ok(Launch::Skipped(
                "a guest cannot run your own programs".to_owned(),
            ));
        }
        let alone = !matches!(&*trial.workload, "switch" | "dispatch" | "processing");
        self.begin(
            trial,
            &trial.scenario.name,
            // The probe's work may take it two of the hypervisor's slices.
            2 * trial.timings + SPARE_TURNS,
            alone,
            trial.limit_seconds,
        )
    }
}

pub(crate) fn check(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    let guests = Guests::open(&plan.file, sources)?;
    let mut checks = vec![Check::ok(
        "cross compiler",
        &guests.images[0].image.compiler,
    )];
    checks.extend(try_everything(&plan.file, None, &guests)?);
    Ok(checks)
}
