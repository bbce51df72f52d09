//! The user's commands and consoles, which several tables name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{DAY_SECONDS, number, within};

/// An argument that stands for the image's path.
pub const IMAGE_ARGUMENT: &str = "{image}";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    pub run: Vec<String>,
    #[serde(default = "number::<u32, 60>")]
    pub timeout_seconds: u32,
}

/// Where the console is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub enum Connection {
    Serial {
        device: PathBuf,
        #[serde(default = "number::<u32, 115_200>")]
        baud: u32,
    },
    Tcp(String),
    Telnet(String),
    Command(Vec<String>),
}

impl Hook {
    /// The same, with each argument changed.
    pub fn map(&self, change: impl Fn(&String) -> String) -> Self {
        Self {
            run: self.run.iter().map(change).collect(),
            ..*self
        }
    }
}

impl Connection {
    /// The same, with each argument of a command changed.
    pub fn map(&self, change: impl Fn(&String) -> String) -> Self {
        match self {
            Self::Command(arguments) => Self::Command(arguments.iter().map(change).collect()),
            other => other.clone(),
        }
    }

    /// Empty unless it is a command.
    pub fn arguments(&self) -> &[String] {
        match self {
            Self::Command(arguments) => arguments,
            _ => &[],
        }
    }

    /// `whole` is as in [`check_command`].
    pub(super) fn check(&self, whole: &str) -> Result<(), String> {
        match self {
            Self::Serial { baud, .. } => within("baud", u64::from(*baud), 12_000_000),
            Self::Tcp(address) | Self::Telnet(address) => match address.rsplit_once(':') {
                Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(()),
                _ => Err(format!("the console {address:?} is not HOST:PORT")),
            },
            Self::Command(arguments) => check_command("command", arguments, whole),
        }
    }
}

/// `whole` stands for a path or a job. Inside a longer argument, that could end up in a shell's line.
pub(super) fn check_command(name: &str, arguments: &[String], whole: &str) -> Result<(), String> {
    if (arguments.first()).is_none_or(|first| first.is_empty() || first == "{job}") {
        return Err(format!("`{name}` names no program"));
    }
    let remedy = match whole {
        IMAGE_ARGUMENT => "; a script can read $TPBENCH_IMAGE",
        _ => "",
    };
    match (arguments.iter()).any(|text| text != whole && text.contains(whole)) {
        true => Err(format!(
            "in `{name}`, {whole} must be a whole argument{remedy}"
        )),
        false => Ok(()),
    }
}

pub(super) fn check_hooks(hooks: &[(&str, &Option<Hook>)], whole: &str) -> Result<(), String> {
    for (name, hook) in hooks {
        let Some(hook) = hook else { continue };
        check_command(name, &hook.run, whole)?;
        check_timeout(hook.timeout_seconds)?;
    }
    Ok(())
}

pub(super) fn check_timeout(seconds: u32) -> Result<(), String> {
    within("timeout_seconds", u64::from(seconds), DAY_SECONDS)
}

pub(super) fn check_env(env: &BTreeMap<String, String>) -> Result<(), String> {
    for (name, value) in env {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(format!("{name:?} in `env` cannot be put in an environment"));
        }
    }
    Ok(())
}
