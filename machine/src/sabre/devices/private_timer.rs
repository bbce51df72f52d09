//! The private timer of a Cortex-A9 core.

use super::counter::{Clock, DownCounter, Flag};
use crate::config::Config;

const LOAD: u32 = 0x0;
const COUNTER: u32 = 0x4;
const CONTROL: u32 = 0x8;
const STATUS: u32 = 0xc;

const ENABLE: u32 = 1 << 0;
const AUTO_RELOAD: u32 = 1 << 1;
const IRQ_ENABLE: u32 = 1 << 2;

#[derive(Clone, Copy)]
pub struct PrivateTimer {
    source: Clock,
    counter: DownCounter,
    load: u32,
    control: u32,
    event: Flag,
}

impl PrivateTimer {
    pub fn new(config: &Config) -> PrivateTimer {
        PrivateTimer {
            source: Clock::new(1, config.clocks.periph_divider.into()),
            counter: DownCounter::stopped_at(0),
            load: 0,
            control: 0,
            event: Flag::CLEAR,
        }
    }

    pub fn rises_at(&self) -> u64 {
        self.event.rises_at(self.control & IRQ_ENABLE != 0)
    }

    pub fn read(&self, offset: u32, now: u64) -> Option<u32> {
        Some(match offset {
            LOAD => self.load,
            COUNTER => self.counter.at(now),
            CONTROL => self.control,
            STATUS => self.event.is_set(now).into(),
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, value: u32, now: u64) -> Option<()> {
        self.counter.settle(now);
        match offset {
            LOAD => (self.load, self.counter.value) = (value, value),
            COUNTER => self.counter.value = value,
            CONTROL => self.control = value & 0xff07,
            STATUS if value & 1 != 0 => self.event = Flag::CLEAR,
            STATUS => {}
            _ => return None,
        }
        let source = self.source.only_if(self.control & ENABLE != 0);
        self.counter.clock = source.prescaled(self.control >> 8);
        self.counter.reload = (self.control & AUTO_RELOAD != 0).then_some(self.load);
        self.event.expect(self.counter.reaches(0), now);
        Some(())
    }
}
