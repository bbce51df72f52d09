//! Runs the user's commands, with no shell in between.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::Fault;
use super::settings::{Hook, IMAGE_ARGUMENT};
use crate::tail::Tail;

const POLL: Duration = Duration::from_millis(5);
/// How long a program has to tidy up after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
const OUTPUT_BYTES: u64 = 4096;

/// What every command is told.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub image: &'a Path,
    pub env: &'a BTreeMap<String, String>,
}

impl Context<'_> {
    /// In a group of its own, so that Ctrl-C does not cut a release short.
    pub fn command(self, arguments: &[String]) -> Command {
        let mut command = Command::new(&arguments[0]);
        for argument in &arguments[1..] {
            match &**argument {
                IMAGE_ARGUMENT => command.arg(self.image),
                text => command.arg(text),
            };
        }
        if let Some(folder) = self.env.get("PWD") {
            command.current_dir(folder);
        }
        command
            .envs(self.env)
            .env("TPBENCH_IMAGE", self.image)
            .process_group(0);
        command
    }

    /// Calls `meanwhile` until the hook ends. An error from it ends the hook.
    pub fn run(
        self,
        name: &str,
        hook: Option<&Hook>,
        meanwhile: impl FnMut() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        hook.map_or(Ok(()), |hook| {
            self.run_with(Stdio::null(), name, hook, meanwhile)
        })
    }

    /// As `run`, with this standard input.
    pub fn run_with(
        self,
        input: Stdio,
        name: &str,
        hook: &Hook,
        mut meanwhile: impl FnMut() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let broken = |error| format!("cannot run the {name} hook `{}`: {error}", hook.run[0]);
        let (mut group, output) = self.spawn(hook, input).map_err(broken)?;
        let deadline = Instant::now() + Duration::from_secs(hook.timeout_seconds.into());
        let why = loop {
            match group.0.try_wait().map_err(broken)? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => break format!("failed ({status})"),
                None if Instant::now() > deadline => {
                    break format!("took more than {} s", hook.timeout_seconds);
                }
                None => meanwhile()?,
            }
            sleep(POLL);
        };
        Err(match &*last_lines(&output).unwrap_or_default() {
            "" => format!("the {name} hook {why}"),
            lines => format!("the {name} hook {why}, and said:{lines}"),
        })
    }

    /// Its output goes to a file, since a daemon that it starts would hold a pipe open.
    fn spawn(self, hook: &Hook, input: Stdio) -> io::Result<(Group, File)> {
        let output = tempfile::tempfile()?;
        let mut command = self.command(&hook.run);
        command
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        Ok((Group(command.spawn()?), output))
    }
}

fn last_lines(output: &File) -> io::Result<String> {
    let mut bytes = [0; OUTPUT_BYTES as usize];
    let start = output.metadata()?.len().saturating_sub(OUTPUT_BYTES);
    let count = output.read_at(&mut bytes, start)?;
    let mut tail = Tail::default();
    tail.keep(&bytes[..count]);
    Ok(tail.quoted())
}

/// A child that leads a process group. If it still runs when dropped, the whole group ends.
pub(super) struct Group(pub Child);

impl Drop for Group {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE;
        let mut signal = Some(Signal::TERM);
        // Only while it is unreaped is its number still its own.
        while let Ok(None) = self.0.try_wait() {
            let overdue = (Instant::now() > deadline).then_some(Signal::KILL);
            if let Some(signal) = signal.take().or(overdue) {
                let _ = kill_process_group(Pid::from_child(&self.0), signal);
            }
            sleep(POLL);
        }
    }
}
