//! Readers of sample files: delimited text, histograms and channel-bench logs.
//!
//! Bytes are decompressed, decoded, cut into lines and parsed as they arrive, so only the samples
//! are ever held. Where content could be read in two ways it is refused, with the option that
//! settles it.

mod decompress;
mod encoding;
mod fast;
mod fault;
mod inputs;
mod limits;
mod lines;
mod log;
mod numbers;
mod options;
mod parser;
mod table;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mi_estimator::Samples;

use crate::Error;
use fault::Fault;
pub use inputs::Labels;
use lines::{LineError, Lines};
pub use options::{Decimal, Format, Options};
use parser::Parser;

/// What a file holds.
#[derive(Debug)]
pub struct Dataset {
    pub format: Format,
    /// At least one. Only a log has more.
    pub blocks: Vec<Block>,
    /// The heading of the output column.
    pub output_name: Option<String>,
    /// What was left out or assumed. The user should see each.
    pub notes: Vec<String>,
    /// A note says that the columns may not hold what they were taken for.
    pub layout_in_doubt: bool,
}

/// The samples of one channel.
#[derive(Debug)]
pub struct Block {
    /// Its name in a log.
    pub name: Option<String>,
    pub samples: Samples,
    pub labels: Labels,
}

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
    let unreadable = |source: io::Error| match source.raw_os_error() {
        Some(_) => Error::Read {
            name: name.to_owned(),
            source,
        },
        // What does not come from the system comes from a decompressor.
        None => Error::Damaged {
            name: name.to_owned(),
            reason: source.to_string(),
        },
    };
    let refused = |fault: Fault| fault.in_file(name);

    let mut parser = Parser::new(options).map_err(refused)?;
    let (magic, bytes) = decompress::detect(source)
        .and_then(|text| decompress::peek(decompress::Bounded(text.take(most_bytes))))
        .map_err(unreadable)?;
    let mut lines = Lines::new(encoding::detect(&magic, bytes).map_err(refused)?);
    loop {
        match lines.next_batch() {
            Ok(Some(batch)) => parser.batch(batch).map_err(refused)?,
            Ok(None) => break,
            Err(LineError::Io(source)) => return Err(unreadable(source)),
            Err(LineError::TooLong) => return Err(refused(parser.line_too_long())),
        }
    }
    let dataset = parser.finish().map_err(refused)?;
    dataset
        .filter(|dataset| dataset.blocks.iter().any(|block| !block.samples.is_empty()))
        .ok_or_else(|| Error::NoSamples(name.to_owned()))
}
