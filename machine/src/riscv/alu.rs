//! The register-to-register operations. `None` is an encoding that has no meaning.

/// `function` is funct3, and `variant` funct7.
#[inline(always)]
pub(super) fn wide(function: u32, variant: u32, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b, shift) = (a as i64, b as i64, b & 63);
    Some(match (variant, function) {
        (0, 0) => a.wrapping_add(b),
        (0x20, 0) => a.wrapping_sub(b),
        (0, 1) => a << shift,
        (0, 2) => (signed_a < signed_b).into(),
        (0, 3) => (a < b).into(),
        (0, 4) => a ^ b,
        (0, 5) => a >> shift,
        (0x20, 5) => (signed_a >> shift) as u64,
        (0, 6) => a | b,
        (0, 7) => a & b,
        (1, 0) => a.wrapping_mul(b),
        (1, 1) => ((i128::from(signed_a) * i128::from(signed_b)) >> 64) as u64,
        (1, 2) => ((i128::from(signed_a) * i128::from(b)) >> 64) as u64,
        (1, 3) => ((u128::from(a) * u128::from(b)) >> 64) as u64,
        (1, 4 | 5) if b == 0 => u64::MAX,
        (1, 6 | 7) if b == 0 => a,
        (1, 4) => signed_a.wrapping_div(signed_b) as u64,
        (1, 5) => a / b,
        (1, 6) => signed_a.wrapping_rem(signed_b) as u64,
        (1, 7) => a % b,
        _ => return None,
    })
}

/// Those that end in W: the same on 32 bits, extended as each needs.
#[inline(always)]
pub(super) fn narrow(function: u32, variant: u32, a: u64, b: u64) -> Option<u64> {
    let (signed, unsigned) = (|x: u64| x as i32 as u64, |x: u64| x as u32 as u64);
    let (a, b) = match (variant, function) {
        (0 | 0x20 | 1, 0) | (1, 4 | 6) => (signed(a), signed(b)),
        (0, 1 | 5) => (unsigned(a), b & 31),
        (0x20, 5) => (signed(a), b & 31),
        (1, 5 | 7) => (unsigned(a), unsigned(b)),
        _ => return None,
    };
    wide(function, variant, a, b).map(signed)
}

/// What an AMO stores. Narrow operands come sign-extended, which keeps their unsigned order too.
pub(super) fn atomic(operation: u32, old: u64, operand: u64) -> Option<u64> {
    Some(match operation {
        0x00 => old.wrapping_add(operand),
        0x01 => operand,
        0x04 => old ^ operand,
        0x08 => old | operand,
        0x0c => old & operand,
        0x10 => (old as i64).min(operand as i64) as u64,
        0x14 => (old as i64).max(operand as i64) as u64,
        0x18 => old.min(operand),
        0x1c => old.max(operand),
        _ => return None,
    })
}
