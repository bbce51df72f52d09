//! The `[vm]` table of a target file, and the scenarios' command lines.

use schemars::JsonSchema;
use serde::Deserialize;
use tpbench_datasets::Transport;

use crate::port::Port;
use crate::target_file::within;
use crate::{Error, TargetFile};

/// RISC-V kernels keep 1,024 bytes and drop the rest. This leaves room for our own words.
const MAX_COMMAND_LINE_BYTES: usize = 900;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Vm")]
pub(crate) struct Settings {
    pub(super) accelerator: Accelerator,
    /// The program, where it is not `qemu-system-ARCHITECTURE` on the path.
    pub(super) qemu: Option<String>,
    /// The memory of each virtual machine.
    pub(super) memory_mib: u64,
    /// How long a booting kernel may print nothing.
    pub(super) boot_seconds: u32,
    /// The same for the trial boot under KVM.
    pub(super) trial_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            accelerator: Accelerator::Auto,
            qemu: None,
            memory_mib: 1024,
            boot_seconds: 30,
            trial_seconds: 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Accelerator {
    /// KVM where a trial boot works, and otherwise software emulation.
    Auto,
    Kvm,
    /// Software emulation, which is untimed.
    Tcg,
}

impl Settings {
    pub(super) fn of(file: &TargetFile) -> Self {
        file.vm.clone().unwrap_or_default()
    }
}

/// Any other port would ignore these keys, and measure no defence under a defence's name.
pub(crate) fn check_file(file: &TargetFile) -> Result<(), String> {
    let mut lines = (file.scenarios.iter())
        .map(|scenario| &scenario.command_line)
        .filter(|line| !line.is_empty());
    if !matches!(file.port, Port::LinuxVm) {
        return match file.vm.is_some() || lines.next().is_some() {
            true => Err("only the linux-vm port takes a [vm] or a `command_line`".to_owned()),
            false => Ok(()),
        };
    }
    if file.timing.is_some() {
        return Err("on linux-vm, `accelerator` under [vm] decides the timing".to_owned());
    }
    let settings = Settings::of(file);
    within("memory_mib", Some(settings.memory_mib), 1 << 20)?;
    within("boot_seconds", Some(settings.boot_seconds.into()), 3600)?;
    within("trial_seconds", Some(settings.trial_seconds.into()), 3600)?;
    lines.try_for_each(|line| check_command_line(line))
}

fn check_command_line(line: &str) -> Result<(), String> {
    let fault = if line.len() > MAX_COMMAND_LINE_BYTES {
        &format!("is longer than {MAX_COMMAND_LINE_BYTES} bytes")
    } else if !line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        "must be one line of printable ASCII"
    } else if line.split(' ').any(|word| word == "--") {
        "has `--`, after which the kernel reads no more"
    } else if line.matches('"').count() % 2 == 1 {
        "has a quote that is not closed"
    } else {
        return Ok(());
    };
    Err(format!("a `command_line` {fault}"))
}

/// A run records software emulation as `--on qemu`, which makes its plan untimed.
pub(crate) fn transport(
    file: &TargetFile,
    on: Option<Transport>,
) -> Result<Option<Transport>, Error> {
    match (on, Settings::of(file).accelerator) {
        (Some(Transport::Model | Transport::Board), _) => Err(Error::usage(
            format!("{} runs only under QEMU", file.name),
            "leave --on out, or give --on qemu for software emulation",
        )),
        (Some(Transport::Qemu), Accelerator::Kvm) => Err(Error::usage(
            format!(
                "--on qemu asks for software emulation, and {} for KVM",
                file.name
            ),
            "leave --on out, or change `accelerator` under [vm]",
        )),
        (None, Accelerator::Tcg) => Ok(Some(Transport::Qemu)),
        (on, _) => Ok(on),
    }
}
