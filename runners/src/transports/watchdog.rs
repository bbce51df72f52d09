//! Tells a job that has stalled from one that goes on. Only a new, intact record is a sign of life.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::records::lines::Lines;
use crate::records::record::records;

/// No one wait for a console is meant to be longer. The rest was spent suspended.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// More than this without a record is no job's output.
const MAX_NOISE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Watchdog {
    /// The job's tag, where an earlier job may still be printing.
    pub only_tag: Option<u32>,
    patience: Duration,
    /// Since the last new record.
    waited: Duration,
    noise_bytes: usize,
    lines: Lines,
    /// The latest sequence number of each tag and domain.
    sequences: BTreeMap<(u64, usize), u64>,
}

/// How long a wait of up to a second has taken.
pub fn waited_since(start: Instant) -> Duration {
    start.elapsed().min(LONGEST_WAIT)
}

impl Watchdog {
    pub fn new(patience_seconds: impl Into<f64>) -> Self {
        Self {
            patience: Duration::try_from_secs_f64(patience_seconds.into()).unwrap_or(Duration::MAX),
            ..Self::default()
        }
    }

    /// For when the job has been given something new to do.
    pub fn reset(&mut self) {
        (self.waited, self.noise_bytes) = Default::default();
    }

    /// Takes what came, if anything, in a wait of this length.
    pub fn note(&mut self, wait: Duration, bytes: &[u8]) {
        self.waited += wait;
        self.noise_bytes += bytes.len();
        for line in self.lines.feed(bytes) {
            for record in records(&line) {
                let source = (record.tag, record.domain as usize);
                let is_ours = self.only_tag.is_none_or(|tag| record.tag == u64::from(tag));
                if is_ours && Some(&record.sequence) > self.sequences.get(&source) {
                    self.sequences.insert(source, record.sequence);
                    self.reset();
                }
            }
        }
    }

    /// Says why, once the job has stalled.
    pub fn check(&self) -> Result<(), String> {
        if self.waited < self.patience && self.noise_bytes <= MAX_NOISE_BYTES {
            return Ok(());
        }
        let seconds = self.waited.as_secs();
        Err(format!(
            "the domains stopped taking turns: no record came for {seconds} s"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::lines::seal;

    #[test]
    fn only_an_intact_and_new_record_of_the_job_is_a_sign_of_life() {
        let sealed = |text| seal(text) + "\n";
        let mut watchdog = Watchdog::new(1);
        watchdog.only_tag = Some(1);
        let mut is_alive = |text: &str| {
            watchdog.note(Duration::from_secs(1), text.as_bytes());
            watchdog.check().is_ok()
        };
        for chatter in [
            "\n",
            "root@board:~# \n",
            "@tp1 1 p 0 B 0~00000000\n",
            &sealed("@tp1 2 p 0 B 0"),
        ] {
            assert!(!is_alive(chatter), "{chatter}");
        }
        let first = sealed("@tp1 1 p 0 B 0");
        let (head, tail) = first.split_at(9);
        assert!(!is_alive(head) && is_alive(tail));
        assert!(!is_alive(&first));
        assert!(is_alive(&sealed("@tp1 1 s 0 B 0")) && is_alive(&sealed("@tp1 1 p 1 B 1")));
    }
}
