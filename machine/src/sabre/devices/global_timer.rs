//! The Cortex-A9's global timer: one 64-bit counter, and a comparator for each core.

use super::MAX_CORES;
use super::counter::{Clock, Flag, NEVER};
use crate::config::Config;

const COUNT_LOW: u32 = 0x00;
const COUNT_HIGH: u32 = 0x04;
const CONTROL: u32 = 0x08;
const STATUS: u32 = 0x0c;
const COMPARE_LOW: u32 = 0x10;
const COMPARE_HIGH: u32 = 0x14;
const INCREMENT: u32 = 0x18;

const ENABLE: u32 = 1 << 0;
const COMPARE_ENABLE: u32 = 1 << 1;
const IRQ_ENABLE: u32 = 1 << 2;
const AUTO_INCREMENT: u32 = 1 << 3;
const BANKED: u32 = COMPARE_ENABLE | IRQ_ENABLE | AUTO_INCREMENT;

#[derive(Clone, Copy)]
struct Comparator {
    control: u32,
    value: u64,
    increment: u32,
    event: Flag,
}

impl Comparator {
    /// The value after the automatic increments that `count` has caused.
    fn value_at(&self, count: u64) -> u64 {
        let step = u64::from(self.increment);
        let periodic = COMPARE_ENABLE | AUTO_INCREMENT;
        if self.control & periodic != periodic || step == 0 || count < self.value {
            return self.value;
        }
        count.wrapping_add(step - (count - self.value) % step)
    }
}

#[derive(Clone)]
pub struct GlobalTimer {
    source: Clock,
    control: u32,
    /// The count at cycle `since`.
    count: u64,
    since: u64,
    comparators: [Comparator; MAX_CORES],
}

impl GlobalTimer {
    pub fn new(config: &Config) -> GlobalTimer {
        let comparator = Comparator {
            control: 0,
            value: 0,
            increment: 0,
            event: Flag::CLEAR,
        };
        GlobalTimer {
            source: Clock::new(1, config.clocks.periph_divider.into()),
            control: 0,
            count: 0,
            since: 0,
            comparators: [comparator; MAX_CORES],
        }
    }

    fn clock(&self) -> Clock {
        let source = self.source.only_if(self.control & ENABLE != 0);
        source.prescaled(self.control >> 8)
    }

    fn count_at(&self, now: u64) -> u64 {
        self.count
            .wrapping_add(self.clock().ticks_between(self.since, now))
    }

    pub fn rises_at(&self, core: usize) -> u64 {
        let comparator = &self.comparators[core];
        comparator
            .event
            .rises_at(comparator.control & IRQ_ENABLE != 0)
    }

    pub fn read(&self, core: usize, offset: u32, now: u64) -> Option<u32> {
        let (count, comparator) = (self.count_at(now), &self.comparators[core]);
        Some(match offset {
            COUNT_LOW | COUNT_HIGH => half(count, offset),
            CONTROL => self.control | comparator.control,
            STATUS => comparator.event.is_set(now).into(),
            COMPARE_LOW | COMPARE_HIGH => half(comparator.value_at(count), offset),
            INCREMENT => comparator.increment,
            _ => return None,
        })
    }

    pub fn write(&mut self, core: usize, offset: u32, value: u32, now: u64) -> Option<()> {
        let mut count = self.count_at(now);
        let own = &mut self.comparators[core];
        own.value = own.value_at(count);
        let mut control = self.control;
        match offset {
            COUNT_LOW | COUNT_HIGH => count = with_half(count, offset, value),
            CONTROL => (control, own.control) = (value & (0xff00 | ENABLE), value & BANKED),
            STATUS if value & 1 != 0 => own.event = Flag::CLEAR,
            STATUS => {}
            COMPARE_LOW | COMPARE_HIGH => own.value = with_half(own.value, offset, value),
            INCREMENT => own.increment = value,
            _ => return None,
        }
        // Other cores lag by up to a quantum, so leave their view alone unless it has changed.
        if control != self.control || count != self.count_at(now) {
            let old_count = self.count_at(now);
            (self.control, self.count, self.since) = (control, count, now);
            for other in (0..MAX_CORES).filter(|&other| other != core) {
                self.comparators[other].value = self.comparators[other].value_at(old_count);
                self.schedule(other, now);
            }
        }
        self.schedule(core, now);
        Some(())
    }

    /// A comparator fires once the count is at or past it, so a late deadline is not lost.
    fn schedule(&mut self, core: usize, now: u64) {
        let comparator = self.comparators[core];
        let cycle = match comparator.value.saturating_sub(self.count_at(now)) {
            _ if comparator.control & COMPARE_ENABLE == 0 || self.control & ENABLE == 0 => NEVER,
            0 => now,
            ticks => self.clock().after(now.max(self.since), ticks),
        };
        self.comparators[core].event.expect(cycle, now);
    }
}

fn half(value: u64, offset: u32) -> u32 {
    (value >> (8 * (offset & 4))) as u32
}

fn with_half(old: u64, offset: u32, value: u32) -> u64 {
    let shift = 8 * (offset & 4);
    old & !(0xffff_ffff << shift) | u64::from(value) << shift
}
