//! The compiled port, as an executable in memory.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::Errno;

use crate::Error;
use crate::process::Process;

/// It leaves no file behind, and works where /tmp is `noexec`.
pub(super) struct Program {
    file: File,
    stall_seconds: u32,
}

fn cannot_run(error: impl Into<io::Error>) -> Error {
    Error::target(
        format!("cannot run the probe program: {}", error.into()),
        "it runs from a memfd through /proc; check that /proc is mounted, that vm.memfd_noexec is below 2, \
         and that CC builds for this machine",
    )
}

fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

impl Program {
    pub fn new(bytes: &[u8], stall_seconds: u32) -> Result<Self, Error> {
        // `vm.memfd_noexec=1` needs the flag, and Linux before 6.3 rejects it.
        let memory = match memfd_create("tpbench", MemfdFlags::CLOEXEC | MemfdFlags::EXEC) {
            Err(Errno::INVAL) => memfd_create("tpbench", MemfdFlags::CLOEXEC),
            made => made,
        };
        let mut writable = File::from(memory.map_err(cannot_run)?);
        writable.write_all(bytes).map_err(cannot_run)?;
        let file = File::open(path_of(&writable)).map_err(cannot_run)?;
        Ok(Self {
            file,
            stall_seconds,
        })
    }

    /// It may print nothing for `limit_seconds`, where that is longer than a stall.
    pub fn start(
        &self,
        job: &str,
        arguments: &[OsString],
        limit_seconds: u32,
    ) -> Result<Process, Error> {
        let mut command = Command::new(path_of(&self.file));
        command.arg0("tpbench-probe").arg(job).args(arguments);
        Process::spawn(command, "the probe", self.stall_seconds.max(limit_seconds))
            .map_err(cannot_run)
    }
}
