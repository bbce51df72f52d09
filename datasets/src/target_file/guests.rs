//! The `[guests]` table of a target file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::commands::{Connection, Hook, IMAGE_ARGUMENT, check_hooks};
use super::values::{Params, number, plain_name, within};

pub const MIB: u64 = 1 << 20;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GuestsTable {
    pub isa: GuestIsa,
    pub sync: GuestSync,
    /// Of each guest, from its load address on.
    #[serde(default = "number::<u64, 64>")]
    pub memory_mib: u64,
    /// The counter to try first.
    pub counter: Option<String>,
    /// Its rate, where the guest cannot tell and the host cannot ask.
    pub timer_hz: Option<u64>,
    /// Whether the guests run on this machine, and so have its caches and cores.
    #[serde(default)]
    pub on_this_machine: bool,
    /// Whether their code is translated, so that only the data caches are as they see them.
    #[serde(default)]
    pub translated: bool,
    /// With `sync = "clock"`, the guests first meet at the next multiple of this on their counter.
    #[serde(default = "number::<u64, 4000>")]
    pub meeting_ms: u64,
    /// With `sync = "clock"`, what a shared UART carries.
    #[serde(default = "number::<u64, 115_200>")]
    pub baud: u64,
    /// The hypervisor's name and release, and its image, for the record.
    pub hypervisor: Option<String>,
    pub hypervisor_file: Option<String>,
    /// Run around each job, where a console's command does not launch the guests itself.
    pub start: Option<Hook>,
    pub stop: Option<Hook>,
    /// Handed to every job, such as the sizes of the caches.
    #[serde(default)]
    pub params: Params,
    pub probe: Guest,
    pub sender: Guest,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Guest {
    pub load_address: u64,
    /// The kind of its UART, such as `16550` or `pl011`.
    pub uart: String,
    #[serde(default)]
    pub uart_address: u64,
    /// The sender has none if it shares the probe's.
    pub console: Option<Connection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GuestIsa {
    X86_64,
    Aarch64,
    Riscv64,
}

/// How the guests agree on when a batch begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GuestSync {
    /// The host compares their counters through their consoles.
    Console,
    /// They read one counter.
    Clock,
    /// There is no hypervisor, and they call each other on one core.
    Call,
}

impl GuestsTable {
    pub fn check(&self) -> Result<(), String> {
        within("memory_mib", self.memory_mib, 1024)?;
        within("timer_hz", self.timer_hz, 100_000_000_000)?;
        within("meeting_ms", self.meeting_ms, 600_000)?;
        within("baud", self.baud, 1_000_000_000)?;
        self.counter.iter().try_for_each(|name| plain_name(name))?;
        check_hooks(
            &[("start", &self.start), ("stop", &self.stop)],
            IMAGE_ARGUMENT,
        )?;
        for guest in [&self.probe, &self.sender] {
            plain_name(&guest.uart)?;
            within("load_address", guest.load_address, 1 << 40)?;
            if guest.load_address % (2 * MIB) != 0 {
                return Err("a `load_address` must be a multiple of 2 MiB".to_owned());
            }
            (guest.console.iter()).try_for_each(|console| console.check(IMAGE_ARGUMENT))?;
        }
        let apart =
            self.probe.load_address.abs_diff(self.sender.load_address) >= self.memory_mib * MIB;
        let fault = match (&self.probe.console, &self.sender.console, self.sync) {
            (None, ..) => "[guests.probe] needs a `console`",
            (Some(line), ..) if !matches!(line, Connection::Command(_)) && self.start.is_none() => {
                "nothing launches the guests: add a `start` hook, or give a console a `command`"
            }
            (_, None, GuestSync::Console) => {
                "`sync = \"console\"` needs a `console` for each guest; guests that share one need `sync = \"clock\"`"
            }
            (.., GuestSync::Call) if !apart => {
                "with `sync = \"call\"`, the load addresses must lie `memory_mib` apart"
            }
            _ => return Ok(()),
        };
        Err(fault.to_owned())
    }
}
