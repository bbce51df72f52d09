//! The connection to another Linux, a line at a time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::console::Fault;
use super::stream::Wire;
use super::watchdog::waited_since;
use crate::records::lines::Lines;
use crate::records::tail::{KEPT_BYTES, keep, quoted};

const PANIC: &str = "Kernel panic - ";

pub struct LineWire {
    wire: Box<dyn Wire>,
    lines: Lines,
    unread: VecDeque<Vec<u8>>,
    /// The end of what it said, for messages.
    pub tail: Vec<u8>,
}

impl LineWire {
    pub fn new(wire: impl Wire + 'static) -> Self {
        Self {
            wire: Box::new(wire),
            lines: Lines::default(),
            unread: VecDeque::new(),
            tail: Vec::new(),
        }
    }

    pub fn send(&mut self, line: &str) -> Result<(), Fault> {
        self.wire.write(format!("{line}\n").as_bytes())
    }

    /// The next line with its end, or `None` if none is whole within `patience`.
    pub fn line(&mut self, patience: Duration) -> Result<Option<String>, Fault> {
        let mut waited = Duration::ZERO;
        while self.unread.is_empty() && waited < patience {
            let start = Instant::now();
            let bytes = self.wire.read()?;
            waited += waited_since(start);
            keep(&mut self.tail, &bytes, KEPT_BYTES);
            self.unread.extend(self.lines.feed(&bytes));
        }
        let line =
            (self.unread.pop_front()).map(|line| String::from_utf8_lossy(&line).into_owned());
        if let Some((_, cause)) = line.as_ref().and_then(|line| line.split_once(PANIC)) {
            let cause = cause.trim_start_matches("not syncing: ").trim_end();
            return Err(format!("the kernel panicked ({})", cause.escape_debug()));
        }
        Ok(line)
    }

    /// Drops lines until `pick` takes one. `None` if it takes none within `patience`.
    pub fn expect<T>(
        &mut self,
        patience: Duration,
        mut pick: impl FnMut(&str) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let deadline = Instant::now() + patience;
        while let Some(line) = self.line(deadline.saturating_duration_since(Instant::now()))? {
            if let Some(picked) = pick(line.trim_end()) {
                return Ok(Some(picked));
            }
        }
        Ok(None)
    }

    /// A fault, followed by the last lines.
    pub fn explain(&self, fault: &str) -> String {
        match &*quoted(&self.tail) {
            "" => fault.to_owned(),
            lines => format!("{fault}, after:{lines}"),
        }
    }
}
