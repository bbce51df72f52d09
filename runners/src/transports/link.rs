//! An open console. A thread reads it all the time, since a board does not wait for the host.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use tpbench_datasets::Connection;

use super::child::Child;
use super::connect::connect;
use super::console::{Fault, locked};
use super::hook::Context;
use super::signals::check_signals;
use super::stream::Wire;
use super::telnet::{GREETING, Telnet};

/// The longest that any wait goes without a look at the clock and at signals.
const TICK: Duration = Duration::from_millis(20);
const WRITE_PATIENCE: Duration = Duration::from_secs(10);
/// Over an hour at 115200 baud.
const MAX_BACKLOG_BYTES: usize = 64 << 20;

struct Shared {
    file: File,
    /// Its lock also keeps an answer to the server out of the middle of our data.
    telnet: Option<Mutex<Telnet>>,
    backlog_bytes: AtomicUsize,
    closing: AtomicBool,
}

pub struct Link {
    shared: Arc<Shared>,
    heard: Receiver<Vec<u8>>,
    reader: Option<JoinHandle<io::Result<()>>>,
    program: Option<Child>,
}

fn dropped(error: io::Error) -> Fault {
    format!("the console's connection dropped: {error}")
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl Shared {
    fn is_ready(&self, event: PollFlags) -> bool {
        let tick = Timespec::try_from(TICK).ok();
        poll(&mut [PollFd::new(&self.file, event)], tick.as_ref()).is_ok_and(|ready| ready > 0)
    }

    fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        let deadline = Instant::now() + WRITE_PATIENCE;
        while !bytes.is_empty() {
            match (&self.file).write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if !is_transient(&error) => return Err(error),
                Err(_) if Instant::now() > deadline => return Err(ErrorKind::TimedOut.into()),
                Err(_) => drop(self.is_ready(PollFlags::OUT)),
            }
        }
        Ok(())
    }

    fn read_to_end(&self, heard: Sender<Vec<u8>>) -> io::Result<()> {
        let mut buffer = [0; 4096];
        while !self.closing.load(SeqCst) {
            if self.backlog_bytes.load(SeqCst) > MAX_BACKLOG_BYTES {
                thread::sleep(TICK);
                continue;
            }
            if !self.is_ready(PollFlags::IN) {
                continue;
            }
            let mut data = match (&self.file).read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => buffer[..count].to_vec(),
                Err(error) if is_transient(&error) => continue,
                // This is how a terminal says that its other end has gone.
                Err(error) if error.raw_os_error() == Some(libc::EIO) => break,
                Err(error) => return Err(error),
            };
            if let Some(telnet) = &self.telnet {
                let mut telnet = locked(telnet);
                let answer;
                (data, answer) = telnet.decode(&data);
                // A server that has hung up may still have said why.
                let _ = self.write(&answer);
            }
            self.backlog_bytes.fetch_add(data.len(), SeqCst);
            let _ = heard.send(data);
        }
        Ok(())
    }
}

impl Link {
    pub fn open(line: &Connection, context: &Context) -> Result<Self, Fault> {
        let (file, program) = connect(line, context)?;
        rustix::io::ioctl_fionbio(&file, true).map_err(|error| dropped(error.into()))?;
        let shared = Arc::new(Shared {
            file: file.into(),
            telnet: matches!(line, Connection::Telnet(_)).then(Mutex::default),
            backlog_bytes: AtomicUsize::new(0),
            closing: AtomicBool::new(false),
        });
        if shared.telnet.is_some() {
            shared.write(&GREETING).map_err(dropped)?;
        }
        let (sender, heard) = channel();
        let theirs = shared.clone();
        Ok(Self {
            shared,
            heard,
            reader: Some(thread::spawn(move || theirs.read_to_end(sender))),
            program,
        })
    }

    /// The process behind a console that is a command.
    pub fn process(&self) -> Option<u32> {
        self.program.as_ref().map(|child| child.0.id())
    }
}

impl Wire for Link {
    fn read(&mut self) -> Result<Vec<u8>, Fault> {
        check_signals()?;
        match self.heard.recv_timeout(TICK) {
            Ok(bytes) => {
                self.shared.backlog_bytes.fetch_sub(bytes.len(), SeqCst);
                Ok(bytes)
            }
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => {
                let ended = self.reader.take().and_then(|reader| reader.join().ok());
                let error = ended.and_then(Result::err);
                Err(dropped(error.unwrap_or_else(|| {
                    io::Error::other("the other end closed it")
                })))
            }
        }
    }

    fn write(&mut self, data: &[u8]) -> Result<(), Fault> {
        match &self.shared.telnet {
            Some(telnet) => {
                let telnet = locked(telnet);
                self.shared.write(&telnet.encode(data))
            }
            None => self.shared.write(data),
        }
        .map_err(dropped)
    }
}

impl Drop for Link {
    /// A terminal server takes one client at a time, so this one must be gone before the next.
    fn drop(&mut self) {
        self.shared.closing.store(true, SeqCst);
        let _ = self.reader.take().map(JoinHandle::join);
    }
}
