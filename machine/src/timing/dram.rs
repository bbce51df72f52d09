//! Main memory: a fixed latency, plus refresh and contention where they are switched on.

use super::Rng;
use crate::config::{self, Config};

#[derive(Clone)]
pub struct Dram {
    config: config::Dram,
    refresh: Option<Refresh>,
    traffic: Option<Traffic>,
}

impl Dram {
    pub fn new(config: &Config, seed: u64) -> Dram {
        let lag = config
            .bus
            .quantum_cycles
            .div_ceil(config.dram.transfer_cycles);
        Dram {
            config: config.dram,
            refresh: config.noise.enabled.then(|| Refresh {
                interval_cycles: config.noise.refresh_interval_cycles.into(),
                cycles: config.noise.refresh_cycles.into(),
                offsets: Rng::new(seed, "refresh", 0),
            }),
            traffic: config.bus.contention.then(|| Traffic {
                slots: vec![(0, 0); (4 * lag as usize + 1024).next_power_of_two()],
                slot_cycles: config.dram.transfer_cycles.into(),
                lag: lag.into(),
            }),
        }
    }

    #[inline]
    pub fn read(&mut self, core: usize, now: u64) -> u64 {
        self.wait(core, now) + u64::from(self.config.latency_cycles)
    }

    pub fn latency_cycles(&self) -> u64 {
        self.config.latency_cycles.into()
    }

    /// A write is posted, so the writer waits only for the transfer.
    #[inline]
    pub fn write(&mut self, core: usize, now: u64) -> u64 {
        self.wait(core, now) + u64::from(self.config.transfer_cycles)
    }

    /// Writes `lines` one after the other.
    pub fn write_many(&mut self, core: usize, lines: u64, now: u64) -> u64 {
        if self.refresh.is_none() && self.traffic.is_none() {
            return lines * u64::from(self.config.transfer_cycles);
        }
        (0..lines).fold(0, |cycles, _| cycles + self.write(core, now + cycles))
    }

    #[inline]
    fn wait(&mut self, core: usize, now: u64) -> u64 {
        let refresh = self.refresh.as_ref().map_or(0, |refresh| refresh.wait(now));
        let traffic = self.traffic.as_mut();
        refresh + traffic.map_or(0, |traffic| traffic.wait(core, now + refresh))
    }
}

/// One refresh in each interval. Its offset is random, as the DRAM's clock is not the core's, and
/// depends on the time alone, so that it carries nothing from one domain to the next.
#[derive(Clone)]
struct Refresh {
    interval_cycles: u64,
    cycles: u64,
    offsets: Rng,
}

impl Refresh {
    fn wait(&self, now: u64) -> u64 {
        let (interval, phase) = (now / self.interval_cycles, now % self.interval_cycles);
        let start =
            ((self.offsets.at(interval) >> 32) * (self.interval_cycles - self.cycles)) >> 32;
        let end = start + self.cycles;
        if (start..end).contains(&phase) {
            end - phase
        } else {
            0
        }
    }
}

/// Who used the bus when. Cores run a quantum at a time, so the first cannot see what the second
/// will do. Each therefore waits for the others' transfers of one quantum ago.
#[derive(Clone)]
struct Traffic {
    /// A ring of slot numbers, each with a mask of the cores that used it.
    slots: Vec<(u64, u8)>,
    slot_cycles: u64,
    lag: u64,
}

impl Traffic {
    fn wait(&mut self, core: usize, now: u64) -> u64 {
        let mask = self.slots.len() - 1;
        let first = now / self.slot_cycles;
        let busy = |slot: &u64| {
            let (number, cores) = self.slots[slot.wrapping_sub(self.lag) as usize & mask];
            number + self.lag == *slot && cores & !(1 << core) != 0
        };
        // The arbiter is fair: a core waits for at most one transfer of each other core.
        let waited = (first..first + 3).take_while(busy).count() as u64;
        let slot = first + waited;
        let entry = &mut self.slots[slot as usize & mask];
        let others = if entry.0 == slot { entry.1 } else { 0 };
        *entry = (slot, others | 1 << core);
        waited * self.slot_cycles
    }
}
