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
/// Starts a frame that zstd passes over.
const SKIPPABLE_FRAME: u32 = 0x184d_2a50;

pub(crate) fn read(path: &Path) -> Result<Samples, Error> {
    let options = read::Options {
        format: Some(read::Format::Samples),
        delimiter: Some(','),
        decimal: Some(read::Decimal::Point),
        group_column: Some("none".to_owned()),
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
    let outputs = block.samples.to_array();
    for ((input, _), outputs) in block.samples.iter().zip(outputs.rows()) {
        let symbol = block
            .labels
            .get(&input)
            .map_or(Ok(input), |label| label.parse());
        samples.push_vector(symbol.ok()?, outputs).ok()?;
    }
    Some(samples)
}

pub(crate) fn compressed_csv(samples: &Samples) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let mut csv = BufWriter::new(encoder);
    let mut columns: Vec<_> = (0..samples.width()).map(|at| samples.column(at)).collect();
    let names: Vec<_> = match columns.len() {
        1 => vec!["output".to_owned()],
        width => (0..width).map(|at| format!("output_{at}")).collect(),
    };
    let mut line = format!("input,{}\n", names.join(",")).into_bytes();
    let mut text_bytes = line.len() as u64;
    csv.write_all(&line)?;
    for (input, _) in samples.iter() {
        line.clear();
        write!(line, "{input}")?;
        for (_, output) in columns.iter_mut().filter_map(Iterator::next) {
            write!(line, ",{output}")?;
        }
        line.push(b'\n');
        text_bytes += line.len() as u64;
        csv.write_all(&line)?;
    }
    Ok(padded(csv.into_inner()?.finish()?, text_bytes))
}

/// A wide vector that never changes shrinks by more than [`read`] allows, so its file is padded.
fn padded(mut file: Vec<u8>, text_bytes: u64) -> Vec<u8> {
    let least = text_bytes.saturating_sub(FREE_TEXT_BYTES) / MOST_EXPANSION;
    if let Some(missing) = least.checked_sub(file.len() as u64) {
        file.extend(
            [SKIPPABLE_FRAME, missing as u32]
                .map(u32::to_le_bytes)
                .concat(),
        );
        file.resize(file.len() + missing as usize, 0);
    }
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_too_well_is_padded_and_still_read() {
        let samples = Samples::from_counts([(3, 5.0, 2)]).unwrap();
        let plain = compressed_csv(&samples).unwrap();
        assert_eq!(padded(plain.clone(), FREE_TEXT_BYTES), plain);
        let long = padded(plain, FREE_TEXT_BYTES + 5000 * MOST_EXPANSION);
        assert!(long.len() > 5000);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, long).unwrap();
        assert!(read(file.path()).unwrap().iter().eq(samples.iter()));
    }

    #[test]
    fn a_vector_comes_back_as_it_was_written() {
        for (width, input) in [(1, 0), (3, u32::MAX - 1), (Samples::MAX_WIDTH, 0)] {
            let mut samples = Samples::new();
            for row in 0..30 {
                let outputs: Vec<_> = (0..width).map(|at| (row + at) as f64 / 2.0).collect();
                (samples.push_vector(input + row as u32 % 2, &outputs)).unwrap();
            }
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, compressed_csv(&samples).unwrap()).unwrap();
            let read = read(file.path()).unwrap();
            assert!(read.iter().eq(samples.iter()));
            assert_eq!(read.to_array(), samples.to_array());
        }
    }
}
