//! A console's bytes as lines, and the checksum that seals a line.

use std::mem;

const CHECKSUM_DIGITS: usize = 8;
/// Far longer than any record. It bounds what a console without line feeds can make us keep.
const MAX_LINE_BYTES: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Lines {
    pub unfinished: Vec<u8>,
}

impl Lines {
    /// The lines that these bytes complete, each with its end.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") || self.unfinished.len() > MAX_LINE_BYTES {
                lines.push(mem::take(&mut self.unfinished));
            }
        }
        lines
    }
}

pub fn seal(text: &str) -> String {
    format!("{text}~{:08x}", crc32fast::hash(text.as_bytes()))
}

/// What follows `mark` in each intact, sealed text of a line, whatever else surrounds it.
pub fn unseal<'a>(line: &'a [u8], mark: &'a str) -> impl Iterator<Item = &'a str> {
    let starts =
        (0..line.len()).filter(|&at| line[at] == b'@' && line[at..].starts_with(mark.as_bytes()));
    starts.filter_map(|at| {
        let text = &line[at..];
        let (covered, rest) = text.split_at(text.iter().position(|&byte| byte == b'~')?);
        let checksum = hex(str::from_utf8(rest.get(1..=CHECKSUM_DIGITS)?).ok()?)?;
        let is_intact = checksum == u64::from(crc32fast::hash(covered));
        str::from_utf8(&covered[mark.len()..])
            .ok()
            .filter(|_| is_intact)
    })
}

pub fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|at| at == text.as_bytes())
}
