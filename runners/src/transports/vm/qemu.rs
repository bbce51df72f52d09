//! The command that starts QEMU on the user's kernel.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use tpbench_datasets::{Error, VmTable};

use super::monitor::Monitor;
use crate::boards::virtual_machine::VirtualMachine;
use crate::toolchain::linux::Toolchain;
use crate::transports::child::{inherit, path_of};
use crate::transports::pipes::Pipes;

/// No devices but the serial port, so that none interrupts. The guest waits until it is pinned.
const ARGUMENTS: &str = "-nodefaults -no-user-config -nic none -display none -serial stdio \
                         -no-reboot -S -mon chardev=monitor,mode=control";
const EMULATED_CPUS: usize = 2;

/// All that the virtual machines of one run have in common.
pub struct QemuCommand {
    pub settings: VmTable,
    pub machine: &'static VirtualMachine,
    pub kernel: File,
    pub initramfs: File,
    /// Under KVM, the host's core for each of the guest's CPUs. `None` is software emulation.
    pub pinned_to: Option<Vec<u32>>,
}

impl QemuCommand {
    pub fn cpus(&self) -> usize {
        self.pinned_to.as_ref().map_or(EMULATED_CPUS, Vec::len)
    }

    fn program(&self) -> String {
        let usual = || {
            format!(
                "qemu-system-{}",
                Toolchain::of(self.machine.architecture).name
            )
        };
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
            .args(["-kernel", &path_of(&self.kernel)])
            .args(["-initrd", &path_of(&self.initramfs)])
            .args(["-append", command_line.trim_start()])
            .args([
                "-chardev",
                &format!("socket,id=monitor,fd={}", monitor.as_raw_fd()),
            ])
            .args(ARGUMENTS.split(' '));
        inherit(&mut command, &self.kernel);
        inherit(&mut command, &self.initramfs);
        inherit(&mut command, monitor);
        command
    }

    /// The guest waits until the monitor lets it go. What QEMU itself says goes to `complaints`.
    pub fn spawn(&self, command_line: &str, complaints: &File) -> Result<(Pipes, Monitor), Error> {
        let spawn = || {
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = self.command(command_line, &theirs);
            let mut pipes = Pipes::spawn(command.stderr(complaints.try_clone()?), "QEMU")?;
            pipes.on_exit = "the virtual machine stopped";
            Ok((pipes, Monitor::new(ours, self.settings.boot_seconds)?))
        };
        spawn().map_err(|error| self.cannot_run(error))
    }
}
