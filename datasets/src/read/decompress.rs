//! Recognises compression by its magic number, since a pipe has no file name.

use std::io::{self, Cursor, Read, Take};

use liblzma::stream::{CONCATENATED, Stream};

const LONGEST_MAGIC_BYTES: u64 = 6;
/// `xz -9` needs 65 MiB, and a header may ask for gigabytes. zstd has such a limit built in.
const XZ_MEMORY_BYTES: u64 = 256 << 20;

/// The decompressed contents of `source`, through every concatenated member.
pub(super) fn detect<'a>(source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (magic, whole) = peek(source)?;
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            let stream = Stream::new_stream_decoder(XZ_MEMORY_BYTES, CONCATENATED)?;
            Box::new(liblzma::read::XzDecoder::new_stream(whole, stream))
        }
        // The second form is a skippable frame, with which pzstd begins.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        _ => Box::new(whole),
    })
}

/// Fails at its limit, where [`Take`] alone would seem to end.
pub(super) struct Bounded<R>(pub Take<R>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::other("it expands far more than samples do")),
            _ => self.0.read(buffer),
        }
    }
}

/// The first bytes of `source`, and all of it.
pub(super) fn peek<R: Read>(mut source: R) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut magic = Vec::new();
    source
        .by_ref()
        .take(LONGEST_MAGIC_BYTES)
        .read_to_end(&mut magic)?;
    Ok((magic.clone(), Cursor::new(magic).chain(source)))
}
