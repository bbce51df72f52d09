//! Another machine's Linux, reached by ssh, adb or a serial shell.
//!
//! One connection serves the whole run. At its far end is the probe program itself, as the agent of
//! `ports/linux/agent.c`, which starts and ends each job and removes itself when the host has gone.

mod install;
mod settings;
mod shell;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::board::Deferral;
use crate::records::Watchdog;
use crate::{Console, Error, Heard};
pub(crate) use settings::{Settings, Tuning};
use wire::Wire;

const AGENT: &str = "--agent";
/// What the agent says follows this.
const MARK: &str = "@tpa ";
/// The agent waits this much longer than a job may be silent, since the host computes meanwhile.
const ANALYSIS_SECONDS: u32 = 600;
/// The agent counts milliseconds in 31 bits.
const MAX_PATIENCE_SECONDS: u32 = 2_000_000;
const FAREWELL: Duration = Duration::from_secs(5);
const TRIES: usize = 3;

pub(crate) struct Device {
    wire: Mutex<Wire>,
    timeout: Duration,
    stall_seconds: u32,
    _folder: TempDir,
    /// Last, since dropping it may end the process.
    _deferral: Deferral,
}

fn order(wire: &Wire, text: &str) -> Result<(), String> {
    wire.send(&format!("{text}~{:08x}", crc32fast::hash(text.as_bytes())))
}

/// Drops lines until the agent says one of these words.
fn await_word<'a>(
    wire: &mut Wire,
    patience: Duration,
    words: &[&'a str],
) -> Result<&'a str, String> {
    let pick = |line: &str| {
        let said = line.split_once(MARK)?.1;
        words.iter().copied().find(|&word| word == said)
    };
    let word = wire.expect(patience, pick)?;
    word.ok_or_else(|| format!("no answer came in {} s", patience.as_secs()))
}

/// Repeats an order that a noisy line has spoilt.
fn insist(wire: &mut Wire, patience: Duration, text: &str, answer: &str) -> Result<(), String> {
    for _ in 0..TRIES {
        order(wire, text)?;
        match await_word(wire, patience, &[answer, "garbled", "gone"])? {
            "garbled" => {}
            "gone" => return Err("the probe program has ended".to_owned()),
            _ => return Ok(()),
        }
    }
    Err(format!("an order was garbled {TRIES} times"))
}

fn lost(wire: &Wire, fault: &str) -> Error {
    Error::target(
        wire.explain(&format!("lost the device: {fault}")),
        "check the connection; finished results are kept for --resume",
    )
}

impl Device {
    pub fn open(settings: &Settings, program: &[u8], stall_seconds: u32) -> Result<Self, Error> {
        let deferral = Deferral::begin();
        let folder = TempDir::with_prefix("tpbench-").map_err(Error::no_room)?;
        let mut wire = install::install(settings, program, folder.path())?;
        let timeout = Duration::from_secs(settings.timeout_seconds.into());
        let fault = match await_word(&mut wire, timeout, &["ready", "gone"]) {
            Ok("ready") => {
                return Ok(Self {
                    wire: Mutex::new(wire),
                    timeout,
                    stall_seconds,
                    _folder: folder,
                    _deferral: deferral,
                });
            }
            Ok(_) => "it ended at once".to_owned(),
            Err(fault) => fault,
        };
        let mut help = format!(
            "check that the device is {}, has /proc, and lets programs run from its `directory`",
            settings.architecture.name()
        );
        if settings.copy.is_some() {
            help += &format!("; remove {}/tpbench-*.probe there", settings.directory);
        }
        let message = format!("the probe program did not start on the device: {fault}");
        Err(Error::target(wire.explain(&message), help))
    }

    /// It may print nothing for `limit_seconds`, where that is longer than a stall.
    pub fn start(&self, job: &str, limit_seconds: u32) -> Result<Session<'_>, Error> {
        let mut wire = self.wire.lock().unwrap_or_else(PoisonError::into_inner);
        let seconds = self.stall_seconds.max(limit_seconds);
        let patience = seconds
            .saturating_add(ANALYSIS_SECONDS)
            .min(MAX_PATIENCE_SECONDS);
        let text = format!("job {patience} {job}");
        insist(&mut wire, self.timeout, &text, "started").map_err(|fault| lost(&wire, &fault))?;
        Ok(Session {
            wire,
            watchdog: Watchdog::new(seconds),
            timeout: self.timeout,
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let wire = self.wire.get_mut().unwrap_or_else(PoisonError::into_inner);
        // If this is lost, the end of the connection or a long silence has the same effect.
        let _ = order(wire, "quit").and_then(|()| await_word(wire, FAREWELL, &["gone"]));
    }
}

/// One job on the device.
pub(crate) struct Session<'a> {
    wire: MutexGuard<'a, Wire>,
    watchdog: Watchdog,
    timeout: Duration,
}

impl Console for Session<'_> {
    fn proceed(&mut self) {
        self.watchdog.reset();
        // If the connection has dropped, `listen` says so.
        let _ = order(&self.wire, "go");
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        if let Some(why) = self.watchdog.stall() {
            return Ok(Heard::Stopped(why));
        }
        let since = Instant::now();
        let line = self.wire.line(Duration::from_secs(1));
        let line = line.map_err(|fault| lost(&self.wire, &fault))?;
        let line = line.unwrap_or_default();
        self.watchdog.note(since, &line);
        let text = String::from_utf8_lossy(&line);
        // A slow console may need longer for a whole description, whose size has a limit.
        if text.contains("@tpd ") {
            self.watchdog.reset();
        }
        let said = text.split_once(MARK).map(|(_, said)| said.trim_end());
        match said.map(|said| said.split_once(' ').unwrap_or((said, ""))) {
            Some(("ended", "0")) => Ok(Heard::Stopped("a domain ended before its time".to_owned())),
            Some(("ended", signal)) => {
                Ok(Heard::Stopped(format!("the probe died (signal {signal})")))
            }
            // The only order that can be on its way is `go`.
            Some(("garbled", _)) => {
                let _ = order(&self.wire, "go");
                Ok(Heard::Bytes(line))
            }
            Some(("gone", _)) => Err(lost(&self.wire, "the probe program has ended")),
            _ => Ok(Heard::Bytes(line)),
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // If the device is lost, the next job says so.
        let _ = insist(&mut self.wire, self.timeout, "stop", "stopped");
    }
}
