//! Waits for a boot loader's answers.

use std::time::{Duration, Instant};

use super::console::Fault;
use super::link::Link;
use super::stream::Wire;
use crate::records::tail::keep;

/// Far more than a boot loader says. It bounds what a flood can make us keep.
const MAX_BYTES: usize = 1 << 16;

pub struct Dialogue<'a> {
    pub link: &'a mut Link,
    /// Everything that was heard, or the end of it.
    pub transcript: &'a mut Vec<u8>,
    /// What has come since the last answer that was waited for.
    pub unread: Vec<u8>,
    pub patience: Duration,
}

impl<'a> Dialogue<'a> {
    pub fn new(link: &'a mut Link, transcript: &'a mut Vec<u8>, patience_seconds: u32) -> Self {
        Self {
            link,
            transcript,
            unread: Vec::new(),
            patience: Duration::from_secs(patience_seconds.into()),
        }
    }

    pub fn read(&mut self) -> Result<(), Fault> {
        let bytes = self.link.read()?;
        keep(self.transcript, &bytes, MAX_BYTES);
        keep(&mut self.unread, &bytes, MAX_BYTES);
        Ok(())
    }

    /// If `wanted` has come, takes everything up to its end.
    pub fn take(&mut self, wanted: &[u8]) -> Option<String> {
        let mut windows = self.unread.windows(wanted.len());
        let end = windows.position(|window| window == wanted)? + wanted.len();
        let taken: Vec<_> = self.unread.drain(..end).collect();
        Some(String::from_utf8_lossy(&taken).into_owned())
    }

    /// Listens until `found` gives a value. `what` names that in the fault.
    pub fn until<T>(
        &mut self,
        what: &str,
        mut found: impl FnMut(&mut Self) -> Result<Option<T>, Fault>,
    ) -> Result<T, Fault> {
        let deadline = Instant::now() + self.patience;
        loop {
            if let Some(value) = found(self)? {
                return Ok(value);
            }
            if Instant::now() > deadline {
                let seconds = self.patience.as_secs();
                return Err(format!("{what} did not come within {seconds} s"));
            }
            self.read()?;
        }
    }

    pub fn expect(&mut self, what: &str, wanted: &str) -> Result<String, Fault> {
        self.until(what, |dialogue| Ok(dialogue.take(wanted.as_bytes())))
    }
}
