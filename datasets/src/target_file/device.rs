//! The `[device]` table of a target file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::commands::{Connection, check_command, check_timeout};
use super::port::SIZES;
use super::values::{Params, number, only_keys, within};

/// The program's path on the host. It is always a whole argument.
pub const LOCAL: &str = "{local}";
/// Its path on the device, which has no character that a shell gives a meaning.
pub const REMOTE: &str = "{remote}";

const COUNTERS: [&str; 6] = [
    "pmccntr",
    "cntvct",
    "rdcycle",
    "rdtime",
    "rdtsc",
    "clock_gettime",
];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeviceTable {
    pub architecture: Architecture,
    /// The C compiler, and any arguments of its own.
    pub compiler: Option<Vec<String>>,
    /// Where the program goes on the device.
    #[serde(default = "usual_directory")]
    pub directory: String,
    /// Copies `{local}`, which is also its standard input, to `{remote}`.
    pub copy: Option<Vec<String>>,
    /// Starts `{remote}`, and connects its standard input and output.
    pub run: Option<Vec<String>>,
    /// In place of `copy` and `run`: a console with a logged-in shell.
    pub shell: Option<Connection>,
    /// For the copy, and for each answer of the device.
    #[serde(default = "number::<u32, 60>")]
    pub timeout_seconds: u32,
    /// The probe's core.
    pub core: Option<u32>,
    /// The sender's core, where it has one of its own.
    pub sender_core: Option<u32>,
    /// The counter, in place of the best that can be read.
    pub counter: Option<String>,
    /// How many rounds are summed into one sample.
    pub rounds: Option<u64>,
    /// Sizes that the device does not tell, or tells wrongly.
    #[serde(default)]
    pub sizes: Params,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Aarch64,
    Armv7,
    Riscv64,
    #[serde(rename = "x86_64")]
    X86_64,
}

fn usual_directory() -> String {
    "/tmp".to_owned()
}

impl DeviceTable {
    pub fn check(&self) -> Result<(), String> {
        self.check_commands()?;
        let plain = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
        let directory = &self.directory;
        if !directory.starts_with('/') || directory.len() > 100 || !directory.chars().all(plain) {
            return Err(format!(
                "`directory = {directory:?}` reaches the device's shell, so it must be an absolute \
                 path of at most 100 letters, digits, `.`, `_`, `-` or `/`"
            ));
        }
        check_timeout(self.timeout_seconds)?;
        within("rounds", self.rounds, 1000)?;
        if let Some(name) = self
            .counter
            .as_deref()
            .filter(|name| !COUNTERS.contains(name))
        {
            return Err(format!(
                "there is no counter `{name}`, only {}",
                COUNTERS.join(", ")
            ));
        }
        only_keys("`sizes` has no key", &self.sizes, SIZES)?;
        (self.sizes.iter()).try_for_each(|(key, &size)| within(key, size, 1 << 30))?;
        // A probe keeps three pointers in a line.
        match self.sizes.get("line_bytes") {
            Some(bytes) if !bytes.is_power_of_two() || !(32..=256).contains(bytes) => {
                Err(format!("`line_bytes = {bytes}` is not 32, 64, 128 or 256"))
            }
            _ => Ok(()),
        }
    }

    fn check_commands(&self) -> Result<(), String> {
        for (name, arguments) in [
            ("compiler", &self.compiler),
            ("copy", &self.copy),
            ("run", &self.run),
        ] {
            (arguments.iter()).try_for_each(|arguments| check_command(name, arguments, LOCAL))?;
        }
        let has = |words: &[String], word| words.iter().any(|text| text.contains(word));
        match (&self.shell, &self.copy, &self.run) {
            (Some(shell), None, None) => shell.check(LOCAL),
            (None, Some(copy), Some(run)) if has(copy, REMOTE) && has(run, REMOTE) => Ok(()),
            (None, Some(_), Some(_)) => Err(format!("`copy` and `run` must both name {REMOTE}")),
            (None, None, Some(run)) if has(run, LOCAL) && !has(run, REMOTE) => Ok(()),
            (None, None, Some(_)) => Err(format!("without `copy`, `run` must start {LOCAL}")),
            _ => Err("[device] needs either `run` with any `copy`, or `shell` alone".to_owned()),
        }
    }
}
