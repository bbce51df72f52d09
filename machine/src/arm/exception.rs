//! Taking exceptions and returning from them.

use super::op::LR;
use super::registers::{mode, psr};
use super::{Core, Stop, Trap};
use crate::Error;

impl Core {
    /// Handles the trap of the instruction `encoding` at `pc`, whose IT state was `it`.
    #[cold]
    #[inline(never)]
    pub(super) fn take_trap(
        &mut self,
        trap: Trap,
        pc: u32,
        it: u8,
        encoding: u32,
    ) -> Result<(), Stop> {
        let short = if self.regs.thumb { 2 } else { 4 };
        if trap == Trap::SupervisorCall {
            self.instructions += 1;
        } else {
            (self.regs.pc, self.regs.it) = (pc, it);
        }
        match trap {
            Trap::Undefined => self.enter(mode::UNDEFINED, 0x04, short),
            Trap::SupervisorCall => self.enter(mode::SVC, 0x08, 0),
            Trap::PrefetchAbort => self.enter(mode::ABORT, 0x0c, 4),
            Trap::DataAbort => self.enter(mode::ABORT, 0x10, 8),
            Trap::Unimplemented => {
                let what = describe(encoding, self.regs.thumb);
                return Err(Error::Unimplemented { pc, encoding, what }.into());
            }
            Trap::Unmapped => {
                let (address, access) = self.unmapped;
                return Err(Error::Unmapped {
                    pc,
                    address,
                    access,
                }
                .into());
            }
        }
        Ok(())
    }

    pub(super) fn take_interrupt(&mut self) {
        self.enter(mode::IRQ, 0x18, 4);
    }

    fn enter(&mut self, new_mode: u32, vector: u32, link_offset: u32) {
        let status = self.regs.cpsr();
        self.regs.set_mode(new_mode);
        if let Some(spsr) = self.regs.spsr() {
            *spsr = status;
        }
        self.regs.set(LR, self.regs.pc.wrapping_add(link_offset));
        self.regs.masks |= match new_mode {
            mode::ABORT | mode::IRQ => psr::I | psr::A,
            _ => psr::I,
        };
        self.regs.it = 0;
        self.regs.thumb = self.cp15.handlers_are_thumb();
        self.regs.pc = self.cp15.vectors() + vector;
        self.cycles += u64::from(self.config.cpu.exception_cycles);
        self.events.exceptions += 1;
        self.fetched.forget();
        self.pause();
    }

    pub(super) fn set_status(&mut self, status: u32) -> Result<(), Trap> {
        let was_privileged = self.regs.privileged();
        if !self.regs.set_cpsr(status) {
            return Err(Trap::Unimplemented);
        }
        if self.regs.privileged() != was_privileged {
            self.fetched.forget();
            if was_privileged && self.user_space != self.cp15.ttbr[0] {
                (self.user_space, self.has_switched) = (self.cp15.ttbr[0], self.stops_at_switch);
            }
        }
        self.pause();
        Ok(())
    }

    pub(super) fn return_from_exception(&mut self, target: u32, status: u32) -> Result<(), Trap> {
        self.set_status(status)?;
        self.regs.pc = target & if self.regs.thumb { !1 } else { !3 };
        self.exclusive = None;
        self.cycles += u64::from(self.config.cpu.exception_cycles);
        self.events.exception_returns += 1;
        Ok(())
    }
}

fn describe(encoding: u32, thumb: bool) -> String {
    let field = |low: u32, bits: u32| encoding >> low & ((1 << bits) - 1);
    if encoding & 0x0f00_0e10 != 0x0e00_0e10 {
        let set = if thumb { "Thumb" } else { "A32" };
        return format!("this {set} instruction, or the state that it selects");
    }
    format!(
        "{} p{}, {}, c{}, c{}, {}",
        ["the register or value in mcr", "the register in mrc"][field(20, 1) as usize],
        field(8, 4),
        field(21, 3),
        field(16, 4),
        field(0, 4),
        field(5, 3),
    )
}
