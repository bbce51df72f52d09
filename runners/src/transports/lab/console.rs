//! One boot of a board, as a console. Whatever goes wrong, it ends with the last lines.

use std::mem;
use std::time::{Duration, Instant};

use tpbench_datasets::Error;

use crate::records::lines::{Lines, contains};
use crate::records::record::records;
use crate::records::tail::{KEPT_BYTES, keep, quoted};
use crate::transports::console::{Console, ConsoleEvent, Fault};
use crate::transports::link::Link;
use crate::transports::stream::{Stream, Wire};

/// Our kernel's, our root task's, and seL4's on a halt and on a fault that nobody handles.
const PANICS: [&str; 6] = [
    "kernel panic:",
    "root task panic:",
    "halting...",
    "KERNEL DATA ABORT",
    "KERNEL PREFETCH ABORT",
    "Caught cap fault",
];
/// What U-Boot says as it starts, and when the image never took over.
const BOOT_LOADER: [&str; 5] = [
    "U-Boot 20",
    "U-Boot SPL",
    "Resetting CPU",
    "## Application terminated",
    "## No elf image",
];
/// How long the rest of a panic's message may take.
const LAST_WORDS: Duration = Duration::from_millis(300);

pub struct BoardConsole {
    stream: Stream<Link>,
    tag: u32,
    /// The boot loader's, for the log, before anything else.
    transcript: Vec<u8>,
    lines: Lines,
    tail: Vec<u8>,
    /// The latest sequence number of the probe and of the sender.
    sequences: [Option<u64>; 2],
    /// Whether the image has been started. Until then a boot loader's words are no fault.
    pub has_started: bool,
    fault: Option<Fault>,
}

impl BoardConsole {
    pub fn new(mut stream: Stream<Link>, tag: u32, transcript: Vec<u8>) -> Self {
        stream.watchdog.only_tag = Some(tag);
        Self {
            stream,
            tag,
            tail: transcript.clone(),
            transcript,
            lines: Lines::default(),
            sequences: [None; 2],
            has_started: false,
            fault: None,
        }
    }

    fn check(&mut self, line: &[u8]) -> Result<(), &'static str> {
        let says = |words: &[&str]| words.iter().any(|word| contains(line, word));
        if says(&PANICS) {
            return Err("the kernel or its root task panicked");
        }
        if self.has_started && says(&BOOT_LOADER) {
            return Err("the board reset in mid-run");
        }
        for record in records(line).filter(|record| record.tag == u64::from(self.tag)) {
            let latest = &mut self.sequences[record.domain as usize];
            // The slots of two boots must never meet: their clocks have nothing in common.
            if Some(record.sequence) < *latest {
                return Err("the board reset in mid-run, and began the job anew");
            }
            (*latest, self.has_started) = (Some(record.sequence), true);
        }
        Ok(())
    }

    fn with_last_lines(&mut self, fault: Fault) -> Fault {
        let deadline = Instant::now() + LAST_WORDS;
        while Instant::now() < deadline
            && let Ok(Ok(bytes)) = self.stream.wire.as_mut().map(Link::read)
        {
            keep(&mut self.tail, &bytes, KEPT_BYTES);
        }
        match &*quoted(&self.tail) {
            "" if self.stream.wire.is_err() => fault,
            "" => format!("{fault}\nThe console printed nothing."),
            lines => format!("{fault}\nThe console's last lines:{lines}"),
        }
    }
}

impl Console for BoardConsole {
    /// Hands on whole lines, up to the first that shows a fault.
    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        let mut sound = mem::take(&mut self.transcript);
        while sound.is_empty() {
            if let Some(fault) = self.fault.clone() {
                return Ok(ConsoleEvent::Stopped(self.with_last_lines(fault)));
            }
            match self.stream.listen()? {
                ConsoleEvent::Stopped(fault) => self.fault = Some(fault),
                ConsoleEvent::Bytes(bytes) => {
                    keep(&mut self.tail, &bytes, KEPT_BYTES);
                    let mut lines = self.lines.feed(&bytes).into_iter();
                    let checked =
                        lines.try_for_each(|line| self.check(&line).map(|()| sound.extend(line)));
                    self.fault = checked.err().map(str::to_owned);
                }
            }
        }
        Ok(ConsoleEvent::Bytes(sound))
    }
}
