//! Runs a program whose standard output is a console.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};

use crate::records::Watchdog;
use crate::{Console, Error, Heard};

const READ_BYTES: usize = 1 << 16;

pub(crate) struct Process {
    name: &'static str,
    child: Child,
    input: ChildStdin,
    output: ChildStdout,
    watchdog: Watchdog,
}

fn deaf(error: io::Error) -> Error {
    Error::target(
        format!("cannot read the console: {error}"),
        "finished results are kept for --resume",
    )
}

impl Process {
    /// `name` stands for it in messages. It ends when it is dropped, or when tpbench dies.
    pub fn spawn(mut command: Command, name: &'static str, stall_seconds: u32) -> io::Result<Self> {
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        // In its own group, Ctrl-C does not reach it first and get stored as a stall.
        let command = command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .expect("both were piped");
        Ok(Self {
            name,
            child,
            input,
            output,
            watchdog: Watchdog::new(stall_seconds),
        })
    }

    /// Waits for up to a second.
    fn has_output(&self) -> io::Result<bool> {
        let second = Timespec {
            tv_sec: 1,
            tv_nsec: 0,
        };
        let mut files = [PollFd::new(&self.output, PollFlags::IN)];
        match poll(&mut files, Some(&second)) {
            Ok(0) | Err(Errno::INTR) => Ok(false),
            polled => Ok(polled? > 0),
        }
    }
}

impl Console for Process {
    fn proceed(&mut self) {
        self.watchdog.reset();
        // If it has died, `listen` says how.
        let _ = self.input.write_all(b"\n");
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        let since = loop {
            if let Some(why) = self.watchdog.stall() {
                return Ok(Heard::Stopped(why));
            }
            let since = Instant::now();
            if self.has_output().map_err(deaf)? {
                break since;
            }
            self.watchdog.note(since, &[]);
        };
        let mut bytes = vec![0; READ_BYTES];
        let count = self.output.read(&mut bytes).map_err(deaf)?;
        if count > 0 {
            bytes.truncate(count);
            self.watchdog.note(since, &bytes);
            return Ok(Heard::Bytes(bytes));
        }
        let status = self.child.wait().map_err(deaf)?;
        Ok(Heard::Stopped(match status.code() {
            Some(_) => "a domain ended before its time".to_owned(),
            None => format!("{} died ({status})", self.name),
        }))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Only while it is unreaped is its number still its own. On SIGTERM a probe ends its sender.
        if let Ok(None) = self.child.try_wait() {
            for signal in [Signal::TERM, Signal::CONT] {
                let _ = kill_process(Pid::from_child(&self.child), signal);
            }
            let _ = self.child.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chatter_does_not_hide_a_stall() {
        let mut command = Command::new("sh");
        command.args(["-c", "for i in $(seq 300); do echo idle; sleep 0.1; done"]);
        let mut process = Process::spawn(command, "the test's", 1).unwrap();
        let why = loop {
            if let Heard::Stopped(why) = process.listen().unwrap() {
                break why;
            }
        };
        assert_eq!(why, "the domains stopped taking turns for 1 s");
    }
}
