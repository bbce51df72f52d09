//! The memory map outside RAM, and the wiring of the interrupt lines.
//!
//! No timer ticks. Each computes its count from the cycle at which it is asked, and knows the cycle
//! at which its line rises. A register that is not modelled answers `None`.

mod counter;
mod display;
mod epit;
mod gic;
mod global_timer;
mod gpt;
mod pl310;
mod private_timer;
mod system;
mod uart;

use crate::config::Config;
use crate::timing::Outer;
use counter::NEVER;
pub use system::{PowerRequest, Scu};

const MAX_CORES: usize = 4;

#[derive(Clone, Copy)]
enum Device {
    Scu,
    GicInterface,
    GlobalTimer,
    PrivateTimer,
    GicDistributor,
    Pl310,
    Gpt,
    Watchdog,
    Epit(usize),
    Reset,
    Uart,
    Display,
}

/// The device at `address`, and the offset in it.
fn decode(address: u32) -> Option<(Device, u32)> {
    let (device, base) = match address {
        0x00a0_0000..0x00a0_0100 => (Device::Scu, 0x00a0_0000),
        0x00a0_0100..0x00a0_0200 => (Device::GicInterface, 0x00a0_0100),
        0x00a0_0200..0x00a0_0300 => (Device::GlobalTimer, 0x00a0_0200),
        0x00a0_0600..0x00a0_0700 => (Device::PrivateTimer, 0x00a0_0600),
        0x00a0_1000..0x00a0_2000 => (Device::GicDistributor, 0x00a0_1000),
        0x00a0_2000..0x00a0_3000 => (Device::Pl310, 0x00a0_2000),
        0x0209_8000..0x0209_9000 => (Device::Gpt, 0x0209_8000),
        0x020b_c000..0x020b_d000 => (Device::Watchdog, 0x020b_c000),
        0x020d_0000..0x020d_1000 => (Device::Epit(0), 0x020d_0000),
        0x020d_4000..0x020d_5000 => (Device::Epit(1), 0x020d_4000),
        0x020d_8000..0x020d_9000 => (Device::Reset, 0x020d_8000),
        0x021e_8000..0x021e_9000 => (Device::Uart, 0x021e_8000),
        // Its clock and its DMA lie apart, so it takes whole addresses.
        0x020c_4000..0x020c_5000 | 0x0260_8000..0x0260_9000 => (Device::Display, 0),
        _ => return None,
    };
    Some((device, address - base))
}

#[derive(Clone)]
pub struct Devices {
    pub gic: gic::Gic,
    pub uart: uart::Uart,
    pub watchdog: system::Watchdog,
    pub reset: system::Reset,
    pub scu: Scu,
    display: display::Display,
    pl310: pl310::Pl310,
    global_timer: global_timer::GlobalTimer,
    private_timers: [private_timer::PrivateTimer; MAX_CORES],
    gpt: gpt::Gpt,
    epits: [epit::Epit; 2],
    /// The latest cycle at which a timer's line was seen to have risen.
    pub latest_rise: u64,
}

impl Devices {
    pub fn new(config: &Config) -> Devices {
        Devices {
            gic: gic::Gic::new(config.cpu.cores),
            uart: uart::Uart::default(),
            watchdog: system::Watchdog::default(),
            reset: system::Reset::new(config.cpu.cores),
            scu: Scu::new(config.cpu.cores),
            display: display::Display::new(),
            pl310: pl310::Pl310::new(config),
            global_timer: global_timer::GlobalTimer::new(config),
            private_timers: [private_timer::PrivateTimer::new(config); MAX_CORES],
            gpt: gpt::Gpt::new(config),
            epits: [epit::Epit::new(config); 2],
            latest_rise: 0,
        }
    }

    /// When each EPIT's line rises.
    pub fn alarms(&self) -> [u64; 2] {
        self.epits.map(|epit| epit.rises_at())
    }

    pub fn copy_alarms(&mut self, from: &Devices) {
        self.epits = from.epits;
    }

    /// Shows the GIC the lines as `core` sees them at `now`. Returns when the next one rises.
    pub fn sample_lines(&mut self, core: usize, now: u64) -> u64 {
        let lines = [
            (27, self.global_timer.rises_at(core)),
            (29, self.private_timers[core].rises_at()),
            (87, self.gpt.rises_at()),
            (88, self.epits[0].rises_at()),
            (89, self.epits[1].rises_at()),
        ];
        let mut next = NEVER;
        for (irq, rises_at) in lines {
            self.gic.sample(core, irq, rises_at, now);
            if rises_at > now {
                next = next.min(rises_at);
            } else {
                self.latest_rise = self.latest_rise.max(rises_at);
            }
        }
        next
    }

    pub fn read(
        &mut self,
        outer: &Outer,
        core: usize,
        address: u32,
        bytes: u32,
        now: u64,
    ) -> Option<u32> {
        let (device, offset) = decode(address).filter(|_| address.is_multiple_of(bytes))?;
        self.sample_lines(core, now);
        let word = offset & !3;
        let value = match device {
            Device::Scu => self.scu.read(word),
            Device::GicInterface => self.gic.read_interface(core, word),
            Device::GlobalTimer => self.global_timer.read(core, word, now),
            Device::PrivateTimer => self.private_timers[core].read(word, now),
            Device::GicDistributor => self.gic.read_distributor(core, word),
            Device::Pl310 => self.pl310.read(outer, word),
            Device::Gpt => self.gpt.read(word, now),
            Device::Watchdog => self.watchdog.read(word),
            Device::Epit(n) => self.epits[n].read(word, now),
            Device::Reset => self.reset.read(word),
            Device::Uart => self.uart.read(word),
            Device::Display => self.display.register(word).copied(),
        }?;
        Some(value >> (8 * (offset & 3)) & low_bytes(bytes))
    }

    /// Returns the cycles for which the device stalls the writer.
    pub fn write(
        &mut self,
        outer: &mut Outer,
        core: usize,
        address: u32,
        bytes: u32,
        value: u32,
        now: u64,
    ) -> Option<u64> {
        let (device, offset) = decode(address).filter(|_| address.is_multiple_of(bytes))?;
        self.sample_lines(core, now);
        let value = value & low_bytes(bytes);
        match device {
            Device::GicDistributor => self.gic.write_distributor(core, offset, bytes, value),
            Device::Watchdog => self.watchdog.write(offset, value),
            Device::Uart => self.uart.write(offset, value),
            _ if bytes != 4 => None,
            Device::Scu => self.scu.write(offset, value),
            Device::GicInterface => self.gic.write_interface(core, offset, value),
            Device::GlobalTimer => self.global_timer.write(core, offset, value, now),
            Device::PrivateTimer => self.private_timers[core].write(offset, value, now),
            Device::Pl310 => return self.pl310.write(outer, offset, value, now),
            Device::Gpt => self.gpt.write(offset, value, now),
            Device::Epit(n) => self.epits[n].write(offset, value, now),
            Device::Reset => self.reset.write(offset, value),
            Device::Display => self.display.register(offset).map(|held| *held = value),
        }?;
        Some(0)
    }
}

fn low_bytes(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}
