//! Tells a job that has stalled from one that goes on, whatever else its console prints.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::line::{MAX_LINE_BYTES, records};

/// No one wait for a console is meant to be longer. The rest was spent suspended.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Finds the records that are intact and new. Nothing else shows that a job is alive.
#[derive(Default)]
pub(crate) struct Progress {
    unfinished_line: Vec<u8>,
    /// The latest sequence number of each tag and domain.
    sequences: BTreeMap<(u64, usize), u64>,
}

impl Progress {
    /// Whether these bytes complete such a record.
    pub fn is_in(&mut self, bytes: &[u8]) -> bool {
        let mut found = false;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished_line.extend(piece);
            if !piece.ends_with(b"\n") && self.unfinished_line.len() <= MAX_LINE_BYTES {
                continue;
            }
            for record in records(&self.unfinished_line) {
                let source = (record.tag, record.domain as usize);
                if Some(&record.sequence) > self.sequences.get(&source) {
                    self.sequences.insert(source, record.sequence);
                    found = true;
                }
            }
            self.unfinished_line.clear();
        }
        found
    }
}

/// Adds up the time spent waiting for a console since its last new record.
pub(crate) struct Watchdog {
    pub seconds: u32,
    waited: Duration,
    progress: Progress,
}

impl Watchdog {
    pub fn new(seconds: u32) -> Self {
        Self {
            seconds,
            waited: Duration::ZERO,
            progress: Progress::default(),
        }
    }

    /// For when the job has been given something new to do.
    pub fn reset(&mut self) {
        self.waited = Duration::ZERO;
    }

    /// Takes what came, if anything, in a wait of up to a second that began at `since`.
    pub fn note(&mut self, since: Instant, bytes: &[u8]) {
        match self.progress.is_in(bytes) {
            true => self.reset(),
            false => self.waited += since.elapsed().min(LONGEST_WAIT),
        }
    }

    pub fn has_expired(&self) -> bool {
        self.waited >= Duration::from_secs(self.seconds.into())
    }

    /// The reason for a stop, once it has expired.
    pub fn stall(&self) -> Option<String> {
        let why = || format!("the domains stopped taking turns for {} s", self.seconds);
        self.has_expired().then(why)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_intact_and_new_record_is_progress() {
        let sealed = |text: &str| format!("{text}~{:08x}\n", crc32fast::hash(text.as_bytes()));
        let mut progress = Progress::default();
        let mut is_in = |text: &str| progress.is_in(text.as_bytes());
        for chatter in ["\n", "root@board:~# \n", "@tp1 1 p 0 B 0~00000000\n"] {
            assert!(!is_in(chatter), "{chatter}");
        }
        let first = sealed("@tp1 1 p 0 B 0");
        let (head, tail) = first.split_at(9);
        assert!(!is_in(head) && is_in(tail));
        assert!(!is_in(&first));
        assert!(is_in(&sealed("@tp1 1 s 0 B 0")) && is_in(&sealed("@tp1 1 p 1 B 1")));
    }
}
