//! What a core sees of the board.

use super::devices::Devices;
use super::ram::Ram;
use crate::arm::Broadcasts;
use crate::config::Config;
use crate::timing::Hierarchy;

/// Memory, caches, devices and the interrupt lines of the running core.
///
/// The scheduler calls `Core::run(bus, limit)`, which executes while `cycles < limit`. The lines
/// stay as they are during such a call, so the core has to return after an instruction that sets
/// `attention`, and at the first instruction boundary at which `stray` is set and IRQs are unmasked.
pub struct Bus {
    pub ram: Ram,
    pub caches: Hierarchy,
    /// The GIC asserts IRQ. This ends a WFI even while IRQs are masked.
    pub irq: bool,
    /// A stray interrupt is waiting for IRQs to be unmasked.
    pub stray: bool,
    /// A device was accessed, so the lines or the next event may have changed.
    pub attention: bool,
    /// A bit for each core's event register: SEV sets all, and WFE consumes its own.
    pub events: u8,
    pub broadcasts: Broadcasts,
    pub(super) devices: Devices,
    pub(super) core: usize,
    device_cycles: u64,
}

impl Bus {
    /// The base of the SCU, the GIC and the cores' timers, which CBAR holds.
    pub const PERIPHBASE: u32 = 0x00a0_0000;

    pub fn new(config: &Config, seed: u64) -> Bus {
        Bus {
            ram: Ram::new(config.dram.bytes),
            caches: Hierarchy::new(config, seed),
            irq: false,
            stray: false,
            attention: false,
            events: 0,
            broadcasts: Broadcasts::default(),
            devices: Devices::new(config),
            core: 0,
            device_cycles: config.bus.device_cycles.into(),
        }
    }

    pub(super) fn restore(&mut self, from: &Bus) {
        self.ram.0.restore(&from.ram.0);
        *self = Bus {
            ram: std::mem::take(&mut self.ram),
            caches: from.caches.clone(),
            broadcasts: from.broadcasts.clone(),
            devices: from.devices.clone(),
            ..*from
        };
    }

    /// Reads 1, 2 or 4 bytes outside RAM: the value and the stall, or `None` if nothing is there.
    pub fn read_device(&mut self, address: u32, bytes: u32, now: u64) -> Option<(u32, u64)> {
        self.attention = true;
        let outer = &self.caches.outer;
        let value = self.devices.read(outer, self.core, address, bytes, now)?;
        Some((value, self.device_cycles))
    }

    /// Writes 1, 2 or 4 bytes outside RAM: the stall, or `None` if nothing is there.
    pub fn write_device(&mut self, address: u32, bytes: u32, value: u32, now: u64) -> Option<u64> {
        self.attention = true;
        let outer = &mut self.caches.outer;
        let stall = self
            .devices
            .write(outer, self.core, address, bytes, value, now)?;
        Some(self.device_cycles + stall)
    }
}
