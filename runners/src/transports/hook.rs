//! Runs the user's commands, with no shell in between.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tpbench_datasets::{Hook, IMAGE_ARGUMENT};

use super::child::{Child, POLL, end_of};
use super::console::Fault;
use crate::records::tail::quoted;

/// What every command is told.
#[derive(Default)]
pub struct Context {
    pub image: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Context {
    pub fn command(&self, arguments: &[String]) -> Command {
        let mut command = Command::new(&arguments[0]);
        for argument in &arguments[1..] {
            match &**argument {
                IMAGE_ARGUMENT => command.arg(&self.image),
                text => command.arg(text),
            };
        }
        if let Some(folder) = self.env.get("PWD") {
            command.current_dir(folder);
        }
        command.envs(&self.env).env("TPBENCH_IMAGE", &self.image);
        command
    }

    /// Calls `meanwhile` until the hook ends. An error from it ends the hook.
    pub fn run(
        &self,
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
        &self,
        input: Stdio,
        name: &str,
        hook: &Hook,
        mut meanwhile: impl FnMut() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let broken = |error| format!("cannot run the {name} hook `{}`: {error}", hook.run[0]);
        // Its output goes to a file, since a daemon that it starts would hold a pipe open.
        let output = tempfile::tempfile().map_err(broken)?;
        let [out, errors] = [output.try_clone(), output.try_clone()];
        let mut command = self.command(&hook.run);
        (command.stdin(input).stdout(out.map_err(broken)?)).stderr(errors.map_err(broken)?);
        let mut child = Child::spawn(&mut command).map_err(broken)?;
        let deadline = Instant::now() + Duration::from_secs(hook.timeout_seconds.into());
        let why = loop {
            match child.0.try_wait().map_err(broken)? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => break format!("failed ({status})"),
                None if Instant::now() > deadline => {
                    break format!("took more than {} s", hook.timeout_seconds);
                }
                None => meanwhile()?,
            }
            sleep(POLL);
        };
        Err(match &*quoted(&end_of(&output)) {
            "" => format!("the {name} hook {why}"),
            lines => format!("the {name} hook {why}, and said:{lines}"),
        })
    }
}
