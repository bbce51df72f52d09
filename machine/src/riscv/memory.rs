//! Fetches, loads, stores and atomics. As on CVA6, data that is not aligned traps.

use super::pmp::{EXECUTE, READ, WRITE};
use super::{Cause, Core, ILLEGAL, Trap, alu};
use crate::cheshire::Bus;

const LOAD_RESERVED: u32 = 2;
const STORE_CONDITIONAL: u32 = 3;

impl Core {
    /// A compressed instruction comes in the low half.
    #[inline(always)]
    pub(super) fn fetch(&mut self, bus: &mut Bus) -> Result<u32, Trap> {
        let low = self.fetch_half(bus, self.pc)?;
        if low & 3 != 3 {
            return Ok(low);
        }
        Ok(self.fetch_half(bus, self.pc.wrapping_add(2))? << 16 | low)
    }

    #[inline(always)]
    fn fetch_half(&mut self, bus: &mut Bus, address: u64) -> Result<u32, Trap> {
        let fault = Trap(Cause::FetchFault, address);
        let bytes = bus.ram(address, 2).ok_or(fault)?;
        let half = u16::from_le_bytes([bytes[0], bytes[1]]);
        let line = address >> bus.line_shift;
        if (line != self.fetched_line || self.pmp.splits_lines)
            && !self.pmp.allows(address, 2, EXECUTE, self.user)
        {
            return Err(fault);
        }
        let mut miss_cycles = 0;
        if line != self.fetched_line {
            miss_cycles = bus.fetch_cycles(address);
            self.fetched_line = line;
        }
        self.pipeline.fetch(address, miss_cycles);
        Ok(half.into())
    }

    #[inline(always)]
    fn check(&self, address: u64, bytes: usize, rights: u8) -> Result<(), Trap> {
        let (misaligned, fault) = match rights {
            READ => (Cause::LoadMisaligned, Cause::LoadFault),
            _ => (Cause::StoreMisaligned, Cause::StoreFault),
        };
        if !address.is_multiple_of(bytes as u64) {
            return Err(Trap(misaligned, address));
        }
        let user = self.user || self.csrs.accesses_as_user();
        match self.pmp.allows(address, bytes as u64, rights, user) {
            true => Ok(()),
            false => Err(Trap(fault, address)),
        }
    }

    #[inline(always)]
    fn read<const BYTES: usize>(&mut self, bus: &mut Bus, address: u64) -> Result<u64, Trap> {
        self.check(address, BYTES, READ)?;
        self.cycles = self.pipeline.load(address, self.cycles);
        let loaded = bus.load::<BYTES>(address, self.cycles);
        let (value, cycles) = loaded.ok_or(Trap(Cause::LoadFault, address))?;
        self.result_cycles = cycles + u64::from(self.config.cpu.load_cycles);
        if cycles > 0 {
            self.pipeline.can_load = self.cycles + self.result_cycles;
        }
        Ok(value)
    }

    #[inline(always)]
    fn write<const BYTES: usize>(
        &mut self,
        bus: &mut Bus,
        address: u64,
        value: u64,
    ) -> Result<(), Trap> {
        self.check(address, BYTES, WRITE)?;
        self.cycles = (self.pipeline).store(address, self.cycles, &self.config.write_buffer);
        let stored = bus.store::<BYTES>(address, value, self.cycles);
        self.cycles += stored.ok_or(Trap(Cause::StoreFault, address))?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load(&mut self, bus: &mut Bus, function: u32, address: u64) -> Result<u64, Trap> {
        Ok(match function {
            0 => self.read::<1>(bus, address)? as i8 as u64,
            1 => self.read::<2>(bus, address)? as i16 as u64,
            2 => self.read::<4>(bus, address)? as i32 as u64,
            3 => self.read::<8>(bus, address)?,
            4 => self.read::<1>(bus, address)?,
            5 => self.read::<2>(bus, address)?,
            6 => self.read::<4>(bus, address)?,
            _ => return Err(ILLEGAL),
        })
    }

    #[inline(always)]
    pub(super) fn store(
        &mut self,
        bus: &mut Bus,
        function: u32,
        address: u64,
        value: u64,
    ) -> Result<(), Trap> {
        match function {
            0 => self.write::<1>(bus, address, value),
            1 => self.write::<2>(bus, address, value),
            2 => self.write::<4>(bus, address, value),
            3 => self.write::<8>(bus, address, value),
            _ => Err(ILLEGAL),
        }
    }

    /// Returns the value for `rd`.
    #[inline(never)]
    pub(super) fn atomic(
        &mut self,
        bus: &mut Bus,
        bits: u32,
        address: u64,
        operand: u64,
    ) -> Result<u64, Trap> {
        let (function, operation) = (bits >> 12 & 7, bits >> 27);
        let operand = match function {
            2 => operand as i32 as u64,
            3 => operand,
            _ => return Err(ILLEGAL),
        };
        match operation {
            LOAD_RESERVED if bits >> 20 & 31 == 0 => {
                let value = self.load(bus, function, address)?;
                self.reserved = Some(address);
                Ok(value)
            }
            STORE_CONDITIONAL => {
                self.check(address, 1 << function, WRITE)?;
                let held = self.reserved.take() == Some(address);
                if held {
                    self.store(bus, function, address, operand)?;
                }
                Ok((!held).into())
            }
            _ => {
                alu::atomic(operation, 0, 0).ok_or(ILLEGAL)?;
                self.check(address, 1 << function, READ | WRITE)?;
                let old = (self.load(bus, function, address))
                    .map_err(|_| Trap(Cause::StoreFault, address))?;
                let new = alu::atomic(operation, old, operand).ok_or(ILLEGAL)?;
                self.store(bus, function, address, new).map(|()| old)
            }
        }
    }
}
