//! Every core's L1s over the shared L2, as the running core sees them.
//!
//! Methods take physical addresses and the present cycle, and return the cycles of stall.

mod audit;
mod inspect;

pub use audit::Route;

use super::cache::{Cache, Maintenance};
use super::outer::{Outer, Side};
use super::shadow::Place;
use super::{Rng, prefetcher::Prefetcher};
use crate::config::{Config, L1, Policy};

/// One core's events since power-on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub l1i_misses: u64,
    pub l1d_misses: u64,
    /// Accesses that went past the L1s.
    pub uncached: u64,
}

#[derive(Clone)]
struct Private {
    core: usize,
    l1i: Cache,
    l1d: Cache,
    prefetcher: Prefetcher,
    counts: Counts,
}

impl Private {
    fn new(config: &Config, seed: u64, core: usize) -> Private {
        let cache = |l1: L1, name| {
            Cache::new(
                config,
                l1.bytes,
                l1.ways,
                l1.policy,
                Rng::new(seed, name, core),
            )
        };
        Private {
            core,
            l1i: cache(config.l1i, "l1i"),
            l1d: cache(config.l1d, "l1d"),
            prefetcher: Prefetcher::new(config),
            counts: Counts::default(),
        }
    }
}

#[derive(Clone)]
pub struct Hierarchy {
    own: Private,
    /// The other cores that have run. With none, a store has nobody to snoop.
    others: Vec<Private>,
    pub outer: Outer,
    line_shift: u32,
    config: Config,
    seed: u64,
}

impl Hierarchy {
    pub fn new(config: &Config, seed: u64) -> Hierarchy {
        Hierarchy {
            own: Private::new(config, seed, 0),
            others: Vec::new(),
            outer: Outer::new(config, seed),
            line_shift: config.cache.line_bytes.trailing_zeros(),
            config: *config,
            seed,
        }
    }

    /// Makes `core` the running core.
    pub fn select(&mut self, core: usize) {
        if core == self.own.core {
            return;
        }
        let known = self.others.iter().position(|other| other.core == core);
        let index = known.unwrap_or_else(|| {
            self.others
                .push(Private::new(&self.config, self.seed, core));
            self.others.len() - 1
        });
        std::mem::swap(&mut self.own, &mut self.others[index]);
        self.outer.master = core;
    }

    #[inline(always)]
    pub fn counts(&self) -> Counts {
        self.own.counts
    }

    /// A cacheable instruction fetch. The L1-I is indexed by the virtual address.
    #[inline(always)]
    pub fn fetch(&mut self, virtual_address: u32, address: u32, now: u64) -> u64 {
        let (index, line) = (
            virtual_address >> self.line_shift,
            address >> self.line_shift,
        );
        if self.own.l1i.hit(index, line, false) {
            0
        } else {
            self.fetch_miss(index, line, now)
        }
    }

    #[inline(never)]
    fn fetch_miss(&mut self, index: u32, line: u32, now: u64) -> u64 {
        self.own.counts.l1i_misses += 1;
        let l1i = &mut self.own.l1i;
        l1i.fill(index, line, false, l1i.sets.all_ways());
        let cycles = self.outer.read(line, Side::Instruction, now);
        if self.audits() {
            let virtual_address = index << self.line_shift;
            self.audit_fill(Route::L1i { virtual_address }, line);
        }
        cycles
    }

    /// A cacheable load, or a table walk's read.
    #[inline(always)]
    pub fn load(&mut self, address: u32, now: u64) -> u64 {
        let line = address >> self.line_shift;
        if self.own.l1d.hit(line, line, false) {
            0
        } else {
            self.data_miss(line, false, now)
        }
    }

    /// A cacheable store: write-back, write-allocate.
    #[inline(always)]
    pub fn store(&mut self, address: u32, now: u64) -> u64 {
        let line = address >> self.line_shift;
        if !self.own.l1d.hit(line, line, true) {
            return self.data_miss(line, true, now);
        }
        if self.others.is_empty() {
            0
        } else {
            self.snoop(line, true, now).unwrap_or(0)
        }
    }

    #[inline(never)]
    fn data_miss(&mut self, line: u32, write: bool, now: u64) -> u64 {
        self.own.counts.l1d_misses += 1;
        let snooped = if self.others.is_empty() {
            None
        } else {
            self.snoop(line, write, now)
        };
        let mut cycles = match snooped {
            Some(cycles) => cycles,
            None if self.own.prefetcher.enabled => self.read_with_prefetch(line, now),
            None => self.outer.read(line, Side::Data, now),
        };
        if self.audits() && snooped.is_none() {
            self.audit_fill(Route::L1d, line);
        }
        let l1d = &mut self.own.l1d;
        if let Some(victim) = l1d.fill(line, line, write, l1d.sets.all_ways()) {
            cycles += u64::from(self.config.l2.eviction_cycles);
            cycles += self.outer.write_back(self.own.core, victim, now + cycles);
        }
        cycles
    }

    #[inline(always)]
    fn read_with_prefetch(&mut self, line: u32, now: u64) -> u64 {
        let advice = self.own.prefetcher.miss(line);
        let cycles = match advice.ready_at {
            Some(ready_at) => ready_at.saturating_sub(now),
            None => self.outer.read(line, Side::Data, now),
        };
        if let Some((stream, next)) = advice.fetch
            && !self.own.l1d.holds(next)
        {
            let ready_at = now + self.outer.read(next, Side::Data, now);
            self.own.prefetcher.requested(stream, ready_at);
        }
        cycles
    }

    /// If other L1-Ds hold `line`, the cost of getting it from them. A write takes it away.
    #[inline(never)]
    fn snoop(&mut self, line: u32, write: bool, now: u64) -> Option<u64> {
        let op = if write {
            Maintenance::Invalidate
        } else {
            Maintenance::Clean
        };
        let mut cycles = None;
        for other in self.others.iter_mut().filter(|other| other.l1d.holds(line)) {
            let written = other.l1d.maintain_line(op, line, line);
            let extra = written.map_or(0, |line| self.outer.write_back(other.core, line, now));
            if let Some(shadow) = &mut self.outer.shadow {
                let [from, to] = [other.core, self.own.core].map(|core| Place::L1d { core });
                shadow.fill(line, from, to);
            }
            cycles = Some(cycles.unwrap_or(self.config.l2.hit_cycles.into()) + extra);
        }
        cycles
    }

    /// A read of RAM that bypasses the L1, and also the L2 unless `outer` cacheable.
    pub fn read_uncached(&mut self, address: u32, side: Side, outer: bool, now: u64) -> u64 {
        self.own.counts.uncached += 1;
        if outer {
            self.outer.read(address >> self.line_shift, side, now)
        } else {
            self.outer.read_past(now)
        }
    }

    /// A write to RAM that bypasses the L1, and also the L2 unless `outer` cacheable.
    pub fn write_uncached(&mut self, address: u32, outer: bool, now: u64) -> u64 {
        self.own.counts.uncached += 1;
        if outer {
            let line = address >> self.line_shift;
            u64::from(self.config.l2.write_cycles) + self.outer.write(line, now)
        } else {
            self.outer.dram.write(self.own.core, now)
        }
    }

    #[inline]
    fn write_back(&mut self, core: usize, line: Option<u32>, now: u64) -> u64 {
        line.map_or(0, |line| {
            u64::from(self.config.l2.write_cycles) + self.outer.write_back(core, line, now)
        })
    }

    /// Maintains a line of every core's L1-D, as operations by address are broadcast.
    pub fn maintain_data_address(&mut self, op: Maintenance, address: u32, now: u64) -> u64 {
        let line = address >> self.line_shift;
        let (mut core, mut written) = (0, None);
        // A line is dirty in at most one of them.
        for private in self.others.iter_mut().chain([&mut self.own]) {
            if private.l1d.maintain_line(op, line, line).is_some() {
                (core, written) = (private.core, Some(line));
            }
        }
        u64::from(self.config.cache.maintenance_cycles) + self.write_back(core, written, now)
    }

    #[inline(always)]
    pub fn maintain_data_way(&mut self, op: Maintenance, set: u32, way: u32, now: u64) -> u64 {
        if self.config.flush_resets.prefetcher && op.invalidates() {
            self.own.prefetcher.reset();
        }
        let written = self.own.l1d.maintain_way(op, set, way);
        u64::from(self.config.cache.maintenance_cycles)
            + self.write_back(self.own.core, written, now)
    }

    /// Empties this core's L1-I, or every core's if `broadcast`.
    pub fn invalidate_instructions(&mut self, broadcast: bool) -> u64 {
        let others = self.others.iter_mut().filter(|_| broadcast);
        for private in others.chain([&mut self.own]) {
            private.l1i.maintain_all(Maintenance::Invalidate, u64::MAX);
        }
        self.config.cache.maintenance_cycles.into()
    }

    pub fn invalidate_instruction_line(&mut self, virtual_address: u32, address: u32) -> u64 {
        let (index, line) = (
            virtual_address >> self.line_shift,
            address >> self.line_shift,
        );
        for private in self.others.iter_mut().chain([&mut self.own]) {
            private
                .l1i
                .maintain_line(Maintenance::Invalidate, index, line);
        }
        self.config.cache.maintenance_cycles.into()
    }

    /// Selects round-robin replacement in the L1-I, or else the configured policy.
    pub fn set_instruction_round_robin(&mut self, on: bool) {
        self.own.l1i.sets.policy = if on {
            Policy::RoundRobin
        } else {
            self.config.l1i.policy
        };
    }

    pub fn set_prefetch(&mut self, enabled: bool) {
        self.own.prefetcher.enabled = enabled;
        if !enabled {
            self.stop_prefetch();
        }
    }

    /// For a barrier, a preload hint or a change of context.
    pub fn stop_prefetch(&mut self) {
        self.own.prefetcher.stop();
    }
}
