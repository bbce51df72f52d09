//! A guest for each command line. Only one runs at a time, and the others are stopped.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::guest::{Guest, NoBoot, Session};
use super::qemu::Launcher;
use crate::run::locked;
use crate::{Error, Scenario};

/// Linux goes on with some of its start-up, such as calibrating its clock, after init has begun.
const SETTLING: Duration = Duration::from_secs(2);

pub(super) struct Fleet {
    pub launcher: Launcher,
    /// The last is the one that runs.
    guests: Mutex<Vec<Guest>>,
}

impl Fleet {
    pub fn new(launcher: Launcher) -> Self {
        Self {
            launcher,
            guests: Mutex::default(),
        }
    }

    /// Starts a job under this scenario's command line, and boots that first if need be.
    pub fn start(
        &self,
        scenario: &Scenario,
        job: &str,
        stall_seconds: u32,
    ) -> Result<Session<'_>, Error> {
        Ok(Session::start(self.wake(scenario)?, job, stall_seconds))
    }

    /// The words of this scenario's command line that the kernel passed on to init.
    pub fn unclaimed(&self, scenario: &Scenario) -> Result<Vec<String>, Error> {
        let guests = self.wake(scenario)?;
        Ok((guests.last()).map_or_else(Vec::new, |guest| guest.unclaimed.clone()))
    }

    fn wake(&self, scenario: &Scenario) -> Result<MutexGuard<'_, Vec<Guest>>, Error> {
        let mut guests = locked(&self.guests);
        // A guest that does not obey is ended, and booted again when it is next wanted.
        if guests
            .last_mut()
            .is_some_and(|last| last.command_line != scenario.command_line && last.stop().is_err())
        {
            guests.pop();
        }
        let found = (guests.iter()).position(|guest| guest.command_line == scenario.command_line);
        let woken = found
            .map(|at| guests.remove(at))
            .and_then(|mut guest| guest.go_on().is_ok().then_some(guest));
        guests.push(woken.map_or_else(|| self.boot(scenario), Ok)?);
        Ok(guests)
    }

    fn boot(&self, scenario: &Scenario) -> Result<Guest, Error> {
        let launcher = &self.launcher;
        let booted = Guest::boot(
            launcher,
            &scenario.command_line,
            launcher.settings.boot_seconds,
        )?;
        let guest = booted.map_err(|NoBoot { why, console }| {
            let (how, otherwise) = match launcher.pinned_to {
                Some(_) => (" under KVM", "; a new run with --on qemu does without KVM"),
                None => ("", ""),
            };
            Error::target(
                format!("cannot boot `{}`{how}: {why}{console}", scenario.name),
                format!(
                    "check the scenario's `command_line`, and that the kernel has initramfs support and \
                     the driver of {} built in (docs/linux-vm.md){otherwise}",
                    launcher.machine.console
                ),
            )
        })?;
        if launcher.pinned_to.is_some() {
            thread::sleep(SETTLING);
        }
        Ok(guest)
    }
}
