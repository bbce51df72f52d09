//! The client of `ports/linux/agent.c`, which starts and ends each job on a device or in a guest.

use std::time::{Duration, Instant};

use super::console::{ConsoleEvent, Fault};
use super::line_wire::LineWire;
use super::watchdog::{Watchdog, waited_since};
use crate::records::lines::seal;

/// The argument with which the probe program becomes the agent.
pub const AGENT: &str = "--agent";
/// What the agent says follows this.
pub const MARK: &str = "@tpa ";
/// The agent counts milliseconds in 31 bits.
const MAX_PATIENCE_SECONDS: u32 = 2_000_000;
const TRIES: usize = 3;
const GONE: &str = "the probe program has ended";

pub struct Agent {
    pub wire: LineWire,
    /// For each answer.
    pub timeout: Duration,
    /// It leaves if the host is silent for this much longer than a job may be.
    spare_seconds: u32,
    pub watchdog: Watchdog,
}

impl Agent {
    pub fn new(wire: LineWire, timeout_seconds: u32, spare_seconds: u32) -> Self {
        Self {
            wire,
            timeout: Duration::from_secs(timeout_seconds.into()),
            spare_seconds,
            watchdog: Watchdog::default(),
        }
    }

    /// Drops lines until the agent says one of these words.
    pub fn await_word<'a>(&mut self, words: &[&'a str]) -> Result<&'a str, Fault> {
        let pick = |line: &str| {
            let said = line.split_once(MARK)?.1;
            words.iter().copied().find(|&word| word == said)
        };
        let word = self.wire.expect(self.timeout, pick)?;
        word.ok_or_else(|| format!("no answer came in {} s", self.timeout.as_secs()))
    }

    /// Gives an order until it gets its answer, since a noisy line may spoil it.
    pub fn order(&mut self, text: &str, answer: &str) -> Result<(), Fault> {
        for _ in 0..TRIES {
            self.wire.send(&seal(text))?;
            match self.await_word(&[answer, "garbled", "gone"])? {
                word if word == answer => return Ok(()),
                "gone" => return Err(GONE.to_owned()),
                _ => {}
            }
        }
        Err(format!("an order was garbled {TRIES} times"))
    }

    pub fn start(&mut self, job: &str, stall_seconds: u32) -> Result<(), Fault> {
        let patience = (stall_seconds.saturating_add(self.spare_seconds)).min(MAX_PATIENCE_SECONDS);
        self.watchdog = Watchdog::new(stall_seconds);
        self.order(&format!("job {patience} {job}"), "started")
    }

    pub fn proceed(&mut self) {
        self.watchdog.reset();
        // If the connection has dropped, `listen` says so.
        let _ = self.wire.send(&seal("go"));
    }

    /// A fault means that it can run no more jobs.
    pub fn listen(&mut self) -> Result<ConsoleEvent, Fault> {
        if let Err(why) = self.watchdog.check() {
            return Ok(ConsoleEvent::Stopped(why));
        }
        let start = Instant::now();
        let line = self.wire.line(Duration::from_secs(1))?.unwrap_or_default();
        self.watchdog.note(waited_since(start), line.as_bytes());
        // A slow console may need longer for a whole description, whose size has a limit.
        if line.contains("@tpd ") {
            self.watchdog.reset();
        }
        let said = line
            .split_once(MARK)
            .map_or("", |(_, said)| said.trim_end());
        let why = match said.split_once(' ').unwrap_or((said, "")) {
            ("ended", "0") => "a domain ended before its time".to_owned(),
            ("ended", signal) => format!("the probe died (signal {signal})"),
            ("gone", _) => return Err(GONE.to_owned()),
            (word, _) => {
                // The only order that can be on its way is `go`.
                if word == "garbled" {
                    self.wire.send(&seal("go"))?;
                }
                return Ok(ConsoleEvent::Bytes(line.into_bytes()));
            }
        };
        Ok(ConsoleEvent::Stopped(why))
    }

    pub fn stop(&mut self) -> Result<(), Fault> {
        self.order("stop", "stopped")
    }
}
