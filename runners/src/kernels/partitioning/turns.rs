//! How the partitioning kernel's zones take turns.

use tpbench_datasets::{
    FenceTable, Params, Placement, Target, Timing, TimingKind, Work, pad_ticks, params,
};

use crate::kernels::backend::{NotStarted, Schedule, skip};
use crate::kernels::firmware::{Scheduler, Turns};

/// On QEMU an instruction counts as a nanosecond, and so does `mcycle`.
pub const QEMU_CORE_HZ: u64 = 1_000_000_000;
const QEMU_TIMER_HZ: u64 = 10_000_000;
/// Those of the image processor, the UART driver and the trasher.
const NOISE_SLOTS: u64 = 3;
/// Short, so that they disturb what a probe has primed and do not wipe it.
const NOISE_SLOT_CYCLES: u64 = 5000;
/// A slot must outlast a switch.
pub const LEAST_SLOT_CYCLES: u64 = 1 << 12;
/// A job's keys for the probe's slot and the sender's. Where it has them, they stand for its slice.
pub const SLOT_KEYS: [&str; 2] = ["slot_ticks", "sender_slot_ticks"];

/// Whether each slot lasts its time, whatever its zone does.
pub fn is_cyclic(work: &Work) -> bool {
    !["cooperative", "timed", "alone"]
        .iter()
        .any(|key| work.is_on(key))
}

/// What the loader must know of the board.
pub struct Zones {
    /// Of the timer that ends a slot.
    pub cycles_per_tick: u64,
    pub scratchpad_bytes: u64,
    pub fence: Option<FenceTable>,
}

impl Zones {
    fn board_params(&self, timing: Timing) -> Params {
        let cycles_per_tick = match timing {
            Timing::Untimed => QEMU_CORE_HZ / QEMU_TIMER_HZ,
            _ => self.cycles_per_tick,
        };
        params([
            ("cycles_per_tick", cycles_per_tick),
            ("scratchpad_bytes", self.scratchpad_bytes),
        ])
    }
}

impl Scheduler for Zones {
    fn survey_params(&self, timing: Timing, timer_hz: u64) -> Params {
        let mut keys = self.board_params(timing);
        keys.extend(params([
            ("cooperative", 1),
            ("timer_hz", timer_hz),
            ("slot_ticks", timer_hz),
        ]));
        if timing == Timing::Rtl {
            // Measuring the counter's step would take minutes.
            keys.extend(params([("timer_step_ticks", 1), ("check_simulator", 1)]));
        }
        keys
    }

    fn turns(&self, work: &Work, target: &Target) -> Result<Turns, NotStarted> {
        // `flush-offline` shows what the other schedulers leak: how long the sender ran.
        let is_offline = (work.job).is_some_and(|job| job.channel.is_one_of(&["flush-offline"]));
        if work.needs_slice() && !is_offline && (work.is_on("cooperative") || work.is_on("timed")) {
            return skip("only the cyclic scheduler has slots of a fixed length");
        }
        if work.trial.is_some_and(|one| one.kind == TimingKind::Switch) && work.is_on("noise") {
            return skip("the noise zones run between the two that a switch is timed by");
        }
        let is_prefetcher = (work.job).is_some_and(|job| job.channel.is_one_of(&["prefetcher"]));
        if is_prefetcher && target.timing != Timing::Rtl {
            return skip("this core has no data prefetcher");
        }
        if target.timing == Timing::Untimed && work.is_on("fence") {
            return skip("QEMU has no fence.t");
        }
        if work.is_on("fence") && self.fence.is_none() {
            return skip("the target file gives this core no [fence]");
        }
        if work.is_on("pad_ns") && self.fence.is_some_and(|one| one.pad_register.is_none()) {
            return skip("the target file gives this core's [fence] no `pad_register`");
        }
        let mut keys = self.board_params(target.timing);
        let (core_hz, cycles_per_tick) = (target.platform.timer.hz, keys["cycles_per_tick"]);
        if work.placement() != Placement::SameCore {
            return skip("this system has one core");
        }
        let schedulers = ["cooperative", "timed"].map(|key| work.is_on(key));
        if schedulers == [true; 2] {
            return skip("the scheduler cannot be both `cooperative` and `timed`");
        }
        let cyclic = is_cyclic(work);
        if !cyclic && work.is_on("slack") {
            return skip("only the cyclic scheduler has slack zones");
        }
        if work.is_on("slack") && work.is_on("spin") {
            return skip("a zone that spins leaves its slack zone nothing");
        }
        let never_preempts = work.is_on("cooperative") || work.is_on("alone");
        if never_preempts && work.is_on("noise") {
            return skip("the noise zones never yield, so they need the timer");
        }
        let slot = work.slice_ticks(core_hz) / cycles_per_tick * cycles_per_tick;
        let pad = pad_ticks(work.params, core_hz);
        if pad > 0 && !work.is_on("fence") {
            return skip("`pad_ns` pads the fence, so it needs `fence = 1`");
        }
        if !(LEAST_SLOT_CYCLES..=u32::MAX.into()).contains(&slot) || pad > slot / 2 {
            return skip(
                "it needs a `slice_us` of 2^12 to 2^32 cycles, and at least twice the pad",
            );
        }
        let slots = SLOT_KEYS.map(|key| work.params.get(key).copied().unwrap_or(slot));
        let slot = slots[0].max(slots[1]);
        let slice_ticks = if cyclic { slot } else { 0 };
        let noise_slot = NOISE_SLOT_CYCLES
            .max(2 * pad)
            .next_multiple_of(cycles_per_tick);
        let noise = u64::from(work.is_on("noise")) * NOISE_SLOTS * noise_slot;
        // A slack zone may wipe the sender's trace, so each sample counts as late.
        let late_ticks = if work.is_on("slack") {
            0
        } else {
            slot + slot / 2 + noise
        };
        keys.extend(params([
            ("slot_ticks", slot),
            // A zone that spins takes a gap of half this for the other's slot.
            ("slice_ticks", slice_ticks.min(slots[0]).min(slots[1])),
            ("whole_slice_ticks", slice_ticks),
            ("pad_ticks", pad),
            ("noise_slot_ticks", noise_slot),
        ]));
        Ok(Turns {
            params: keys,
            schedule: Schedule {
                slice_ticks,
                late_ticks,
                ..Schedule::default()
            },
            round_ticks: slots[0] + slots[1] + noise,
        })
    }
}
