//! The `[vm]` table of a target file, and the scenarios' command lines.

use super::values::within;
use schemars::JsonSchema;
use serde::Deserialize;

/// RISC-V kernels keep 1,024 bytes and drop the rest. This leaves room for our own words.
const MAX_COMMAND_LINE_BYTES: usize = 900;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VmTable {
    pub accelerator: Accelerator,
    /// The program, where it is not `qemu-system-ARCHITECTURE` on the path.
    pub qemu: Option<String>,
    /// The memory of each virtual machine.
    pub memory_mib: u64,
    /// How long a booting kernel may print nothing.
    pub boot_seconds: u32,
    /// The same for the trial boot under KVM.
    pub trial_seconds: u32,
}

impl Default for VmTable {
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
pub enum Accelerator {
    /// KVM where a trial boot works, and otherwise software emulation.
    Auto,
    Kvm,
    /// Software emulation, which is untimed.
    Tcg,
}

impl VmTable {
    pub(super) fn check(&self) -> Result<(), String> {
        within("memory_mib", self.memory_mib, 1 << 20)?;
        within("boot_seconds", u64::from(self.boot_seconds), 3600)?;
        within("trial_seconds", u64::from(self.trial_seconds), 3600)
    }
}

pub(super) fn check_command_line(line: &str) -> Result<(), String> {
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
