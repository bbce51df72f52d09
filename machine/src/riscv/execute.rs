//! Decodes and executes one full instruction.

use super::pipeline::COMMIT_CYCLES;
use super::{Core, ILLEGAL, Trap, alu};
use crate::cheshire::Bus;
use crate::timing::Branch;

pub(super) const LOAD: u32 = 0x03;
const FENCE_T: u32 = 0x0b;
const FENCE: u32 = 0x0f;
pub(super) const IMMEDIATE: u32 = 0x13;
const AUIPC: u32 = 0x17;
pub(super) const IMMEDIATE_32: u32 = 0x1b;
pub(super) const STORE: u32 = 0x23;
const ATOMIC: u32 = 0x2f;
pub(super) const OP: u32 = 0x33;
pub(super) const LUI: u32 = 0x37;
pub(super) const OP_32: u32 = 0x3b;
pub(super) const BRANCH: u32 = 0x63;
pub(super) const JALR: u32 = 0x67;
pub(super) const JAL: u32 = 0x6f;
const SYSTEM: u32 = 0x73;

/// By convention, these two hold return addresses.
fn is_link(register: usize) -> bool {
    register == 1 || register == 5
}

/// The serial divider takes one for each bit that the quotient may have.
fn division_steps(is_narrow: bool, is_signed: bool, operands: [u64; 2]) -> u64 {
    let [dividend, divisor] = operands.map(|operand| match (is_narrow, is_signed) {
        (true, true) => (operand as i32).unsigned_abs().into(),
        (true, false) => (operand as u32).into(),
        (false, true) => (operand as i64).unsigned_abs(),
        (false, false) => operand,
    });
    (divisor.leading_zeros() + 1)
        .saturating_sub(dividend.leading_zeros())
        .into()
}

impl Core {
    /// Returns the address of the next instruction.
    #[inline(always)]
    pub(super) fn execute(&mut self, bus: &mut Bus, bits: u32, bytes: u64) -> Result<u64, Trap> {
        let register = |at: u32| (bits >> at & 31) as usize;
        let (rd, rs1) = (register(7), register(15));
        let (a, b) = (self.x[rs1], self.x[register(20)]);
        let (function, variant) = (bits >> 12 & 7, bits >> 25);
        // The top bit is every immediate's sign.
        let signed = |shift: u32| (bits as i32 >> shift) as u64;
        let field =
            |low: u32, width: u32, place: u32| u64::from(bits >> low & ((1 << width) - 1)) << place;
        let mut next = self.pc.wrapping_add(bytes);
        self.x[rd] = match bits & 0x7f {
            LUI => signed(12) << 12,
            AUIPC => self.pc.wrapping_add(signed(12) << 12),
            IMMEDIATE if function & 3 == 1 => {
                alu::wide(function, variant & !1, a, signed(20)).ok_or(ILLEGAL)?
            }
            IMMEDIATE => alu::wide(function, 0, a, signed(20)).ok_or(ILLEGAL)?,
            IMMEDIATE_32 if function == 0 => a.wrapping_add(signed(20)) as i32 as u64,
            IMMEDIATE_32 if variant != 1 => {
                alu::narrow(function, variant, a, signed(20)).ok_or(ILLEGAL)?
            }
            opcode @ (OP | OP_32) => {
                let result = match opcode {
                    OP => alu::wide(function, variant, a, b),
                    _ => alu::narrow(function, variant, a, b),
                };
                match (variant, function) {
                    (1, 0..4) => self.result_cycles = self.config.cpu.multiply_cycles.into(),
                    (1, _) => {
                        let steps = division_steps(opcode == OP_32, function & 1 == 0, [a, b]);
                        self.cycles += steps + u64::from(self.config.cpu.divide_cycles);
                    }
                    _ => {}
                }
                result.ok_or(ILLEGAL)?
            }
            LOAD => self.load(bus, function, a.wrapping_add(signed(20)))?,
            STORE => {
                let address = a.wrapping_add(signed(25) << 5 | field(7, 5, 0));
                return self.store(bus, function, address, b).map(|()| next);
            }
            ATOMIC => self.atomic(bus, bits, a, b)?,
            BRANCH => {
                let offset = signed(31) << 12 | field(7, 1, 11) | field(25, 6, 5) | field(8, 4, 1);
                return self
                    .branch(bus, function, [a, b], offset)
                    .map(|target| target.unwrap_or(next));
            }
            JAL => {
                let offset =
                    signed(31) << 20 | field(12, 8, 12) | field(20, 1, 11) | field(21, 10, 1);
                let link = std::mem::replace(&mut next, self.pc.wrapping_add(offset));
                self.predictor.decoded_branch(self.jump(next, rd, link));
                self.steer(bus, true, 0);
                link
            }
            JALR if function == 0 => {
                let link = std::mem::replace(&mut next, a.wrapping_add(signed(20)) & !1);
                let returns = is_link(rs1) && rd != rs1;
                let branch = Branch {
                    indirect: true,
                    returns,
                    ..self.jump(next, rd, link)
                };
                let penalty = self.predictor.branch(branch);
                self.steer(bus, true, penalty);
                link
            }
            FENCE if function < 2 => {
                self.refill(if function == 1 { bus.empty_l1i() } else { 0 });
                return Ok(next);
            }
            FENCE_T => {
                self.fence_time(bus);
                return Ok(next);
            }
            SYSTEM if function == 0 => return self.system(bits, next),
            SYSTEM => self.access_csr(bus, bits, a)?,
            _ => return Err(ILLEGAL),
        };
        Ok(next)
    }

    /// A branch that the front end predicts costs only that, and any other is found as it issues.
    #[inline(always)]
    fn steer(&mut self, bus: &Bus, taken: bool, penalty: u64) {
        if penalty > 0 {
            let is_free = if taken { self.wasted_miss_ends(bus) } else { 0 };
            self.pipeline.redirect(is_free.max(self.cycles + penalty));
        } else if taken {
            let lost = u64::from(self.config.cpu.taken_cycles);
            self.pipeline.redirect(self.pipeline.fetched + lost);
        }
    }

    /// Until a branch resolves, the front end fetches on. If that misses, the L1-I waits for the
    /// line and then drops it.
    fn wasted_miss_ends(&self, bus: &Bus) -> u64 {
        let next_line = (self.fetched_line + 1) << bus.line_shift;
        let asked = self.pipeline.would_fetch(next_line);
        match asked <= self.cycles + COMMIT_CYCLES {
            true => asked + bus.wasted_fetch_cycles(next_line),
            false => 0,
        }
    }

    fn jump(&self, target: u64, rd: usize, link: u64) -> Branch {
        Branch {
            pc: self.pc as u32,
            target: target as u32,
            taken: true,
            link: is_link(rd).then_some(link as u32),
            ..Branch::default()
        }
    }

    /// The target, if it is taken.
    #[inline(always)]
    fn branch(
        &mut self,
        bus: &Bus,
        function: u32,
        [a, b]: [u64; 2],
        offset: u64,
    ) -> Result<Option<u64>, Trap> {
        let holds = match function >> 1 {
            0 => a == b,
            2 => (a as i64) < b as i64,
            3 => a < b,
            _ => return Err(ILLEGAL),
        };
        let taken = holds != (function & 1 == 1);
        let branch = Branch {
            pc: self.pc as u32,
            target: self.pc.wrapping_add(offset) as u32,
            taken,
            conditional: true,
            ..Branch::default()
        };
        let penalty = self.predictor.decoded_branch(branch);
        self.steer(bus, taken, penalty);
        Ok(taken.then(|| self.pc.wrapping_add(offset)))
    }
}
