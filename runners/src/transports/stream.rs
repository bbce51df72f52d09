//! The console of a job that has a connection to itself.

use std::mem;
use std::time::{Duration, Instant};

use tpbench_datasets::Error;

use super::console::{Console, ConsoleEvent, Fault};
use super::signals::check_interrupt;
use super::watchdog::{Watchdog, waited_since};

/// An open connection.
pub trait Wire: Send {
    /// What has come, which is nothing if a wait of up to a second passes first.
    fn read(&mut self) -> Result<Vec<u8>, Fault>;

    fn write(&mut self, bytes: &[u8]) -> Result<(), Fault>;
}

pub struct Stream<W> {
    /// Or why there is none.
    pub wire: Result<W, Fault>,
    /// What came before the job began.
    pub unread: Vec<u8>,
    /// Whether the probe waits for a line feed before each batch.
    pub is_paced: bool,
    pub watchdog: Watchdog,
}

impl<W: Wire> Stream<W> {
    pub fn new(wire: Result<W, Fault>, stall_seconds: impl Into<f64>) -> Self {
        Self {
            wire,
            unread: Vec::new(),
            is_paced: false,
            watchdog: Watchdog::new(stall_seconds),
        }
    }

    fn read(&mut self) -> Result<Vec<u8>, Fault> {
        let mut bytes = mem::take(&mut self.unread);
        self.watchdog.note(Duration::ZERO, &bytes);
        while bytes.is_empty() {
            let wire = self.wire.as_mut().map_err(|why| why.clone())?;
            let start = Instant::now();
            self.watchdog.check()?;
            bytes = wire.read()?;
            self.watchdog.note(waited_since(start), &bytes);
        }
        Ok(bytes)
    }
}

impl<W: Wire> Console for Stream<W> {
    fn proceed(&mut self) {
        self.watchdog.reset();
        if let (true, Ok(wire)) = (self.is_paced, &mut self.wire) {
            // If it has died, `listen` says how.
            let _ = wire.write(b"\n");
        }
    }

    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        let bytes = self.read();
        check_interrupt()?;
        Ok(bytes.map_or_else(ConsoleEvent::Stopped, ConsoleEvent::Bytes))
    }
}
