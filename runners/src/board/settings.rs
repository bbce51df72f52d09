//! The `[board]` table of a target file.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::ops::Range;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use tpbench_datasets::Timing;

use crate::defaults::number;
use crate::target_file::within;

/// An argument that stands for the image's path.
pub(super) const IMAGE_ARGUMENT: &str = "{image}";
/// The room that an image may take at U-Boot's load address.
pub(super) const IMAGE_ROOM_BYTES: u64 = 16 << 20;
/// RAM that neither the image's segments nor U-Boot, at the top, occupy.
const FREE_RAM: [Range<u64>; 2] = [0x1010_0000..0x2000_0000, 0x2100_0000..0x4e00_0000];
const DAY_SECONDS: u64 = 86_400;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(default = "hardware")]
    pub timing: Timing,
    /// How often a job that meets a fault is started again.
    #[serde(default = "number::<u32, 2>")]
    pub retries: u32,
    /// For every hook, and for a console's command.
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    pub(super) acquire: Option<Hook>,
    pub(super) upload: Option<Hook>,
    pub(super) power: Option<Hook>,
    pub(super) release: Option<Hook>,
    pub(super) console: Line,
    pub(super) uboot: Option<UBoot>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hook {
    pub run: Vec<String>,
    #[serde(default = "number::<u32, 60>")]
    pub timeout_seconds: u32,
}

/// Where the console is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub(crate) enum Line {
    Serial {
        device: PathBuf,
        #[serde(default = "number::<u32, 115_200>")]
        baud: u32,
    },
    Tcp(String),
    Telnet(String),
    Command(Vec<String>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct UBoot {
    #[serde(default = "usual_prompt")]
    pub prompt: String,
    /// What stops a keyed autoboot.
    pub stop_word: Option<String>,
    #[serde(default = "number::<u32, 0x1200_0000>")]
    pub address: u32,
    /// For the prompt to come, and for each command.
    #[serde(default = "number::<u32, 60>")]
    pub timeout_seconds: u32,
    /// Without it the image goes over the console.
    pub tftp: Option<Tftp>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Tftp {
    pub file: String,
    pub server_ip: Option<Ipv4Addr>,
    pub board_ip: Option<Ipv4Addr>,
    #[serde(default)]
    pub dhcp: bool,
}

fn hardware() -> Timing {
    Timing::Hardware
}

fn usual_prompt() -> String {
    "=> ".to_owned()
}

impl Settings {
    pub fn check(&self) -> Result<(), String> {
        if self.timing == Timing::Rtl {
            return Err("a board's `timing` is `hardware`, `model` or `untimed`".to_owned());
        }
        if self.retries > 10 {
            return Err(format!("`retries = {}` is more than 10", self.retries));
        }
        for (name, value) in &self.env {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(format!("{name:?} in `env` cannot be put in an environment"));
            }
        }
        for (name, hook) in [
            ("acquire", &self.acquire),
            ("upload", &self.upload),
            ("power", &self.power),
            ("release", &self.release),
        ] {
            hook.iter().try_for_each(|hook| hook.check(name))?;
        }
        self.console.check()?;
        match &self.uboot {
            Some(uboot) if uboot.tftp.is_some() && self.upload.is_none() => {
                Err("`tftp` needs an `upload` hook that puts the image on the server".to_owned())
            }
            Some(uboot) => uboot.check(),
            None if self.power.is_some() || matches!(self.console, Line::Command(_)) => Ok(()),
            None => Err("nothing starts the image: add [board.uboot] or a `power` hook".to_owned()),
        }
    }
}

impl Hook {
    pub fn check(&self, name: &str) -> Result<(), String> {
        check_arguments(name, &self.run)?;
        check_timeout(self.timeout_seconds)
    }
}

impl Line {
    pub fn check(&self) -> Result<(), String> {
        match self {
            Line::Serial { baud, .. } => within("baud", Some((*baud).into()), 12_000_000)?,
            Line::Tcp(address) | Line::Telnet(address) => match address.rsplit_once(':') {
                Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => {}
                _ => return Err(format!("the console {address:?} is not HOST:PORT")),
            },
            Line::Command(arguments) => check_arguments("command", arguments)?,
        }
        Ok(())
    }
}

impl UBoot {
    fn check(&self) -> Result<(), String> {
        check_timeout(self.timeout_seconds)?;
        if self.prompt.trim().is_empty() {
            return Err("`prompt` is empty".to_owned());
        }
        let start = u64::from(self.address);
        let fits = |free: &Range<u64>| free.start <= start && start + IMAGE_ROOM_BYTES <= free.end;
        if !FREE_RAM.iter().any(fits) || start % 64 != 0 {
            return Err(format!(
                "`address = {start:#x}` must be a multiple of 64 from 0x10100000 to 0x1f000000, or \
                 from 0x21000000 to 0x4d000000, to be clear of the kernel, its loader and U-Boot"
            ));
        }
        if let Some(word) = &self.stop_word {
            check_word("stop_word", word)?;
        }
        let mut files = self.tftp.iter();
        files.try_for_each(|tftp| check_word("file", &tftp.file))
    }
}

fn check_timeout(seconds: u32) -> Result<(), String> {
    within("timeout_seconds", Some(seconds.into()), DAY_SECONDS)
}

/// U-Boot's shell gives none of these characters a meaning.
fn check_word(key: &str, word: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
    if (1..=127).contains(&word.len()) && word.chars().all(plain) && !word.starts_with('-') {
        return Ok(());
    }
    Err(format!(
        "`{key} = {word:?}` is typed into U-Boot, so it must be 1 to 127 letters, digits, `.`, \
         `_`, `/` or inner `-`"
    ))
}

fn check_arguments(name: &str, arguments: &[String]) -> Result<(), String> {
    if arguments.first().is_none_or(String::is_empty) {
        return Err(format!("`{name}` names no program"));
    }
    // Inside a longer argument, the path could end up in a shell's line.
    let splices = |text: &String| text != IMAGE_ARGUMENT && text.contains(IMAGE_ARGUMENT);
    if arguments.iter().any(splices) {
        return Err(format!(
            "in `{name}`, {IMAGE_ARGUMENT} must be a whole argument; a script can read $TPBENCH_IMAGE"
        ));
    }
    Ok(())
}
