//! An i.MX6 enhanced periodic interrupt timer.

use super::counter::{Clock, DownCounter, Flag, SLOW_HZ};
use crate::config::Config;

const CONTROL: u32 = 0x00;
const STATUS: u32 = 0x04;
const LOAD: u32 = 0x08;
const COMPARE: u32 = 0x0c;
const COUNTER: u32 = 0x10;

const ENABLE: u32 = 1 << 0;
const RESTART_ON_ENABLE: u32 = 1 << 1;
const IRQ_ENABLE: u32 = 1 << 2;
const RELOAD: u32 = 1 << 3;
const SOFT_RESET: u32 = 1 << 16;
const OVERWRITE: u32 = 1 << 17;
/// The enable bits for the low-power and debug modes survive a soft reset too.
const KEPT_BY_RESET: u32 = ENABLE | RESTART_ON_ENABLE | 0xf << 18;

#[derive(Clone, Copy)]
pub struct Epit {
    cpu_hz: u64,
    ipg_hz: u64,
    counter: DownCounter,
    control: u32,
    load: u32,
    compare: u32,
    event: Flag,
}

impl Epit {
    pub fn new(config: &Config) -> Epit {
        Epit::after_reset(config.cpu.hz, config.clocks.ipg_hz, 0)
    }

    fn after_reset(cpu_hz: u64, ipg_hz: u64, control: u32) -> Epit {
        Epit {
            cpu_hz,
            ipg_hz,
            counter: DownCounter::stopped_at(u32::MAX),
            control,
            load: u32::MAX,
            compare: 0,
            event: Flag::CLEAR,
        }
    }

    pub fn rises_at(&self) -> u64 {
        self.event.rises_at(self.control & IRQ_ENABLE != 0)
    }

    pub fn read(&self, offset: u32, now: u64) -> Option<u32> {
        Some(match offset {
            CONTROL => self.control,
            STATUS => self.event.is_set(now).into(),
            LOAD => self.load,
            COMPARE => self.compare,
            COUNTER => self.counter.at(now),
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, value: u32, now: u64) -> Option<()> {
        self.counter.settle(now);
        match offset {
            CONTROL if value & SOFT_RESET != 0 => {
                *self = Epit::after_reset(self.cpu_hz, self.ipg_hz, value & KEPT_BY_RESET);
            }
            CONTROL => {
                let starts = value & !self.control & ENABLE != 0;
                self.control = value & 0x03ff_ffff;
                if starts && value & RESTART_ON_ENABLE != 0 {
                    self.counter.value = self.top();
                }
            }
            STATUS if value & 1 != 0 => self.event = Flag::CLEAR,
            STATUS => {}
            LOAD => {
                self.load = value;
                if self.control & OVERWRITE != 0 {
                    self.counter.value = value;
                }
            }
            COMPARE => self.compare = value,
            _ => return None,
        }
        self.counter.clock = self.clock();
        self.counter.reload = Some(self.top());
        self.event.expect(self.counter.reaches(self.compare), now);
        Some(())
    }

    fn top(&self) -> u32 {
        match self.control & RELOAD {
            0 => u32::MAX,
            _ => self.load,
        }
    }

    fn clock(&self) -> Clock {
        let hz = match self.control >> 24 {
            _ if self.control & ENABLE == 0 => 0,
            1 | 2 => self.ipg_hz,
            3 => SLOW_HZ,
            _ => 0,
        };
        Clock::new(hz, self.cpu_hz).prescaled(self.control >> 4 & 0xfff)
    }
}
