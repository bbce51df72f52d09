//! The keys that a target file may set for the partitioning kernel, and what they make of a job.

use std::collections::BTreeMap;

use crate::job::Work;
use crate::{Placement, Schedule};

pub(crate) const PARAMS: &[&str] = &[
    "fence",
    "pad_ns",
    "cooperative",
    "timed",
    "alone",
    "slack",
    "noise",
    "spin",
    "bare",
    "kernel_in_llc",
    "probe_in_llc",
    "sender_in_llc",
];

/// Those of the image processor, the UART driver and the trasher.
const NOISE_SLOTS: u64 = 3;
/// Short, so that they disturb what a probe has primed and do not wipe it.
const NOISE_SLOT_CYCLES: u64 = 5000;
/// A slot must outlast a switch.
const LEAST_SLOT_CYCLES: u64 = 1 << 12;

/// The rates of the core's counter and of the timer that ends a slot.
#[derive(Clone, Copy)]
pub(super) struct Clocks {
    pub core_hz: u64,
    pub timer_hz: u64,
}

pub(super) struct Turns {
    pub params: BTreeMap<String, u64>,
    pub schedule: Schedule,
    /// The longest that one round of the schedule should take.
    pub round_cycles: u64,
}

impl Clocks {
    pub fn cycles_per_tick(self) -> u64 {
        self.core_hz / self.timer_hz
    }

    /// How the job runs, or why it cannot.
    pub fn turns(self, job: &dyn Work) -> Result<Turns, String> {
        if job.placement() != Placement::SameCore {
            return Err("this system has one core".to_owned());
        }
        let schedulers = ["cooperative", "timed"].map(|key| job.is_on(key));
        if schedulers == [true; 2] {
            return Err("the scheduler cannot be both `cooperative` and `timed`".to_owned());
        }
        let cyclic = schedulers == [false; 2] && !job.is_on("alone");
        if !cyclic && job.is_on("slack") {
            return Err("only the cyclic scheduler has slack zones".to_owned());
        }
        if job.is_on("slack") && job.is_on("spin") {
            return Err("a zone that spins leaves its slack zone nothing".to_owned());
        }
        let never_preempts = job.is_on("cooperative") || job.is_on("alone");
        if never_preempts && job.is_on("noise") {
            return Err("the noise zones never yield, so they need the timer".to_owned());
        }
        let slot = job.slice_ticks(self.core_hz) / self.cycles_per_tick() * self.cycles_per_tick();
        let pad = job.pad_ticks(self.core_hz);
        if pad > 0 && !job.is_on("fence") {
            return Err("`pad_ns` pads the fence, so it needs `fence = 1`".to_owned());
        }
        if !(LEAST_SLOT_CYCLES..=u32::MAX.into()).contains(&slot) || pad > slot / 2 {
            return Err(
                "it needs a `slice_us` of 2^12 to 2^32 cycles, and at least twice the pad"
                    .to_owned(),
            );
        }
        let slice_ticks = if cyclic { slot } else { 0 };
        let noise_slot = NOISE_SLOT_CYCLES
            .max(2 * pad)
            .next_multiple_of(self.cycles_per_tick());
        let noise = u64::from(job.is_on("noise")) * NOISE_SLOTS * noise_slot;
        // A slack zone may wipe the sender's trace, so each sample counts as late.
        let late_ticks = if job.is_on("slack") {
            0
        } else {
            slot + slot / 2 + noise
        };
        let own = [
            ("slot_ticks", slot),
            ("slice_ticks", slice_ticks),
            ("whole_slice_ticks", slice_ticks),
            ("pad_ticks", pad),
            ("noise_slot_ticks", noise_slot),
        ];
        Ok(Turns {
            params: own.map(|(key, value)| (key.to_owned(), value)).into(),
            schedule: Schedule {
                slice_ticks,
                late_ticks,
                ..Schedule::default()
            },
            round_cycles: 2 * slot + noise,
        })
    }
}
