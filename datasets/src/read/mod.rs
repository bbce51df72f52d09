//! Readers of sample files: delimited text, histograms and channel-bench logs.
//!
//! Bytes are decompressed, decoded, cut into lines and parsed as they arrive, so only the samples
//! are ever held. One rule covers every layout: whatever is guessed or left out, and could change
//! the answer, is one of the [`Dataset::doubts`]. Where no guess is likely, the file is refused.

mod dataset;
mod decompress;
mod fast;
mod fault;
mod inputs;
mod limits;
mod lines;
mod log;
mod numbers;
mod options;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;
pub use dataset::{Block, Dataset, Labels};
use fault::Fault;
use lines::Lines;
pub use options::{Comments, Decimal, Format, Options};

/// Reads a file that is plain, or compressed with gzip, xz or zstd.
pub fn from_path(path: &Path, options: &Options) -> Result<Dataset, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    from_reader(file, &path.display().to_string(), options)
}

/// As [`from_path`], for a stream. `name` stands for it in errors.
pub fn from_reader(source: impl Read, name: &str, options: &Options) -> Result<Dataset, Error> {
    up_to(u64::MAX, source, name, options)
}

/// As [`from_reader`], but refuses a source that expands to `most_bytes`.
pub(crate) fn up_to(
    most_bytes: u64,
    source: impl Read,
    name: &str,
    options: &Options,
) -> Result<Dataset, Error> {
    let bytes = decompress::open(source, most_bytes);
    let dataset = bytes.and_then(|bytes| parse(Lines::new(bytes), options));
    (dataset.map_err(|fault| fault.in_file(name))?)
        .filter(|dataset| dataset.blocks.iter().any(|block| !block.samples.is_empty()))
        .ok_or_else(|| Error::NoSamples(name.to_owned()))
}

/// A log starts with any amount of noise, so a file is a table until a log's marker comes.
fn parse(mut lines: Lines, options: &Options) -> Result<Option<Dataset>, Fault> {
    let is_log = options.format == Some(Format::ChannelBench);
    let is_table = options.chooses_columns() || (options.format.is_some() && !is_log);
    if is_log && is_table {
        fault::refuse!("a log has no columns to choose"; "leave out --format or the column options");
    } else if !is_log {
        lines.stop = (!is_table).then_some(log::is_marker);
        let table = table::read(&mut lines, options);
        while (table.is_err() && !is_table)
            && (lines.bytes < limits::MAX_NOISE_BYTES || options.block.is_some())
            && matches!(lines.next(), Ok(Some(_)))
        {}
        if !lines.has_stopped {
            return table;
        }
    }
    log::read(&mut lines, options).map(Some)
}
