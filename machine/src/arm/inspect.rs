//! A core's state as parts that can be read and copied, and its address space.

use super::Core;
use crate::inspect::{Entry, Half, Mapping, Part, Structure, Use};
use crate::sabre::{Bus, Ram};

const SECTION_BYTES: u32 = 1 << 20;
const PAGE_BYTES: u32 = 1 << 12;
const PAGE_TABLE_BYTES: u32 = 1 << 10;

impl Core {
    pub(crate) fn entries(&self, bus: &Bus, part: Part, half: Half) -> Vec<Entry> {
        let mmu = &self.mmu;
        match part {
            Part::MicroTlb => {
                // Each has one set, and here the data's is the second.
                let second = |entry: Entry| Entry {
                    set: entry.set.map(|set| set + 1),
                    ..entry
                };
                let data = mmu.data.entries(half).into_iter().map(second);
                (mmu.instruction.entries(half).into_iter().chain(data)).collect()
            }
            Part::MainTlb => mmu.main.entries(half),
            Part::Btb | Part::Predictor => self.predictor.entries(part, half),
            _ => bus.caches.entries(part, half),
        }
    }

    pub(crate) fn copy(&mut self, bus: &mut Bus, from: (&Core, &Bus), part: Part, half: Half) {
        let (mmu, theirs) = (&mut self.mmu, &from.0.mmu);
        match part {
            Part::MicroTlb => {
                mmu.instruction.copy(&theirs.instruction, half);
                mmu.data.copy(&theirs.data, half);
            }
            Part::MainTlb => mmu.main.copy(&theirs.main, half),
            Part::Btb | Part::Predictor => self.predictor.copy(&from.0.predictor, part, half),
            _ => bus.caches.copy(&from.1.caches, part, half),
        }
    }

    pub(crate) fn fpexc(&self) -> u32 {
        self.vfp.fpexc
    }

    pub(crate) fn set_fpexc(&mut self, value: u32) {
        self.vfp.fpexc = value;
    }

    /// Takes over the decoded instructions of a core that is no longer needed.
    pub(crate) fn inherit_decoded(&mut self, old: Core) {
        self.decoded = old.decoded;
    }

    /// By the short descriptors of the manual's B3.5. Large pages repeat their entries, and so come
    /// in the small sizes.
    pub(crate) fn mappings(&self, ram: &Ram) -> Vec<Mapping> {
        let mut found = Vec::new();
        let mut add = |virtual_address: u32, address: u32, bytes: u32, used_for| {
            found.push(Mapping {
                virtual_address: virtual_address.into(),
                address: address.into(),
                bytes: bytes.into(),
                used_for,
            });
        };
        let by_access = |bits: u32| {
            if bits & 2 == 0 {
                Use::Kernel
            } else {
                Use::User
            }
        };
        let split = self.cp15.ttbcr & 7;
        for section in (0..=u32::MAX).step_by(SECTION_BYTES as usize) {
            let upper = section.leading_zeros() < split;
            let table =
                self.cp15.ttbr[usize::from(upper)] & !0 << if upper { 14 } else { 14 - split };
            let slot = table | section >> 20 << 2;
            let is_off = self.cp15.ttbcr >> (4 + u32::from(upper)) & 1 != 0;
            let first = ram.read::<4>(slot).filter(|_| !is_off).unwrap_or(0);
            if first & 3 != 0 {
                add(0, slot & !31, 32, Use::Tables);
            }
            if first & 3 == 2 {
                let kept = if first >> 18 & 1 == 0 {
                    !0 << 20
                } else {
                    !0 << 24
                };
                let frame = first & kept | section & !kept;
                add(section, frame, SECTION_BYTES, by_access(first >> 10));
            } else if first & 3 == 1 {
                let table = first & !(PAGE_TABLE_BYTES - 1);
                add(0, table, PAGE_TABLE_BYTES, Use::Tables);
                for index in 0..SECTION_BYTES / PAGE_BYTES {
                    let page = section + index * PAGE_BYTES;
                    let second = ram.read::<4>(table + 4 * index).unwrap_or(0);
                    let kept = if second & 3 == 1 { !0 << 16 } else { !0 << 12 };
                    if second & 3 != 0 {
                        let frame = second & kept | page & !kept;
                        add(page, frame, PAGE_BYTES, by_access(second >> 4));
                    }
                }
            }
        }
        found
    }
}
