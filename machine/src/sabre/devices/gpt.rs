//! The i.MX6 general purpose timer, without its capture inputs.

use super::counter::{Clock, DownCounter, Flag, NEVER, SLOW_HZ};
use crate::config::Config;

const CONTROL: u32 = 0x00;
const PRESCALER: u32 = 0x04;
const STATUS: u32 = 0x08;
const IRQ_ENABLES: u32 = 0x0c;
const COMPARE_1: u32 = 0x10;
const COMPARE_3: u32 = 0x18;
const COUNTER: u32 = 0x24;

const ENABLE: u32 = 1 << 0;
const RESTART_ON_ENABLE: u32 = 1 << 1;
const FREE_RUN: u32 = 1 << 9;
const SOFT_RESET: u32 = 1 << 15;
const KEPT_BY_RESET: u32 = 0x3f;
/// The status bits of the three comparators and of the rollover.
const EVENT_BITS: [u32; 4] = [1 << 0, 1 << 1, 1 << 2, 1 << 5];
const CRYSTAL_HZ: u64 = 24_000_000;

#[derive(Clone)]
pub struct Gpt {
    cpu_hz: u64,
    ipg_hz: u64,
    /// The GPT counts up, so this holds the distance to `top`.
    left: DownCounter,
    control: u32,
    prescaler: u32,
    irq_enables: u32,
    compare: [u32; 3],
    events: [Flag; 4],
}

impl Gpt {
    pub fn new(config: &Config) -> Gpt {
        Gpt::after_reset(config.cpu.hz, config.clocks.ipg_hz, 0)
    }

    fn after_reset(cpu_hz: u64, ipg_hz: u64, control: u32) -> Gpt {
        Gpt {
            cpu_hz,
            ipg_hz,
            left: DownCounter::stopped_at(u32::MAX),
            control,
            prescaler: 0,
            irq_enables: 0,
            compare: [u32::MAX; 3],
            events: [Flag::CLEAR; 4],
        }
    }

    pub fn rises_at(&self) -> u64 {
        let events = self.events.iter().zip(EVENT_BITS);
        let times = events.map(|(event, bit)| event.rises_at(self.irq_enables & bit != 0));
        times.fold(NEVER, u64::min)
    }

    pub fn read(&self, offset: u32, now: u64) -> Option<u32> {
        let events = self.events.iter().zip(EVENT_BITS);
        Some(match offset {
            CONTROL => self.control,
            PRESCALER => self.prescaler,
            STATUS => events
                .map(|(event, bit)| bit * u32::from(event.is_set(now)))
                .sum(),
            IRQ_ENABLES => self.irq_enables,
            COMPARE_1..=COMPARE_3 => self.compare[(offset - COMPARE_1) as usize / 4],
            COUNTER => self.top().wrapping_sub(self.left.at(now)),
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, value: u32, now: u64) -> Option<()> {
        self.left.settle(now);
        let mut count = self.top().wrapping_sub(self.left.value);
        match offset {
            CONTROL if value & SOFT_RESET != 0 => {
                *self = Gpt::after_reset(self.cpu_hz, self.ipg_hz, value & KEPT_BY_RESET);
                count = 0;
            }
            CONTROL => {
                if value & !self.control & ENABLE != 0 && value & RESTART_ON_ENABLE != 0 {
                    count = 0;
                }
                self.control = value;
            }
            PRESCALER => self.prescaler = value & 0xfff,
            STATUS => {
                let events = self.events.iter_mut().zip(EVENT_BITS);
                for (event, _) in events.filter(|(_, bit)| value & bit != 0) {
                    *event = Flag::CLEAR;
                }
            }
            IRQ_ENABLES => self.irq_enables = value & 0x3f,
            COMPARE_1..=COMPARE_3 => {
                self.compare[(offset - COMPARE_1) as usize / 4] = value;
                if offset == COMPARE_1 && self.control & FREE_RUN == 0 {
                    count = 0;
                }
            }
            _ => return None,
        }
        self.count_from(count, now);
        Some(())
    }

    fn count_from(&mut self, count: u32, now: u64) {
        let top = self.top();
        self.left.value = top.wrapping_sub(count);
        self.left.reload = Some(top);
        self.left.clock = self.clock();
        for (event, compare) in self.events.iter_mut().zip(self.compare) {
            event.expect(self.left.reaches(top.wrapping_sub(compare)), now);
        }
        let rollover = if top == u32::MAX {
            self.left.reaches(top)
        } else {
            NEVER
        };
        self.events[3].expect(rollover, now);
    }

    /// The count after which it restarts from zero.
    fn top(&self) -> u32 {
        match self.control & FREE_RUN {
            0 => self.compare[0],
            _ => u32::MAX,
        }
    }

    fn clock(&self) -> Clock {
        let hz = match self.control >> 6 & 7 {
            _ if self.control & ENABLE == 0 => 0,
            1 | 2 => self.ipg_hz,
            4 => SLOW_HZ,
            5 => CRYSTAL_HZ / 8,
            7 => CRYSTAL_HZ,
            _ => 0,
        };
        Clock::new(hz, self.cpu_hz).prescaled(self.prescaler)
    }
}
