//! The registers of the L2 cache controller. The cache itself is [`Outer`].
//!
//! Maintenance stalls the writer until it is done, so no operation ever reads as pending.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::timing::{Maintenance, Outer};

const ID: u32 = 0x000;
const TYPE: u32 = 0x004;
const CONTROL: u32 = 0x100;
const AUXILIARY: u32 = 0x104;
const SYNC: u32 = 0x730;
const FIRST_LOCKDOWN: u32 = 0x900;
const LAST_LOCKDOWN: u32 = 0x93c;
const PREFETCH: u32 = 0xf60;

/// Latencies, the interrupt mask, debug and power control: they only read back.
const SETTINGS: [u32; 5] = [0x108, 0x10c, 0x214, 0xf40, 0xf80];
/// Interrupt status and clear. The controller never raises one.
const INTERRUPTS: [u32; 3] = [0x218, 0x21c, 0x220];

/// An L2C-310 r3p1.
const ID_VALUE: u32 = 0x4100_00c7;
const LOCKDOWN_BY_MASTER: u32 = 0xe << 25;
const ROUND_ROBIN: u32 = 1 << 25;
/// For data and for instructions. The auxiliary and the prefetch register share these bits.
const PREFETCH_ENABLES: [u32; 2] = [1 << 28, 1 << 29];
const SHARED_BITS: u32 = 3 << 28;
const PREFETCH_OFFSET: u32 = 0x1f;

enum Scope {
    Address,
    Index,
    Ways,
}

fn operation(offset: u32) -> Option<(Maintenance, Scope)> {
    Some(match offset {
        0x770 => (Maintenance::Invalidate, Scope::Address),
        0x77c => (Maintenance::Invalidate, Scope::Ways),
        0x7b0 => (Maintenance::Clean, Scope::Address),
        0x7b8 => (Maintenance::Clean, Scope::Index),
        0x7bc => (Maintenance::Clean, Scope::Ways),
        0x7f0 => (Maintenance::CleanInvalidate, Scope::Address),
        0x7f8 => (Maintenance::CleanInvalidate, Scope::Index),
        0x7fc => (Maintenance::CleanInvalidate, Scope::Ways),
        _ => return None,
    })
}

#[derive(Clone)]
pub struct Pl310 {
    cache_type: u32,
    auxiliary: u32,
    prefetch: u32,
    settings: BTreeMap<u32, u32>,
}

impl Pl310 {
    pub fn new(config: &Config) -> Pl310 {
        // The way size is encoded from 1 for 16 KiB to 6 for 512 KiB.
        let way_size = (config.l2.bytes / config.l2.ways).ilog2().clamp(14, 19) - 13;
        let sixteen_ways = u32::from(config.l2.ways > 8);
        let geometry = way_size << 8 | sixteen_ways << 6;
        Pl310 {
            cache_type: LOCKDOWN_BY_MASTER | geometry << 12 | geometry,
            auxiliary: ROUND_ROBIN | way_size << 17 | sixteen_ways << 16,
            prefetch: 0,
            settings: SETTINGS.map(|offset| (offset, 0)).into(),
        }
    }

    pub fn read(&self, outer: &Outer, offset: u32) -> Option<u32> {
        Some(match offset {
            ID => ID_VALUE,
            TYPE => self.cache_type,
            CONTROL => outer.enabled.into(),
            AUXILIARY => self.auxiliary,
            PREFETCH => self.prefetch,
            FIRST_LOCKDOWN..=LAST_LOCKDOWN => outer.locked[master(offset)][side(offset)],
            _ if offset == SYNC || operation(offset).is_some() || INTERRUPTS.contains(&offset) => 0,
            _ => *self.settings.get(&offset)?,
        })
    }

    pub fn write(&mut self, outer: &mut Outer, offset: u32, value: u32, now: u64) -> Option<u64> {
        if let Some((op, scope)) = operation(offset) {
            return Some(match scope {
                Scope::Address => outer.maintain_address(op, value, now),
                Scope::Index => outer.maintain_index(op, value, value >> 28, now),
                Scope::Ways => outer.maintain_ways(op, value, now),
            });
        }
        match offset {
            CONTROL => outer.enabled = value & 1 != 0,
            AUXILIARY => {
                self.auxiliary = value;
                outer.set_random(value & ROUND_ROBIN == 0);
                self.set_prefetch(outer, self.prefetch & !SHARED_BITS | value & SHARED_BITS);
            }
            PREFETCH => self.set_prefetch(outer, value),
            FIRST_LOCKDOWN..=LAST_LOCKDOWN => {
                outer.locked[master(offset)][side(offset)] = value & 0xffff;
            }
            _ if offset == SYNC || INTERRUPTS.contains(&offset) => {}
            _ => *self.settings.get_mut(&offset)? = value,
        }
        Some(0)
    }

    fn set_prefetch(&mut self, outer: &mut Outer, value: u32) {
        self.prefetch = value;
        self.auxiliary = self.auxiliary & !SHARED_BITS | value & SHARED_BITS;
        let ahead = 1 + (value & PREFETCH_OFFSET);
        outer.lookahead = PREFETCH_ENABLES.map(|bit| if value & bit == 0 { 0 } else { ahead });
    }
}

fn master(offset: u32) -> usize {
    (offset - FIRST_LOCKDOWN) as usize / 8
}

fn side(offset: u32) -> usize {
    offset as usize / 4 % 2
}
