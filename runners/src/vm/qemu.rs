//! One QEMU process: its command, its threads, and its serial console as lines.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, set_parent_process_death_signal};
use rustix::thread::{CpuSet, sched_setaffinity};

use super::image::Machine;
use super::monitor::Monitor;
use super::settings::Settings;
use crate::Error;

/// No devices but the serial port, so that none interrupts. The guest waits until it is pinned.
const ARGUMENTS: &str = "-nodefaults -no-user-config -nic none -display none -serial stdio \
                         -no-reboot -S -mon chardev=monitor,mode=control";
/// Far longer than any record. It bounds what a console without line feeds can make us keep.
const MAX_LINE_BYTES: usize = 1 << 16;
const COMPLAINT_BYTES: usize = 1024;
const EMULATED_CPUS: usize = 2;

/// All that the virtual machines of one run have in common.
pub(super) struct Launcher {
    pub settings: Settings,
    pub machine: &'static Machine,
    pub kernel: File,
    pub initramfs: File,
    /// Under KVM, the host's core for each of the guest's CPUs. `None` is software emulation.
    pub pinned_to: Option<Vec<u32>>,
}

/// It leaves nothing behind, and cannot change between two boots.
pub(super) fn memory_file(bytes: &[u8]) -> Result<File, Error> {
    let write = || {
        let mut file = File::from(memfd_create("tpbench", MemfdFlags::CLOEXEC)?);
        file.write_all(bytes).map(|()| file)
    };
    write().map_err(|error: io::Error| {
        Error::target(
            format!("cannot make a file in memory for QEMU: {error}"),
            "free some memory, and allow memfd_create in the container",
        )
    })
}

impl Launcher {
    pub fn cpus(&self) -> usize {
        self.pinned_to.as_ref().map_or(EMULATED_CPUS, Vec::len)
    }

    fn program(&self) -> String {
        let usual = || format!("qemu-system-{}", self.machine.architecture.name());
        self.settings.qemu.clone().unwrap_or_else(usual)
    }

    fn cannot_run(&self, error: io::Error) -> Error {
        Error::target(
            format!("cannot run {}: {error}", self.program()),
            format!(
                "install it (on Debian, `apt install {}`), or name it with `qemu` under [vm]",
                self.machine.package
            ),
        )
    }

    /// The first line of its `--version`.
    pub fn version(&self) -> Result<String, Error> {
        let mut command = Command::new(self.program());
        let output = command.arg("--version").stdin(Stdio::null()).output();
        let output = output.map_err(|error| self.cannot_run(error))?;
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(text.lines().next().unwrap_or_default().to_owned())
    }

    fn command(&self, command_line: &str, monitor: &UnixStream) -> Command {
        let files = [
            self.kernel.as_raw_fd(),
            self.initramfs.as_raw_fd(),
            monitor.as_raw_fd(),
        ];
        let [kernel, initramfs, monitor] = files;
        // Ours come last, where they prevail. With `panic=-1`, a panic ends QEMU.
        let console = self.machine.console;
        let command_line = format!("{command_line} console={console} panic=-1 rdinit=/init");
        let mut command = Command::new(self.program());
        match self.pinned_to {
            // The host's page faults would be charged to whichever trial first touched a page.
            Some(_) => command.args([
                "-accel",
                "kvm",
                "-cpu",
                self.machine.kvm_cpu,
                "-mem-prealloc",
            ]),
            None => command.args(["-accel", "tcg", "-cpu", self.machine.emulated_cpu]),
        };
        command
            .args(["-machine", self.machine.board])
            .args(["-smp", &self.cpus().to_string()])
            .args(["-m", &format!("{}M", self.settings.memory_mib)])
            .args(["-kernel", &format!("/proc/self/fd/{kernel}")])
            .args(["-initrd", &format!("/proc/self/fd/{initramfs}")])
            .args(["-append", command_line.trim_start()])
            .args(["-chardev", &format!("socket,id=monitor,fd={monitor}")])
            .args(ARGUMENTS.split(' '));
        let inherit = move || {
            for file in files {
                // SAFETY: the caller keeps all three open until the process has started.
                fcntl_setfd(unsafe { BorrowedFd::borrow_raw(file) }, FdFlags::empty())?;
            }
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        };
        // SAFETY: the closure makes only system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(inherit) };
        // In its own group, Ctrl-C does not reach it first and get stored as a stall.
        command.process_group(0);
        command
    }

    /// The guest waits for `Qemu::begin`. QEMU ends when it is dropped, or when this thread does.
    pub fn spawn(&self, command_line: &str) -> Result<Qemu, Error> {
        let complaints = memory_file(&[])?;
        let spawn = || {
            let (ours, theirs) = UnixStream::pair()?;
            let monitor = Monitor::new(ours, self.settings.boot_seconds)?;
            let mut child = (self.command(command_line, &theirs))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(complaints.try_clone()?)
                .spawn()?;
            let pipes = child.stdin.take().zip(child.stdout.take());
            let (input, output) = pipes.expect("both were piped");
            Ok(Qemu {
                child,
                input,
                output,
                unread: Vec::new(),
                complaints,
                monitor,
                lone_threads: Vec::new(),
            })
        };
        spawn().map_err(|error| self.cannot_run(error))
    }
}

pub(super) struct Qemu {
    child: Child,
    input: ChildStdin,
    output: ChildStdout,
    unread: Vec<u8>,
    complaints: File,
    pub monitor: Monitor,
    /// The threads of the guest's CPUs that have a core to themselves.
    pub lone_threads: Vec<i32>,
}

/// Why no line came.
pub(super) enum Silence {
    TooLong,
    Ended,
}

fn pin(thread: Option<Pid>, core: u32) -> io::Result<()> {
    let mut cores = CpuSet::new();
    cores.set(core as usize);
    let thread = thread.ok_or_else(|| io::Error::other("a CPU has no thread"))?;
    Ok(sched_setaffinity(Some(thread), &cores)?)
}

impl Qemu {
    /// Pins the guest's CPUs to these cores, and lets it boot.
    pub fn begin(&mut self, cores: &[u32]) -> io::Result<()> {
        self.monitor.ask("qmp_capabilities")?;
        for (thread, &core) in self.monitor.cpu_threads()?.into_iter().zip(cores) {
            pin(Pid::from_raw(thread.max(0)), core)?;
            if core != cores[0] || cores.len() == 1 {
                self.lone_threads.push(thread);
            }
        }
        // QEMU's own work goes with the guest's first CPU, away from the probe.
        if let Some(&first) = cores.first() {
            pin(Some(Pid::from_child(&self.child)), first)?;
        }
        self.monitor.ask("cont").map(drop)
    }

    pub fn say(&mut self, line: &str) {
        // If QEMU has ended, `line` says so.
        let _ = self.input.write_all(format!("{line}\n").as_bytes());
    }

    /// The next line, without its ending. It is empty if what came ends no line, so that the caller
    /// regains control whatever the kernel prints.
    pub fn line(&mut self, silent_seconds: u32) -> Result<String, Silence> {
        let end = |unread: &[u8]| {
            let end = unread.iter().position(|&byte| byte == b'\n');
            end.or((unread.len() > MAX_LINE_BYTES).then_some(MAX_LINE_BYTES))
        };
        if end(&self.unread).is_none() {
            self.read(silent_seconds)?;
        }
        let count = end(&self.unread).map_or(0, |end| end + 1);
        let line: Vec<_> = self.unread.drain(..count).collect();
        Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    }

    /// Counts seconds one at a time, so that time spent suspended is not taken for silence.
    fn read(&mut self, silent_seconds: u32) -> Result<(), Silence> {
        let second = Timespec {
            tv_sec: 1,
            tv_nsec: 0,
        };
        let has_output = |_| {
            let mut files = [PollFd::new(&self.output, PollFlags::IN)];
            !matches!(poll(&mut files, Some(&second)), Ok(0) | Err(Errno::INTR))
        };
        if !(0..silent_seconds).any(has_output) {
            return Err(Silence::TooLong);
        }
        let mut bytes = [0; 4096];
        let Ok(count @ 1..) = self.output.read(&mut bytes) else {
            return Err(Silence::Ended);
        };
        self.unread.extend(&bytes[..count]);
        Ok(())
    }

    /// What QEMU itself has said, other than warnings.
    pub fn complaint(&self) -> Option<String> {
        let size = self.complaints.metadata().ok()?.len();
        let mut bytes = [0; COMPLAINT_BYTES];
        let start = size.saturating_sub(COMPLAINT_BYTES as u64);
        let count = self.complaints.read_at(&mut bytes, start).ok()?;
        let text = String::from_utf8_lossy(&bytes[..count]);
        let lines = text.lines().skip(usize::from(start > 0));
        let lines: Vec<_> = lines.filter(|line| !line.contains("warning: ")).collect();
        (!lines.is_empty()).then(|| lines.join(" / "))
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        // The guest has no disk, so there is nothing to shut down.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
