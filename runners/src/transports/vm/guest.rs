//! A kernel that QEMU has booted, with the agent running in it.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_setaffinity};
use tpbench_datasets::Error;

use super::monitor::Monitor;
use super::qemu::QemuCommand;
use crate::records::tail::quoted;
use crate::transports::agent::{Agent, MARK};
use crate::transports::child::{end_of, memory_file};
use crate::transports::console::Fault;
use crate::transports::line_wire::LineWire;

/// A whole boot may take this many times as long as a silence within it.
const SILENCES_PER_BOOT: u32 = 4;

pub struct Guest {
    pub agent: Agent,
    pub monitor: Monitor,
    complaints: File,
    pub command_line: String,
    /// The words of the command line that the kernel passed on to init.
    pub unclaimed: Vec<String>,
    /// The threads of its CPUs that have a core to themselves.
    pub lone_threads: Vec<i32>,
}

/// Why a kernel did not reach our init.
pub struct NoBoot {
    pub why: Fault,
    /// The console's last lines, quoted.
    pub console: String,
}

fn pin(thread: Option<Pid>, core: u32) -> io::Result<()> {
    let mut cores = CpuSet::new();
    cores.set(core as usize);
    let thread = thread.ok_or_else(|| io::Error::other("a CPU has no thread"))?;
    Ok(sched_setaffinity(Some(thread), &cores)?)
}

impl Guest {
    /// The outer error is QEMU's absence, which no other accelerator would mend.
    pub fn boot(
        qemu: &QemuCommand,
        command_line: &str,
        silent_seconds: u32,
    ) -> Result<Result<Self, NoBoot>, Error> {
        let complaints = memory_file(&[])?;
        let (pipes, monitor) = qemu.spawn(command_line, &complaints)?;
        let process = Pid::from_child(&pipes.child.0);
        let mut guest = Self {
            // The agent never leaves, since it ends with QEMU.
            agent: Agent::new(LineWire::new(pipes), silent_seconds, u32::MAX),
            monitor,
            complaints,
            command_line: command_line.to_owned(),
            unclaimed: Vec::new(),
            lone_threads: Vec::new(),
        };
        let booted = (guest.begin(process, qemu.pinned_to.as_deref().unwrap_or_default()))
            .map_err(|error| format!("QEMU did not start the guest ({error})"))
            .and_then(|()| guest.await_init(silent_seconds));
        Ok(match booted {
            Ok(()) => Ok(guest),
            Err(why) => Err(NoBoot {
                why: guest.with_complaint(why),
                console: quoted(&guest.agent.wire.tail),
            }),
        })
    }

    /// Pins the guest's CPUs to these cores, and lets it boot.
    fn begin(&mut self, process: Pid, cores: &[u32]) -> io::Result<()> {
        self.monitor.ask("qmp_capabilities")?;
        for (thread, &core) in self.monitor.cpu_threads()?.into_iter().zip(cores) {
            pin(Pid::from_raw(thread.max(0)), core)?;
            if core != cores[0] || cores.len() == 1 {
                self.lone_threads.push(thread);
            }
        }
        // QEMU's own work goes with the guest's first CPU, away from the probe.
        if let Some(&first) = cores.first() {
            pin(Some(process), first)?;
        }
        self.monitor.ask("cont").map(drop)
    }

    fn await_init(&mut self, silent_seconds: u32) -> Result<(), Fault> {
        let silence = Duration::from_secs(silent_seconds.into());
        let deadline = Instant::now() + silence * SILENCES_PER_BOOT;
        while Instant::now() < deadline {
            let line = (self.agent.wire.line(silence))
                .map_err(|why| format!("{why} before it reached init"))?
                .ok_or_else(|| format!("the kernel printed nothing for {silent_seconds} s"))?;
            let line = line.trim_end();
            match (line.strip_prefix("@init ")).and_then(|said| said.split_once(' ')) {
                _ if line.strip_prefix(MARK) == Some("ready") => return Ok(()),
                Some(("failed", why)) => return Err(format!("our init {why}")),
                // The kernel adds a few of its own, such as TERM.
                Some(("unclaimed", word)) if self.command_line.contains(word) => {
                    self.unclaimed.push(word.to_owned());
                }
                _ => {}
            }
        }
        let most_seconds = silent_seconds * SILENCES_PER_BOOT;
        Err(format!("the kernel did not reach init in {most_seconds} s"))
    }

    /// With what QEMU itself has said, other than warnings.
    pub fn with_complaint(&self, why: Fault) -> Fault {
        let text = String::from_utf8_lossy(&end_of(&self.complaints)).into_owned();
        let lines = text.lines().filter(|line| !line.contains("warning: "));
        match &*Vec::from_iter(lines).join(" / ") {
            "" => why,
            complaint => format!("{why}; QEMU said \"{complaint}\""),
        }
    }
}
