//! Recognises compression by its magic number, since a pipe has no file name.

use std::io::{self, Cursor, Read, Take};

use liblzma::stream::{CONCATENATED, Stream};

use super::fault::{Fault, refuse};

const LONGEST_MAGIC_BYTES: u64 = 6;
/// `xz -9` needs 65 MiB, and a header may ask for gigabytes. zstd has such a limit built in.
const XZ_MEMORY_BYTES: u64 = 256 << 20;

/// The decompressed contents of `source`, through every concatenated member.
pub(super) fn open<'a>(
    mut source: impl Read + 'a,
    most_bytes: u64,
) -> Result<Box<dyn Read + 'a>, Fault> {
    let mut magic = Vec::new();
    (source.by_ref().take(LONGEST_MAGIC_BYTES)).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(source);
    let bytes: Box<dyn Read> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            let stream = Stream::new_stream_decoder(XZ_MEMORY_BYTES, CONCATENATED);
            let stream = stream.map_err(io::Error::from)?;
            Box::new(liblzma::read::XzDecoder::new_stream(whole, stream))
        }
        // The second form is a skippable frame, with which pzstd begins.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            refuse!("this is a workbook or a zip archive, not text"; "save or unpack the table as CSV first")
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => {
            refuse!("this is compressed with bzip2"; "pipe it through `bzcat`, and give `-` as the file")
        }
        _ => Box::new(whole),
    };
    Ok(Box::new(Bounded(bytes.take(most_bytes))))
}

/// Fails at its limit, where [`Take`] alone would seem to end.
struct Bounded<R>(Take<R>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::other("it expands far more than samples do")),
            _ => self.0.read(buffer),
        }
    }
}
