//! Memory, and the caches in front of it. The scratchpad comes first, and DRAM follows it.

use super::Config;
use super::devices::Devices;
use crate::Memory;
use crate::config::L1;
use crate::inspect::Part;
use crate::timing::{Cache, Rng};

pub const RAM_BASE: u64 = 0x8000_0000;

pub(crate) struct Bus {
    pub memory: Memory,
    pub devices: Devices,
    l1i: Cache,
    l1d: Cache,
    llc: Cache,
    pub line_shift: u32,
    pub config: Config,
}

impl Bus {
    pub fn new(config: &Config, seed: u64) -> Self {
        let (line_bytes, llc) = (config.cache.line_bytes, config.llc);
        let l1 = |shape: L1, name| {
            Cache::of_lines(
                shape.bytes,
                line_bytes,
                shape.ways,
                shape.policy,
                Rng::new(seed, name, 0),
            )
        };
        Self {
            memory: Memory::new((config.scratchpad.bytes + config.dram.bytes) as usize),
            devices: Devices::new(config),
            l1i: l1(config.l1i, "l1i"),
            l1d: l1(config.l1d, "l1d"),
            llc: Cache::of_lines(
                llc.bytes,
                llc.line_bytes,
                llc.ways,
                llc.policy,
                Rng::new(seed, "llc", 0),
            ),
            line_shift: line_bytes.trailing_zeros(),
            config: *config,
        }
    }

    pub fn cache(&self, part: Part) -> &Cache {
        match part {
            Part::L1d => &self.l1d,
            Part::L1i => &self.l1i,
            _ => &self.llc,
        }
    }

    pub fn cache_mut(&mut self, part: Part) -> &mut Cache {
        match part {
            Part::L1d => &mut self.l1d,
            Part::L1i => &mut self.l1i,
            _ => &mut self.llc,
        }
    }

    pub fn restore(&mut self, from: &Self) {
        self.memory.restore(&from.memory);
        self.devices = from.devices.clone();
        (self.l1i, self.l1d, self.llc) = (from.l1i.clone(), from.l1d.clone(), from.llc.clone());
    }

    /// With no cost, and no effect on a cache.
    #[inline(always)]
    pub fn ram(&self, address: u64, bytes: usize) -> Option<&[u8]> {
        self.memory
            .bytes()
            .get(address.wrapping_sub(RAM_BASE) as usize..)?
            .get(..bytes)
    }

    #[inline(always)]
    pub fn ram_mut(&mut self, address: u64, bytes: usize) -> Option<&mut [u8]> {
        (self.memory).slice_mut(address.wrapping_sub(RAM_BASE) as usize, bytes)
    }

    /// What fetching from the line at this address of RAM adds.
    #[inline(always)]
    pub fn fetch_cycles(&mut self, address: u64) -> u64 {
        let line = (address >> self.line_shift) as u32;
        if self.l1i.hit(line, line, false) {
            return 0;
        }
        self.l1i.fill(line, line, false, self.l1i.sets.all_ways());
        self.beyond_l1(address, false)
    }

    /// As `fetch_cycles`, for a line that no cache keeps. It is taken to be no further than the LLC.
    pub fn wasted_fetch_cycles(&self, address: u64) -> u64 {
        match self.l1i.holds((address >> self.line_shift) as u32) {
            true => 0,
            false => self.config.scratchpad.access_cycles.into(),
        }
    }

    /// The value, and what the load adds. `None` where nothing answers.
    #[inline(always)]
    pub fn load<const BYTES: usize>(&mut self, address: u64, now: u64) -> Option<(u64, u64)> {
        let Some(bytes) = self.ram(address, BYTES) else {
            let cycles = self.config.bus.device_cycles.into();
            return Some((self.devices.read(address, BYTES, now)?, cycles));
        };
        let mut value = [0; 8];
        value[..BYTES].copy_from_slice(bytes);
        let (line, mut cycles) = ((address >> self.line_shift) as u32, 0);
        if !self.l1d.hit(line, line, false) {
            self.l1d.fill(line, line, false, self.l1d.sets.all_ways());
            cycles = self.beyond_l1(address, false);
        }
        Some((u64::from_le_bytes(value), cycles))
    }

    /// What the store adds. The write buffer hides its way to the LLC, but not a miss there.
    #[inline(always)]
    pub fn store<const BYTES: usize>(&mut self, address: u64, value: u64, now: u64) -> Option<u64> {
        let Some(bytes) = self.ram_mut(address, BYTES) else {
            self.devices.write(address, BYTES, value, now)?;
            return Some(0);
        };
        bytes.copy_from_slice(&value.to_le_bytes()[..BYTES]);
        let line = (address >> self.line_shift) as u32;
        self.l1d.hit(line, line, false);
        Some(self.beyond_l1(address, true))
    }

    #[inline(always)]
    fn beyond_l1(&mut self, address: u64, write: bool) -> u64 {
        let Config {
            scratchpad,
            llc,
            dram,
            ..
        } = &self.config;
        let (mut cycles, mut missed) = (scratchpad.access_cycles, 0);
        if address - RAM_BASE >= scratchpad.bytes.into() {
            let line = (address >> llc.line_bytes.trailing_zeros()) as u32;
            cycles = llc.hit_cycles;
            if !self.llc.hit(line, line, write) {
                let evicted = self.llc.fill(line, line, write, self.llc.sets.all_ways());
                missed = dram.latency_cycles + evicted.map_or(0, |_| dram.transfer_cycles);
            }
        }
        u64::from(missed + if write { 0 } else { cycles })
    }

    /// For `fence.i`. Like the next, it returns its cycles: one for each set.
    pub fn empty_l1i(&mut self) -> u64 {
        self.l1i.sets.invalidate_all();
        self.l1i.sets.count() as u64
    }

    /// For `fence.t`: both L1s as at power-on, with their replacement state. The LLC keeps its own.
    pub fn reset_l1s(&mut self) -> u64 {
        for cache in [&mut self.l1i, &mut self.l1d] {
            cache.sets.invalidate_all();
            cache.sets.reset_replacement(0..cache.sets.count());
        }
        self.l1d.sets.count() as u64
    }
}
