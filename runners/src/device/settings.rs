//! The `[device]` table of a target file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::board::Line;
use crate::compiler::Compiler;
use crate::defaults::number;
use crate::linux::Architecture;
use crate::port::SIZES;
use crate::target_file::within;

/// The program's path on the host. It is always a whole argument.
pub(super) const LOCAL: &str = "{local}";
/// Its path on the device, which has no character that a shell gives a meaning.
pub(super) const REMOTE: &str = "{remote}";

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
#[schemars(rename = "Device")]
pub(crate) struct Settings {
    pub architecture: Architecture,
    /// The C compiler, and any arguments of its own.
    compiler: Option<Vec<String>>,
    /// Where the program goes on the device.
    #[serde(default = "usual_directory")]
    pub(super) directory: String,
    /// Copies `{local}`, which is also its standard input, to `{remote}`.
    pub(super) copy: Option<Vec<String>>,
    /// Starts `{remote}`, and connects its standard input and output.
    pub(super) run: Option<Vec<String>>,
    /// In place of `copy` and `run`: a console with a logged-in shell.
    pub(super) shell: Option<Line>,
    /// For the copy, and for each answer of the device.
    #[serde(default = "number::<u32, 60>")]
    pub(super) timeout_seconds: u32,
    /// The probe's core.
    core: Option<u32>,
    /// The sender's core, where it has one of its own.
    sender_core: Option<u32>,
    /// The counter, in place of the best that can be read.
    counter: Option<String>,
    /// How many rounds are summed into one sample.
    rounds: Option<u64>,
    /// Sizes that the device does not tell, or tells wrongly.
    #[serde(default)]
    sizes: BTreeMap<String, u64>,
}

/// What the user has settled, which tpbench would otherwise choose or find.
#[derive(Default)]
pub(crate) struct Tuning {
    pub core: Option<u32>,
    pub sender_core: Option<u32>,
    pub counter: Option<String>,
    pub rounds: Option<u64>,
    pub sizes: BTreeMap<String, u64>,
}

fn usual_directory() -> String {
    "/tmp".to_owned()
}

impl Settings {
    pub fn compiler(&self) -> Compiler {
        self.architecture.compiler(self.compiler.as_deref())
    }

    pub fn tuning(&self) -> Tuning {
        Tuning {
            core: self.core,
            sender_core: self.sender_core,
            counter: self.counter.clone(),
            rounds: self.rounds,
            sizes: self.sizes.clone(),
        }
    }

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
        within("timeout_seconds", Some(self.timeout_seconds.into()), 86_400)?;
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
        for (key, &size) in &self.sizes {
            if !SIZES.contains(&&**key) {
                return Err(format!(
                    "`sizes` has no key `{key}`, only {}",
                    SIZES.join(", ")
                ));
            }
            within(key, Some(size), 1 << 30)?;
        }
        // A probe keeps three pointers in a line.
        match self.sizes.get("line_bytes") {
            Some(bytes) if !bytes.is_power_of_two() || !(32..=256).contains(bytes) => {
                Err(format!("`line_bytes = {bytes}` is not 32, 64, 128 or 256"))
            }
            _ => Ok(()),
        }
    }

    fn check_commands(&self) -> Result<(), String> {
        let console = match &self.shell {
            Some(Line::Command(arguments)) => Some(arguments),
            _ => None,
        };
        for (name, arguments) in [
            ("compiler", self.compiler.as_ref()),
            ("copy", self.copy.as_ref()),
            ("run", self.run.as_ref()),
            ("command", console),
        ] {
            let Some(arguments) = arguments else { continue };
            if arguments.first().is_none_or(String::is_empty) {
                return Err(format!("`{name}` names no program"));
            }
            if arguments
                .iter()
                .any(|text| text != LOCAL && text.contains(LOCAL))
            {
                return Err(format!("in `{name}`, {LOCAL} must be a whole argument"));
            }
        }
        let has = |words: &[String], word| words.iter().any(|text| text.contains(word));
        match (&self.shell, &self.copy, &self.run) {
            (Some(Line::Serial { baud, .. }), None, None) => {
                within("baud", Some((*baud).into()), 12_000_000)
            }
            (Some(_), None, None) => Ok(()),
            (None, Some(copy), Some(run)) if has(copy, REMOTE) && has(run, REMOTE) => Ok(()),
            (None, Some(_), Some(_)) => Err(format!("`copy` and `run` must both name {REMOTE}")),
            (None, None, Some(run)) if has(run, LOCAL) && !has(run, REMOTE) => Ok(()),
            (None, None, Some(_)) => Err(format!("without `copy`, `run` must start {LOCAL}")),
            _ => Err("[device] needs either `run` with any `copy`, or `shell` alone".to_owned()),
        }
    }
}
