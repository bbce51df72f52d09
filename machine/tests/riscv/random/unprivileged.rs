//! Steps of I, M, A and C. Bits are drawn with no regard to what is legal, and only then are
//! addresses aimed, so this shares no knowledge of the instruction set with the decoder.

use super::step::{CODE, MACHINE, MEMORY, Step, UNMAPPED};
use crate::board::random::Random;

const ARITHMETIC: [u32; 10] = [0x13, 0x13, 0x1b, 0x33, 0x33, 0x33, 0x3b, 0x3b, 0x17, 0x37];
const OTHERS: [u32; 11] = [3, 3, 0x23, 0x23, 0x2f, 0x2f, 0x63, 0x63, 0x67, 0x6f, 0x0f];
const FENCE_T: u32 = 0x0b;
const SYSTEM: u32 = 0x73;

/// Leans towards the values at which arithmetic goes wrong.
pub fn operand(random: &mut Random) -> u64 {
    const HALVES: [u64; 5] = [0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];
    match random.below(8) {
        0 => random.below(70).into(),
        1 => random.pick(&[0, u64::MAX, 1 << 63]),
        2 | 3 => random.pick(&HALVES) << 32 | random.pick(&HALVES),
        4 => (random.wide() as i64 >> random.below(64)) as u64,
        _ => random.wide(),
    }
}

fn plain(random: &mut Random, code: Vec<u32>, registers: [u32; 2]) -> Step {
    let first = operand(random);
    let second = match random.one_in(8) {
        true => first,
        false => operand(random),
    };
    Step {
        code,
        operands: [(registers[0], first), (registers[1], second)],
        mstatus: random.pick(&[0, MACHINE]),
        ..Step::default()
    }
}

fn data_address(random: &mut Random, alignment: u32) -> u64 {
    let base = if random.one_in(16) { UNMAPPED } else { MEMORY };
    base + u64::from(random.below(512) & !(alignment - 1))
}

fn jump_target(random: &mut Random) -> u64 {
    random.pick(&[CODE, CODE, CODE, UNMAPPED]) + 16 + u64::from(random.below(4096))
}

fn arithmetic(random: &mut Random) -> u32 {
    let top = random.below(128);
    let top = random.pick(&[0, 0, 0, 1, 1, 1, 0x20, 0x21, top]);
    top << 25 | random.word() & 0x01ff_ff80 | random.pick(&ARITHMETIC)
}

/// Four instructions in a row.
pub fn calculation(random: &mut Random) -> Step {
    let code = [(); 4].map(|()| arithmetic(random));
    plain(random, code.into(), [20, 15].map(|at| code[0] >> at & 31))
}

pub fn full(random: &mut Random) -> Step {
    let mut bits = match random.below(8) {
        0 => random.word() | 3,
        1..=3 => arithmetic(random),
        _ => random.word() & !0x7f | random.pick(&OTHERS),
    };
    let (opcode, base) = (bits & 0x7f, bits >> 15 & 31);
    match opcode {
        FENCE_T | SYSTEM => return full(random),
        // A jump to itself would never end.
        0x63 if bits & 0xfe00_0f00 == 0 => return full(random),
        0x6f if bits >> 12 == 0 => return full(random),
        0x03 if base == 0 => bits &= !(7 << 20),
        0x23 if base == 0 => bits &= !(7 << 7),
        0x2f if !random.one_in(8) => bits = bits & !(6 << 12) & !(3 << 27) | 2 << 12,
        _ => {}
    }
    if opcode == 0x2f && random.one_in(4) {
        bits = bits & !(31 << 27) | random.below(4) << 27;
    }
    // With no reservation, SC may fail before it looks at its address, and QEMU's does.
    let conditional = opcode == 0x2f && bits >> 27 == 3;
    if conditional && base == 0 {
        return full(random);
    }
    let mut step = plain(random, vec![bits], [bits >> 20 & 31, base]);
    let offset = (bits as i32 >> 20) as u64;
    let address = data_address(random, 1 << (bits >> 12 & 3));
    step.operands[1].1 = match opcode {
        0x03 => address.wrapping_sub(offset),
        0x23 => address.wrapping_sub(offset & !31 | u64::from(bits >> 7 & 31)),
        0x2f if conditional => MEMORY,
        0x2f => address,
        0x67 => jump_target(random).wrapping_sub(offset),
        _ => step.operands[1].1,
    };
    step
}

/// LR, and two SCs, of which the first may be to another address.
pub fn reservation(random: &mut Random) -> Step {
    let width = 2 + random.below(2);
    let mut atomic = |operation: u32, source: u32, base: u32| {
        let (order, rd) = (random.below(4), 3 + random.below(29));
        operation << 27 | order << 25 | source << 20 | base << 15 | width << 12 | rd << 7 | 0x2f
    };
    let code = vec![atomic(2, 0, 1), atomic(3, 9, 2), atomic(3, 10, 1)];
    let address = MEMORY + 8 * u64::from(random.below(64));
    Step {
        operands: [(1, address), (2, address + random.pick(&[0, 0, 128]))],
        ..plain(random, code, [0, 0])
    }
}

/// `None` for C.J to itself. A branch to itself is not taken.
pub fn compressed(random: &mut Random, bits: u32) -> Option<Step> {
    let (wide, narrow) = (bits >> 7 & 31, 8 + (bits >> 7 & 7));
    let (quadrant, function) = (bits & 3, bits >> 13);
    let registers = match (quadrant, function) {
        (0, _) | (1, 4..) => [8 + (bits >> 2 & 7), narrow],
        _ => [bits >> 2 & 31, wide],
    };
    let mut step = plain(random, vec![bits], registers);
    step.operands[1] = match (quadrant, function) {
        (1, 5) if bits & 0x1ffc == 0 => return None,
        (1, 6 | 7) if bits & 0x1c7c == 0 => (narrow, (function == 6).into()),
        // One in eight is not taken.
        (1, 6 | 7) => (narrow, ((function == 7) != random.one_in(8)).into()),
        (0, 1..) => (narrow, data_address(random, 8)),
        (2, 4) if registers[0] == 0 => (wide, jump_target(random)),
        (2, 1..4 | 5..) => (2, data_address(random, 8)),
        _ => step.operands[1],
    };
    Some(step)
}
