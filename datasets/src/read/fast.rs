//! The form of nearly every line: whole numbers, with one delimiter between each two.

use mi_estimator::Samples;

/// Any number of this many digits fits a `u32`.
const MOST_DIGITS: usize = 9;

/// Takes such lines from the front of `batch`, and says how many. Each fills `row`. It stops before
/// a line of any other form or one that `accept` refuses, and leaves that to the general parser.
#[inline]
pub(super) fn take(
    batch: &mut &[u8],
    delimiter: u8,
    row: &mut [u32],
    mut accept: impl FnMut(&[u32]) -> bool,
) -> u64 {
    let (mut rest, mut taken) = (*batch, 0);
    let other = if delimiter == b' ' { b'\t' } else { delimiter };
    while let Some(after) = line(rest, [delimiter, other], row)
        && accept(row)
    {
        (rest, taken) = (after, taken + 1);
    }
    *batch = rest;
    taken
}

/// As [`take`], compiled for an input and one output.
pub(super) fn take_pairs(batch: &mut &[u8], delimiter: u8, samples: &mut Samples) -> u64 {
    let push = |row: &[u32]| samples.push(row[0], f64::from(row[1])).is_ok();
    take(batch, delimiter, &mut [0; 2], push)
}

#[inline(always)]
fn line<'a>(mut rest: &'a [u8], delimiters: [u8; 2], row: &mut [u32]) -> Option<&'a [u8]> {
    let (last, others) = row.split_last_mut()?;
    for value in others {
        (*value, rest) = integer(rest)?;
        let is_delimiter = |&byte: &u8| byte == delimiters[0] || byte == delimiters[1];
        rest = rest.split_first().filter(|next| is_delimiter(next.0))?.1;
    }
    (*last, rest) = integer(rest)?;
    match rest {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// A leading zero ends the number, since `01` may be another label than `1`.
#[inline(always)]
fn integer(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let digit = |at: usize| char::from(*bytes.get(at)?).to_digit(10);
    let (mut value, mut length) = (digit(0)?, 1);
    if value > 0 {
        while length < MOST_DIGITS
            && let Some(next) = digit(length)
        {
            (value, length) = (value * 10 + next, length + 1);
        }
    }
    Some((value, &bytes[length..]))
}
