//! Cuts a stream into numbered lines of text, in constant memory.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::str::Utf8Chunk;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fault::{Fault, refuse};
use super::limits::{self, MAX_LINE_BYTES};

/// Small enough that a batch is parsed while it is still in the cache.
const BATCH_BYTES: usize = 64 * 1024;

pub(super) struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: u64,
    /// The line feeds and carriage returns since the line of that number.
    ends: (u64, u64),
    pub bytes: u64,
    /// How many outputs and cells the lines so far have held, which raises the limits.
    pub records: u64,
    /// While this is set, the text seems to end before the first line that passes it.
    pub stop: Option<fn(&str) -> bool>,
    pub has_stopped: bool,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: impl Read + 'a) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.utf8_passthru(true).strip_bom(true).build(bytes);
        Self {
            source: BufReader::with_capacity(BATCH_BYTES, Box::new(text)),
            line: Vec::new(),
            number: 1,
            ends: (0, 0),
            bytes: 0,
            records: 0,
            stop: None,
            has_stopped: false,
        }
    }

    /// Passes over line ends, and gives the number of the line after them.
    fn seek_line(&mut self) -> Result<u64, Fault> {
        loop {
            // Serial consoles add carriage returns at will, so those count only without feeds.
            let (feeds, returns) = self.ends;
            limits::check_text(self.records, self.number + feeds + returns, self.bytes)?;
            match self.source.fill_buf()?.first() {
                Some(b'\n') => self.ends.0 += 1,
                Some(b'\r') => self.ends.1 += 1,
                _ => return Ok(self.number + if feeds > 0 { feeds } else { returns }),
            }
            self.consume(1);
        }
    }

    fn consume(&mut self, bytes: usize) {
        self.source.consume(bytes);
        self.bytes += bytes as u64;
    }

    /// Lets `take` remove whole lines from the front of what has arrived, and say how many.
    pub fn take_fast(&mut self, take: impl FnOnce(&mut &[u8]) -> u64) -> Result<u64, Fault> {
        if self.has_stopped {
            return Ok(0);
        }
        let first = self.seek_line()?;
        let mut batch = self.source.buffer();
        let (before, taken) = (batch.len(), take(&mut batch));
        if taken > 0 {
            (self.number, self.ends) = (first + taken - 1, (1, 0));
        }
        self.consume(before - batch.len());
        Ok(taken)
    }

    /// The next line that is not empty, and its number.
    pub fn next(&mut self) -> Result<Option<(u64, Cow<'_, str>)>, Fault> {
        if !self.has_stopped {
            (self.number, self.ends) = (self.seek_line()?, (0, 0));
            self.line.clear();
        }
        while !self.has_stopped && !matches!(self.source.fill_buf()?, [] | [b'\n' | b'\r', ..]) {
            let batch = self.source.buffer();
            let end = batch.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let end = end.unwrap_or(batch.len());
            self.line.extend_from_slice(&batch[..end]);
            self.consume(end);
            if self.line.len() > MAX_LINE_BYTES {
                refuse!("the line is longer than {MAX_LINE_BYTES} bytes";
                    "check that this is text, with a sample on each line"; at self.number);
            }
        }
        // Escapes keep different labels different, where a replacement character would merge them.
        let escape = |part: Utf8Chunk| format!("{}{}", part.valid(), part.invalid().escape_ascii());
        let escaped = |_| self.line.utf8_chunks().map(escape).collect();
        let text = str::from_utf8(&self.line).map_or_else(escaped, Cow::from);
        self.has_stopped = self.stop.is_some_and(|stop| stop(&text));
        Ok((!text.is_empty() && !self.has_stopped).then_some((self.number, text)))
    }
}
