//! The probe program as a process on this machine.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use tpbench_datasets::Error;

use super::child::{memory_file, path_of};
use super::console::Started;
use super::pipes::Pipes;
use super::stream::Stream;

/// Somewhere that Linux's probe program runs.
pub trait ProbeHost: Sync {
    /// It may print nothing for `stall_seconds`.
    fn start(&self, job: &str, arguments: &[OsString], stall_seconds: u32) -> Started<'_>;
}

pub struct Process(File);

fn cannot_run(error: io::Error) -> Error {
    Error::target(
        format!("cannot run the probe program: {error}"),
        "it runs from a memfd through /proc; check that /proc is mounted, that vm.memfd_noexec is below 2, \
         and that CC builds for this machine",
    )
}

impl Process {
    pub fn new(program: &[u8]) -> Result<Self, Error> {
        // A file that is open for writing cannot run.
        let writable = memory_file(program)?;
        File::open(path_of(&writable)).map(Self).map_err(cannot_run)
    }
}

impl ProbeHost for Process {
    fn start(&self, job: &str, arguments: &[OsString], stall_seconds: u32) -> Started<'_> {
        let mut command = Command::new(path_of(&self.0));
        command.arg0("tpbench-probe").arg(job).args(arguments);
        let pipes = Pipes::spawn(&mut command, "the probe").map_err(cannot_run)?;
        let mut stream = Stream::new(Ok(pipes), stall_seconds);
        stream.is_paced = true;
        Ok(Box::new(stream))
    }
}
