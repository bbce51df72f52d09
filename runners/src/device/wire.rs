//! The connection to a device, a line at a time.

use std::time::{Duration, Instant};

use crate::board::Link;
use crate::tail::Tail;

/// No line of ours is longer. A console that never ends one must not fill the memory.
const MAX_LINE_BYTES: usize = 1 << 16;

pub(super) struct Wire {
    link: Link,
    unread: Vec<u8>,
    /// The end of what the device said, for messages.
    pub tail: Tail,
}

impl Wire {
    pub fn new(link: Link) -> Self {
        Self {
            link,
            unread: Vec::new(),
            tail: Tail::default(),
        }
    }

    pub fn send(&self, line: &str) -> Result<(), String> {
        self.link.write(format!("{line}\n").as_bytes())
    }

    /// The next line with its end, or `None` if none is whole within `patience`.
    pub fn line(&mut self, patience: Duration) -> Result<Option<Vec<u8>>, String> {
        let mut waited = Duration::ZERO;
        loop {
            let end = self.unread.iter().position(|&byte| byte == b'\n');
            if let Some(end) =
                end.or((self.unread.len() > MAX_LINE_BYTES).then_some(MAX_LINE_BYTES))
            {
                return Ok(Some(self.unread.drain(..=end).collect()));
            }
            if waited >= patience {
                return Ok(None);
            }
            let before = Instant::now();
            let bytes = self.link.read()?;
            // Time spent suspended is not the device's.
            waited += before.elapsed().min(Duration::from_secs(1));
            self.tail.keep(&bytes);
            self.unread.extend(bytes);
        }
    }

    /// Drops lines until `pick` takes one. `None` if it takes none within `patience`.
    pub fn expect<T>(
        &mut self,
        patience: Duration,
        mut pick: impl FnMut(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let deadline = Instant::now() + patience;
        while let Some(line) = self.line(deadline.saturating_duration_since(Instant::now()))? {
            if let Some(picked) = pick(String::from_utf8_lossy(&line).trim_end()) {
                return Ok(Some(picked));
            }
        }
        Ok(None)
    }

    /// A fault, followed by the device's last lines.
    pub fn explain(&self, fault: &str) -> String {
        match &*self.tail.quoted() {
            "" => fault.to_owned(),
            lines => format!("{fault}, after:{lines}"),
        }
    }
}
