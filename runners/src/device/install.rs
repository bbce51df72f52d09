//! Puts the program on the device, and starts it there as the agent.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use super::AGENT;
use super::settings::{LOCAL, REMOTE, Settings};
use super::shell::Shell;
use super::wire::Wire;
use crate::Error;
use crate::board::{Context, Hook, Line, Link, check_signals};

/// `folder` is the run's own, and has a name that no other run has.
pub(super) fn install(settings: &Settings, program: &[u8], folder: &Path) -> Result<Wire, Error> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let remote = format!("{}/{name}.probe", settings.directory.trim_end_matches('/'));
    let local = folder.join("probe");
    fs::write(&local, program)
        .and_then(|()| fs::set_permissions(&local, Permissions::from_mode(0o755)))
        .map_err(Error::no_room)?;
    let context = Context {
        image: &local,
        env: &BTreeMap::new(),
    };
    let fill = |arguments: &[String]| -> Vec<String> {
        let fill = |text: &String| match &**text {
            LOCAL => local.display().to_string(),
            text => text.replace(REMOTE, &remote),
        };
        arguments.iter().map(fill).collect()
    };
    let by_hand = |fault| {
        Error::target(
            fault,
            "try that command by hand; it must ask for no password",
        )
    };
    if let Some(copy) = &settings.copy {
        let hook = Hook {
            run: fill(copy),
            timeout_seconds: settings.timeout_seconds,
        };
        let input = File::open(&local).map_err(Error::no_room)?;
        let copied = context.run_with(input.into(), "copy", &hook, check_signals);
        copied.map_err(by_hand)?;
    }
    let Some(line) = &settings.shell else {
        let mut run = fill(settings.run.as_deref().unwrap_or_default());
        run.push(AGENT.to_owned());
        let link = Link::open(&Line::Command(run), context);
        return link.map(Wire::new).map_err(by_hand);
    };
    let help = "the console needs a logged-in shell at its prompt, with the tools that docs/devices.md lists";
    let link = Link::open(line, context).map_err(|fault| Error::target(fault, help))?;
    let mut wire = Wire::new(link);
    let patience = Duration::from_secs(settings.timeout_seconds.into());
    match Shell::new(&mut wire, patience).install(program, &remote) {
        Ok(()) => Ok(wire),
        Err(fault) => Err(Error::target(wire.explain(&fault), help)),
    }
}
