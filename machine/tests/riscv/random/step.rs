//! A few instructions with the state that they start from, as `harness.s` reads them.

use crate::board::{self, random::Random};

/// Zeros, which are illegal, lie around this as far as a jump reaches.
pub const CODE: u64 = 0x80c0_0800;
/// A kilobyte that is compared.
pub const MEMORY: u64 = 0x80a0_0000;
/// Zeros that only the random PMP entries cover.
pub const GUARDED: u64 = 0x8100_0000;
pub const UNMAPPED: u64 = 0xc000_0000;
/// Steps for each hash.
pub const GROUP: usize = 32;

pub const MPIE: u64 = 1 << 7;
pub const MACHINE: u64 = 3 << 11;
pub const MPRV: u64 = 1 << 17;
pub const TW: u64 = 1 << 21;
pub const TIMER: u64 = 1 << 7;

const STEP_BYTES: usize = 144;

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// At most four.
    pub code: Vec<u32>,
    /// Registers to set first, in order. The others are as the last step left them.
    pub operands: [(u32, u64); 2],
    /// As it is before the MRET that starts the step.
    pub mstatus: u64,
    pub mie: u64,
    pub mcounteren: u64,
    /// Zero leaves the PMP as it is.
    pub pmpcfg: u64,
    pub pmpaddr: [u64; 8],
}

impl Step {
    /// Lets user mode reach everything up to `GUARDED`, by the last entry.
    pub fn open_memory(&mut self) {
        self.pmpcfg |= 0x1f << 56;
        self.pmpaddr[7] = (0x8000_0000 | 0x7f_ffff) >> 2;
    }

    /// Which of the instructions is at `pc`.
    pub fn index_of(&self, pc: u64) -> Option<usize> {
        let mut next = CODE;
        self.code.iter().position(|&bits| {
            let at = next;
            next += length(bits) as u64;
            at == pc
        })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for bits in &self.code {
            bytes.extend(&bits.to_le_bytes()[..length(*bits)]);
        }
        bytes.resize(16, 0);
        let operands = (self.operands).map(|(register, value)| [register.into(), value]);
        let csrs = [self.mstatus, self.mie, self.mcounteren, self.pmpcfg];
        let words = [operands.as_flattened(), &csrs, &self.pmpaddr].concat();
        bytes.extend(words.into_iter().flat_map(u64::to_le_bytes));
        bytes
    }
}

fn length(bits: u32) -> usize {
    if bits & 3 == 3 { 4 } else { 2 }
}

pub fn image(steps: &[Step], first_shown: usize) -> Vec<u8> {
    let mut random = Random(0);
    let memory = (0..128).map(|_| random.wide());
    let words = [steps.len() as u64, first_shown as u64].into_iter();
    let mut data: Vec<u8> = words.chain(memory).flat_map(u64::to_le_bytes).collect();
    data.extend(steps.iter().flat_map(Step::bytes));
    let constants = format!(
        ".equ CODE, {CODE}; .equ MEMORY, {MEMORY}; .equ GROUP, {GROUP}
         .equ STEP_BYTES, {STEP_BYTES}\n"
    );
    board::assemble_with(&(constants + include_str!("harness.s")), &data)
}
