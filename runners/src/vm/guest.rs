//! A booted kernel, and the jobs that the agent of `ports/linux/agent.c` runs in it.

use std::io;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use super::qemu::{Launcher, Qemu, Silence};
use crate::records::Watchdog;
use crate::tail::Tail;
use crate::thread_accounts::beside_thread;
use crate::{Console, Error, Heard, Others};

const FROM_INIT: &str = "@init ";
const FROM_AGENT: &str = "@tpa ";
/// The agent leaves when its host is silent for this long. Here it ends with QEMU instead.
const PATIENCE_SECONDS: u32 = i32::MAX as u32 / 1000;
const PANIC: &str = "Kernel panic - ";
/// A whole boot may take this many times as long as a silence within it.
const SILENCES_PER_BOOT: u32 = 4;

pub(super) struct Guest {
    qemu: Qemu,
    pub command_line: String,
    /// The words of the command line that the kernel passed on to init.
    pub unclaimed: Vec<String>,
}

/// Why a kernel did not reach our init.
pub(super) struct NoBoot {
    pub why: String,
    /// The console's last lines, quoted.
    pub console: String,
}

impl Guest {
    /// The outer error is QEMU's absence, which no other accelerator would mend.
    pub fn boot(
        launcher: &Launcher,
        command_line: &str,
        silent_seconds: u32,
    ) -> Result<Result<Self, NoBoot>, Error> {
        let mut guest = Self {
            qemu: launcher.spawn(command_line)?,
            command_line: command_line.to_owned(),
            unclaimed: Vec::new(),
        };
        let mut tail = Tail::default();
        let cores = launcher.pinned_to.as_deref().unwrap_or_default();
        let booted = (guest.qemu.begin(cores))
            .map_err(|error| format!("QEMU did not start the guest ({error})"))
            .and_then(|()| guest.await_init(silent_seconds, &mut tail));
        Ok(match booted {
            Ok(()) => Ok(guest),
            Err(why) => Err(NoBoot {
                why: guest.with_complaint(why),
                console: tail.quoted(),
            }),
        })
    }

    fn await_init(&mut self, silent_seconds: u32, tail: &mut Tail) -> Result<(), String> {
        let most_seconds = silent_seconds * SILENCES_PER_BOOT;
        let deadline = Instant::now() + Duration::from_secs(most_seconds.into());
        while Instant::now() < deadline {
            let line = (self.qemu.line(silent_seconds)).map_err(|silence| match silence {
                Silence::TooLong => format!("the kernel printed nothing for {silent_seconds} s"),
                Silence::Ended => "the guest stopped before it reached init".to_owned(),
            })?;
            tail.keep(&ended(&line));
            match said(FROM_INIT, &line) {
                _ if said(FROM_AGENT, &line) == Some(("ready", "")) => return Ok(()),
                Some(("failed", why)) => return Err(format!("our init {why}")),
                // The kernel adds a few of its own, such as TERM.
                Some(("unclaimed", word)) if self.command_line.contains(word) => {
                    self.unclaimed.push(word.to_owned());
                }
                _ => panic_in(&line).map_or(Ok(()), Err)?,
            }
        }
        Err(format!("the kernel did not reach init in {most_seconds} s"))
    }

    fn with_complaint(&self, why: String) -> String {
        match self.qemu.complaint() {
            Some(complaint) => format!("{why}; QEMU said \"{complaint}\""),
            None => why,
        }
    }

    fn order(&mut self, text: &str) {
        let checksum = crc32fast::hash(text.as_bytes());
        self.qemu.say(&format!("{text}~{checksum:08x}"));
    }

    /// Its clocks stop too, so it takes none of the host's time and has no timers to catch up on.
    pub fn stop(&mut self) -> io::Result<()> {
        self.qemu.monitor.ask("stop").map(drop)
    }

    pub fn go_on(&mut self) -> io::Result<()> {
        self.qemu.monitor.ask("cont").map(drop)
    }
}

/// With its line feed, unless it is empty.
fn ended(line: &str) -> Vec<u8> {
    match line {
        "" => Vec::new(),
        line => format!("{line}\n").into_bytes(),
    }
}

/// The first word after this mark, and the rest of the line.
fn said<'a>(mark: &str, line: &'a str) -> Option<(&'a str, &'a str)> {
    let said = line.strip_prefix(mark)?;
    Some(said.split_once(' ').unwrap_or((said, "")))
}

fn panic_in(line: &str) -> Option<String> {
    let (_, cause) = line.split_once(PANIC)?;
    let cause = cause.trim_start_matches("not syncing: ");
    Some(format!("the kernel panicked ({})", cause.escape_debug()))
}

/// One job's console. It holds every guest, so that no other can run meanwhile.
pub(super) struct Session<'a> {
    /// The last is the one that runs the job.
    guests: MutexGuard<'a, Vec<Guest>>,
    watchdog: Watchdog,
    state: State,
    /// The host's accounts when the batch under way began.
    began: Option<Others>,
    others: Others,
    tail: Tail,
}

#[derive(PartialEq, Eq)]
enum State {
    /// The agent has not yet confirmed that the job is gone.
    Busy,
    Idle,
    /// The guest can run no more jobs.
    Broken,
}

impl<'a> Session<'a> {
    pub fn start(guests: MutexGuard<'a, Vec<Guest>>, job: &str, stall_seconds: u32) -> Self {
        let mut session = Self {
            guests,
            watchdog: Watchdog::new(stall_seconds),
            state: State::Busy,
            began: None,
            others: Others::default(),
            tail: Tail::default(),
        };
        session
            .guest()
            .order(&format!("job {PATIENCE_SECONDS} {job}"));
        session
    }

    fn guest(&mut self) -> &mut Guest {
        self.guests.last_mut().expect("a session has a guest")
    }

    /// What took the host's cores from the guest, which its own kernel may never learn.
    fn accounts(&mut self) -> Others {
        let threads = self.guest().qemu.lone_threads.iter().copied();
        (threads.map(beside_thread)).fold(Others::default(), Others::and)
    }

    fn hear(&mut self) -> Heard {
        if let Some(why) = self.watchdog.stall() {
            self.state = State::Broken;
            return Heard::Stopped(why);
        }
        let since = Instant::now();
        let line = self.guest().qemu.line(1);
        let bytes = ended(line.as_deref().unwrap_or_default());
        self.watchdog.note(since, &bytes);
        let (state, why) = match line {
            Err(Silence::TooLong) => return Heard::Bytes(bytes),
            Err(Silence::Ended) => {
                let why = "the virtual machine stopped".to_owned();
                (State::Broken, self.guest().with_complaint(why))
            }
            Ok(line) => match (said(FROM_AGENT, &line), panic_in(&line)) {
                (Some(("started", _)), _) => return Heard::Bytes(Vec::new()),
                (Some(("stopped", _)), _) => (State::Idle, "the job was stopped".to_owned()),
                (Some(("ended", "0")), _) => (State::Busy, "a domain ended before its time".into()),
                (Some(("ended", signal)), _) => {
                    (State::Busy, format!("the probe died (signal {signal})"))
                }
                (Some((word, rest)), _) => {
                    (State::Broken, format!("the agent said: {word} {rest}"))
                }
                (_, Some(why)) => (State::Broken, why),
                (None, None) => return Heard::Bytes(bytes),
            },
        };
        self.state = state;
        Heard::Stopped(why)
    }
}

impl Console for Session<'_> {
    fn others(&self) -> Others {
        self.others
    }

    fn proceed(&mut self) {
        self.began = Some(self.accounts());
        self.watchdog.reset();
        self.guest().order("go");
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        let heard = self.hear();
        // Once the guest prints, the host's own reading would count as a neighbour.
        let is_record = matches!(&heard, Heard::Bytes(line) if line.starts_with(b"@tp1 "));
        if let Some(began) = self.began.take_if(|_| is_record) {
            self.others = self.others.and(self.accounts().since(began));
        }
        Ok(self.tail.watch(heard))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.guest().order("stop");
        self.watchdog.reset();
        let deadline = Instant::now() + Duration::from_secs(self.watchdog.seconds.into());
        while self.state == State::Busy && Instant::now() < deadline {
            self.hear();
        }
        // The next job with this command line then gets a new boot.
        if self.state != State::Idle {
            self.guests.pop();
        }
    }
}
