//! The core's instruction fetches, and what they cost.

use super::audit::data_route;
use super::mmu::attribute::{EXECUTE, L1I, L2, right};
use super::quick::BLOCK_BYTES;
use super::{Bus, Core, Trap};
use crate::Config;
use crate::timing::{Route, Side};

/// Not the address of any line or page.
const NOWHERE: u32 = 1;
const PAGE_MASK: u32 = !0xfff;

/// The line that instructions are coming from. The TLB and the L1-I see only changes of line.
#[derive(Clone)]
pub struct Fetched {
    line: u32,
    line_mask: u32,
    /// The offsets within what is both one line and one decoded block.
    pub stretch_mask: u32,
    page: u32,
    /// Physical minus virtual.
    offset: u32,
    attributes: u32,
}

impl Fetched {
    pub fn new(config: &Config) -> Fetched {
        Fetched {
            line: NOWHERE,
            line_mask: !(config.cache.line_bytes - 1),
            stretch_mask: config.cache.line_bytes.min(BLOCK_BYTES) - 1,
            page: NOWHERE,
            offset: 0,
            attributes: 0,
        }
    }

    #[inline(always)]
    pub fn holds(&self, address: u32) -> bool {
        address & self.line_mask == self.line
    }

    pub fn forget(&mut self) {
        (self.line, self.page) = (NOWHERE, NOWHERE);
    }
}

impl Core {
    #[inline(always)]
    pub(super) fn fetch<const BYTES: usize>(
        &mut self,
        bus: &mut Bus,
        address: u32,
    ) -> Result<u32, Trap> {
        let physical = self.locate_instruction(bus, address)?;
        let Some(raw) = bus.ram.read::<BYTES>(physical) else {
            return Err(self.unmapped(physical, "fetch"));
        };
        if bus.caches.audits() {
            let route = match self.fetched.attributes {
                cached if cached & L1I != 0 => Route::L1i {
                    virtual_address: address,
                },
                other => data_route(other),
            };
            bus.caches
                .audit_read("fetch", route, physical, BYTES as u32);
        }
        Ok(raw)
    }

    /// The physical address of an instruction, whose line is fetched if it is a new one.
    #[inline(always)]
    pub(super) fn locate_instruction(&mut self, bus: &mut Bus, address: u32) -> Result<u32, Trap> {
        if !self.fetched.holds(address) {
            self.fetch_line(bus, address)?;
        }
        Ok(address.wrapping_add(self.fetched.offset))
    }

    #[inline(always)]
    fn fetch_line(&mut self, bus: &mut Bus, address: u32) -> Result<(), Trap> {
        if address & PAGE_MASK != self.fetched.page {
            self.fetch_page(bus, address)?;
        }
        self.fetched.line = address & self.fetched.line_mask;
        let physical = address.wrapping_add(self.fetched.offset);
        let (caches, now) = (&mut bus.caches, self.cycles);
        self.cycles += match self.fetched.attributes {
            cached if cached & L1I != 0 => caches.fetch(address, physical, now),
            other => caches.read_uncached(physical, Side::Instruction, other & L2 != 0, now),
        };
        Ok(())
    }

    #[inline(never)]
    fn fetch_page(&mut self, bus: &mut Bus, address: u32) -> Result<(), Trap> {
        self.fetched.forget();
        let needed = right(EXECUTE, self.regs.privileged());
        let entry = self
            .permitted(bus, address, Side::Instruction, needed)
            .map_err(|fault| self.abort(fault, address, Side::Instruction, false))?;
        self.fetched.page = address & PAGE_MASK;
        self.fetched.offset = entry.frame.wrapping_sub(entry.base);
        self.fetched.attributes = entry.attributes;
        Ok(())
    }
}
