//! The `guests` port: the sender and the probe as two bare-metal images under a hypervisor.

use tpbench_datasets::{
    ControlKind, Error, GuestSync, GuestsTable, MIB, Placement, Role, Target, Timing, TimingKind,
    Work, params,
};

use super::image::GuestImage;
use crate::kernels::backend::{Check, Launcher, NotStarted, Running, Schedule, skip};
use crate::kernels::linux::cores::Cores;
use crate::kernels::survey::surveyed_params;
use crate::transports::guests::clocks::Rates;
use crate::transports::guests::console::{ClockSync, GuestsConsole, StampCheck};
use crate::transports::guests::pair::GuestPair;
use crate::transports::watchdog::Watchdog;

/// Turns that a batch takes beyond its samples, to meet and to warm up.
const SPARE_TURNS: u64 = 8;
/// The most that one guest prints for a slot, and for the rest of a batch.
const SLOT_BYTES: u64 = 24;
const BATCH_BYTES: u64 = 1000;
/// The guests' clocks may differ by one part in this many of a slice.
const GUARD_PART: u64 = 4;
const DATA_CACHES: [&str; 3] = ["l1d", "l2", "llc"];

pub struct Guests {
    pub settings: GuestsTable,
    pub images: [GuestImage; 2],
    pub stall_seconds: u32,
    /// Only where the host keeps the guests in step.
    pub rates: Option<Rates>,
    /// Where the guests run on this machine.
    pub host_cores: Option<Cores>,
}

impl Guests {
    /// `cores` are the probe's and the sender's. The guests may print nothing for `silent_seconds`.
    pub fn launch(
        &self,
        job: &str,
        scenario: &str,
        cores: [u32; 2],
        silent_seconds: f64,
    ) -> Result<GuestsConsole, Error> {
        let GuestsTable {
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
        let values = [
            ("scenario", scenario.to_owned()),
            ("probe_core", cores[0].to_string()),
            ("sender_core", cores[1].to_string()),
        ];
        let mut pair = GuestPair::launch(&self.settings, [image(0)?, image(1)?], values.into())?;
        pair.watchdog = Watchdog::new(silent_seconds);
        Ok(GuestsConsole::new(pair))
    }

    /// Whether a job can have a core for each guest where its scenario does not.
    fn can_part_guests(&self) -> bool {
        let lines = [&self.settings.probe.console, &self.settings.sender.console];
        let commands = lines
            .into_iter()
            .flatten()
            .flat_map(|line| line.arguments());
        let mut arguments = commands.chain(self.settings.start.iter().flat_map(|hook| &hook.run));
        arguments.any(|argument| argument.contains("{sender_core}"))
    }

    /// With `alone`, the sender halts.
    fn check(&self, work: &Work, slice_ticks: u64, alone: bool) -> Result<(), NotStarted> {
        let is_blind = work.job.is_some_and(|job| {
            job.role == Role::Control(ControlKind::Planted) && !job.channel.is_one_of(&DATA_CACHES)
        });
        let is_call = self.settings.sync == GuestSync::Call;
        skip(match work.placement() {
            _ if work.program().is_some() => "a guest cannot run your own programs",
            _ if work.needs_slice() => {
                "the guests keep their own slices, and so cannot time the hypervisor's"
            }
            // Without its planted control a result may still be a leak, but never closed.
            _ if self.settings.translated && is_blind => {
                "under translation, this probe may time state that belongs to its own emulator"
            }
            place if place != work.scenario.placement && !self.can_part_guests() => {
                "it needs a core for each guest, and no command takes `{sender_core}`"
            }
            Placement::SiblingThreads => "guests are placed on cores, not on threads",
            Placement::SeparateCores if is_call => "with no kernel, both images run on one core",
            _ if slice_ticks == 0 && !is_call && !alone => {
                "it needs a `slice_us` in the target file"
            }
            _ => return Ok(()),
        })
    }
}

impl Launcher for Guests {
    fn start(&self, work: &Work, target: &Target) -> Result<Running<'_>, NotStarted> {
        let (platform, sync) = (&target.platform, self.settings.sync);
        let hz = platform.timer.hz;
        let slice_ticks = work.slice_ticks(hz) * u64::from(sync != GuestSync::Call);
        let alone =
            (work.trial).is_some_and(|one| one.kind != TimingKind::Switch && !one.kind.is_spread());
        self.check(work, slice_ticks, alone)?;
        // A trial's work may take the probe two of the hypervisor's slices.
        let of_trial = work.trial.map(|trial| 2 * trial.timings + SPARE_TURNS);
        let turns = work.job.map(|job| job.batch).or(of_trial).unwrap_or(0);
        let sender_core = match &self.host_cores {
            Some(cores) => cores.for_sender(work).or_else(skip)?,
            None => (work.placement() != Placement::SameCore).into(),
        };
        let batch_ticks = (2 * (turns + SPARE_TURNS)).saturating_mul(slice_ticks);
        let printing_ticks = (turns * SLOT_BYTES + BATCH_BYTES) * 10 * hz / self.settings.baud;
        let spare_turns = (turns / 2 + SPARE_TURNS) * u64::from(sync != GuestSync::Call);
        let meeting_ticks = self.settings.meeting_ms * hz / 1000;
        let mut keys = surveyed_params(platform);
        keys.extend(self.settings.params.clone());
        let own = [
            ("slice_ticks", slice_ticks),
            ("whole_slice_ticks", slice_ticks),
            ("alone", alone.into()),
            ("batch_ticks", batch_ticks),
            ("printing_ticks", printing_ticks),
            ("meeting_ticks", meeting_ticks),
            ("spare_turns", spare_turns),
        ];
        keys.extend(params(own));
        let guard_ticks = match sync {
            GuestSync::Console => slice_ticks / GUARD_PART,
            GuestSync::Clock => 1,
            GuestSync::Call => 0,
        };
        let seconds = |ticks: u64| ticks as f64 / hz as f64;
        let silent_seconds = seconds(batch_ticks.saturating_add(printing_ticks + meeting_ticks))
            + f64::from(self.stall_seconds.max(work.limit_seconds));
        let (text, cores) = (work.text(&keys), [platform.cores[0], sender_core]);
        let mut console = self.launch(&text, &work.scenario.name, cores, silent_seconds)?;
        console.guard_ticks = guard_ticks;
        console.sync = self.rates.filter(|_| !alone).map(|rates| ClockSync {
            rates,
            guard_seconds: seconds(guard_ticks),
        });
        if self.host_cores.is_some() {
            console.processes_per_core = Some(if cores[0] == cores[1] { 2 } else { 1 });
        }
        if sync == GuestSync::Clock && target.timing == Timing::Hardware {
            console.stamp_check = Some(StampCheck {
                apart_seconds: seconds(printing_ticks),
                tolerance_seconds: seconds(slice_ticks) / 2.0,
            });
        }
        let late_ticks = match sync {
            GuestSync::Call => hz,
            _ => 2 * slice_ticks,
        };
        Ok(Running {
            console: Box::new(console),
            schedule: Schedule {
                slice_ticks,
                late_ticks,
                ..Schedule::default()
            },
        })
    }

    fn checks(&self, _: &Target) -> Result<Vec<Check>, Error> {
        Ok(vec![Check::ok(
            "cross compiler",
            &self.images[0].image.compiler,
        )])
    }
}
