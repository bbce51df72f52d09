//! The `[board]` table of a target file.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use super::commands::{Connection, Hook, IMAGE_ARGUMENT, check_env, check_hooks, check_timeout};
use super::values::number;
use crate::Timing;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoardTable {
    #[serde(default = "hardware")]
    pub timing: Timing,
    /// How often a job that meets a fault is started again.
    #[serde(default = "number::<u32, 2>")]
    pub retries: u32,
    /// For every hook, and for a console's command.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub acquire: Option<Hook>,
    pub upload: Option<Hook>,
    pub power: Option<Hook>,
    pub release: Option<Hook>,
    pub console: Connection,
    pub uboot: Option<UBoot>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UBoot {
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
pub struct Tftp {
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

impl BoardTable {
    pub fn check(&self) -> Result<(), String> {
        if self.timing == Timing::Rtl {
            return Err("a board's `timing` is `hardware`, `model` or `untimed`; RTL has a [simulator] table".to_owned());
        }
        if self.retries > 10 {
            return Err(format!("`retries = {}` is more than 10", self.retries));
        }
        check_env(&self.env)?;
        let hooks = [
            ("acquire", &self.acquire),
            ("upload", &self.upload),
            ("power", &self.power),
            ("release", &self.release),
        ];
        check_hooks(&hooks, IMAGE_ARGUMENT)?;
        self.console.check(IMAGE_ARGUMENT)?;
        match &self.uboot {
            Some(uboot) if uboot.tftp.is_some() && self.upload.is_none() => {
                Err("`tftp` needs an `upload` hook that puts the image on the server".to_owned())
            }
            Some(uboot) => uboot.check(),
            None if self.power.is_some() || matches!(self.console, Connection::Command(_)) => {
                Ok(())
            }
            None => Err("nothing starts the image: add [board.uboot] or a `power` hook".to_owned()),
        }
    }
}

impl UBoot {
    fn check(&self) -> Result<(), String> {
        check_timeout(self.timeout_seconds)?;
        if self.prompt.trim().is_empty() {
            return Err("`prompt` is empty".to_owned());
        }
        if let Some(word) = &self.stop_word {
            check_word("stop_word", word)?;
        }
        let mut files = self.tftp.iter();
        files.try_for_each(|tftp| check_word("file", &tftp.file))
    }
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
