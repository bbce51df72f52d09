//! A program's standard input and output. The host sleeps while the program is silent, and so
//! takes no core from it.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::child::Child;
use super::console::Fault;
use super::stream::Wire;

pub struct Pipes {
    /// Stands for the program in messages.
    name: &'static str,
    /// What it means that the program has exited.
    pub on_exit: &'static str,
    pub child: Child,
    input: ChildStdin,
    output: ChildStdout,
}

impl Pipes {
    pub fn spawn(command: &mut Command, name: &'static str) -> io::Result<Self> {
        let mut child = Child::spawn_tied(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let pipes = child.0.stdin.take().zip(child.0.stdout.take());
        let (input, output) = pipes.expect("both were piped");
        let on_exit = "a domain ended before its time";
        Ok(Self {
            name,
            on_exit,
            child,
            input,
            output,
        })
    }
}

impl Wire for Pipes {
    fn read(&mut self) -> Result<Vec<u8>, Fault> {
        let mut files = [PollFd::new(&self.output, PollFlags::IN)];
        let second = Timespec::try_from(Duration::from_secs(1)).ok();
        if !matches!(poll(&mut files, second.as_ref()), Ok(1..)) {
            return Ok(Vec::new());
        }
        let mut bytes = [0; 1 << 16];
        if let Ok(count @ 1..) = self.output.read(&mut bytes) {
            return Ok(bytes[..count].to_vec());
        }
        Err(match self.child.await_end() {
            None => format!("{} closed its standard output", self.name),
            Some(status) if status.code().is_none() => format!("{} died ({status})", self.name),
            _ => self.on_exit.to_owned(),
        })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        // If it has ended, `read` says how.
        let _ = self.input.write_all(bytes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transports::console::{Console, ConsoleEvent};
    use crate::transports::stream::Stream;

    #[test]
    fn chatter_does_not_hide_a_stall() {
        let mut command = Command::new("sh");
        command.args(["-c", "for i in $(seq 300); do echo idle; sleep 0.1; done"]);
        let mut stream = Stream::new(Ok(Pipes::spawn(&mut command, "sh").unwrap()), 1);
        let why = loop {
            if let ConsoleEvent::Stopped(why) = stream.listen().unwrap() {
                break why;
            }
        };
        assert!(why.contains("no record came"), "{why}");
    }
}
