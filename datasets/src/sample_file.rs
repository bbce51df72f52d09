//! A run's samples as compressed CSV.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use mi_estimator::Samples;

use crate::ordinary_file::{self, MOST_DATA_MIB};
use crate::{Error, read};

/// A file may expand to this much, and by this factor beyond. Its symbols are random, so an honest
/// one shrinks far less.
const FREE_TEXT_BYTES: u64 = 64 << 20;
const MOST_EXPANSION: u64 = 1000;

pub(crate) fn read(path: &Path) -> Result<Samples, Error> {
    let options = read::Options {
        format: Some(read::Format::Samples),
        delimiter: Some(','),
        decimal: Some(read::Decimal::Point),
        ..read::Options::default()
    };
    let file = ordinary_file::open(path, MOST_DATA_MIB).map_err(Error::reading(path))?;
    let most_bytes = FREE_TEXT_BYTES + MOST_EXPANSION * file.limit();
    let name = path.display().to_string();
    match read::up_to(most_bytes, file, &name, &options) {
        // A job whose sender stalled has no samples, and that is a finding.
        Err(Error::NoSamples(_)) => Ok(Samples::new()),
        read => numbered(read?.blocks.swap_remove(0)).ok_or_else(|| Error::Damaged {
            name,
            reason: "an input is not a symbol's number".to_owned(),
        }),
    }
}

/// The reader takes the largest symbols for labels, and a run has no other labels.
fn numbered(block: read::Block) -> Option<Samples> {
    if block.labels.is_empty() {
        return Some(block.samples);
    }
    let mut samples = Samples::new();
    for (input, output) in block.samples.iter() {
        let symbol = block
            .labels
            .get(&input)
            .map_or(Ok(input), |label| label.parse());
        samples.push(symbol.ok()?, output).ok()?;
    }
    Some(samples)
}

pub(crate) fn compressed_csv(samples: &Samples) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let mut csv = BufWriter::new(encoder);
    writeln!(csv, "input,output")?;
    for (input, output) in samples.iter() {
        writeln!(csv, "{input},{output}")?;
    }
    csv.into_inner()?.finish()
}
