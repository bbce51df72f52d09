//! The contents of RAM. It knows which pages have been written, so that a copy skips the others.

const PAGE_BYTES: usize = 4096;
/// So many pages are looked at together.
const RUN: usize = 256;

#[derive(Default)]
pub struct Memory {
    bytes: Box<[u8]>,
    written: Box<[u8]>,
}

/// Offsets count from the start of RAM.
impl Memory {
    /// The host zeroes each page when it is first touched.
    pub(crate) fn new(bytes: usize) -> Self {
        Self {
            bytes: vec![0; bytes].into(),
            written: vec![0; bytes.div_ceil(PAGE_BYTES).next_multiple_of(RUN)].into(),
        }
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline(always)]
    pub fn slice_mut(&mut self, offset: usize, bytes: usize) -> Option<&mut [u8]> {
        let slice = self.bytes.get_mut(offset..)?.get_mut(..bytes)?;
        if bytes > PAGE_BYTES {
            self.written[offset / PAGE_BYTES..(offset + bytes) / PAGE_BYTES].fill(1);
        }
        if bytes > 0 {
            self.written[offset / PAGE_BYTES] = 1;
            self.written[(offset + bytes - 1) / PAGE_BYTES] = 1;
        }
        Some(slice)
    }

    /// The offset of the first page that begins with these bytes.
    pub fn find_page(&self, start: &[u8]) -> Option<usize> {
        let pages = (0..self.written.len()).filter(|&page| self.written[page] != 0);
        let mut offsets = pages.map(|page| page * PAGE_BYTES);
        offsets.find(|&offset| self.bytes[offset..].starts_with(start))
    }

    pub(crate) fn restore(&mut self, from: &Self) {
        let (runs, theirs) = (
            self.written.as_chunks_mut::<RUN>().0,
            from.written.as_chunks::<RUN>().0,
        );
        for (number, (run, theirs)) in runs.iter_mut().zip(theirs).enumerate() {
            if *run == [0; RUN] && *theirs == [0; RUN] {
                continue;
            }
            for page in (0..RUN).filter(|&page| run[page] | theirs[page] != 0) {
                let start = (number * RUN + page) * PAGE_BYTES;
                let page = start..from.bytes.len().min(start + PAGE_BYTES);
                self.bytes[page.clone()].copy_from_slice(&from.bytes[page]);
            }
            *run = *theirs;
        }
    }
}
