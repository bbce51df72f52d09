//! How much a file may hold. Each limit is far above real use, and stops a small archive from
//! taking all the memory or time there is.

use super::fault::{Fault, refuse};

/// How many lines of a table are held back to find its layout.
pub(super) const HEAD_LINES: usize = 256;
pub(super) const MAX_LINE_BYTES: usize = 1 << 20;
/// As many as a run can take for one result. They fill 1 GB.
const MAX_SAMPLES: u64 = 100_000_000;
/// Over all the columns of vectors, where an output takes four or eight bytes.
const MAX_OUTPUTS: u64 = 250_000_000;
pub(super) const MAX_CELLS: usize = 20_000_000;
pub(super) const MAX_BLOCKS: usize = 1000;
pub(super) const MAX_LABEL_BYTES: usize = 1000;
/// How far a file that is no table is searched for the first marker of a log.
pub(super) const MAX_NOISE_BYTES: u64 = 16 << 20;
const MAX_TEXT_BYTES: u64 = 8 << 30;

/// What may come besides the data: so much in all, and so much more for each record.
const SPARE_LINES: (u64, u64) = (1_000_000, 4);
const SPARE_BYTES: (u64, u64) = (64 << 20, 1024);

/// `records` counts the outputs and histogram fields within these lines and bytes of text.
pub(super) fn check_text(records: u64, lines: u64, bytes: u64) -> Result<(), Fault> {
    let allowed = |(fixed, each): (u64, u64)| fixed + each * records;
    if records > MAX_OUTPUTS {
        refuse!("there are more than {MAX_OUTPUTS} outputs"; "split the data and estimate each part");
    } else if bytes > MAX_TEXT_BYTES {
        refuse!("there are more than {} GiB of text", MAX_TEXT_BYTES >> 30;
            "keep only the input and output columns");
    } else if lines > allowed(SPARE_LINES) || bytes > allowed(SPARE_BYTES) {
        refuse!("{bytes} bytes in {lines} lines hold only {records} samples";
            "check that this is the right file, or cut out the part that holds the samples");
    }
    Ok(())
}

pub(super) fn check_samples(samples: u64) -> Result<(), Fault> {
    if samples > MAX_SAMPLES {
        refuse!("there are more than {MAX_SAMPLES} samples"; "split the data and estimate each part");
    }
    Ok(())
}
