//! A board in somebody's lab, reached through their commands and a console.

mod connect;
mod dialogue;
mod hook;
mod link;
mod retry;
mod session;
mod settings;
mod signals;
mod telnet;
mod uboot;
mod watch;
mod ymodem;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use crate::{Console, Error};
pub(crate) use dialogue::Dialogue;
pub(crate) use hook::Context;
pub(crate) use link::Link;
pub(crate) use retry::{Attempt, persist, persist_with, retried, retried_seed};
use session::Session;
use settings::IMAGE_ROOM_BYTES;
pub(crate) use settings::{Hook, Line, Settings};
pub(crate) use signals::Deferral;
use uboot::Loader;

/// What went wrong in one boot, of a board or of guests. Another may fare better.
pub(crate) type Fault = String;

pub(crate) fn check_signals() -> Result<(), Fault> {
    match signals::is_pending() {
        true => Err("interrupted".to_owned()),
        false => Ok(()),
    }
}

/// An interrupt is an error, so that it is never retried, and unwinds to the release.
pub(crate) fn check_interrupt() -> Result<(), Error> {
    check_signals().map_err(|why| Error::target(why, "finished results are kept for --resume"))
}

/// It is ours from `acquire` until it is dropped.
pub(crate) struct Board {
    pub settings: Settings,
    image: PathBuf,
    _folder: TempDir,
    /// Last, since dropping it may end the process.
    _deferral: Deferral,
}

impl Board {
    pub fn acquire(settings: &Settings) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("tpbench-").map_err(Error::no_room)?;
        // From here on it is released, since a hook that fails may have got halfway.
        let board = Self {
            settings: settings.clone(),
            image: folder.path().join("tpbench.elf"),
            _folder: folder,
            _deferral: Deferral::begin(),
        };
        let hook = settings.acquire.as_ref();
        let acquired = board.context().run("acquire", hook, check_signals);
        acquired.map_err(|fault| {
            let help = "check that the board is free, and try that command by hand";
            Error::target(fault, help)
        })?;
        Ok(board)
    }

    /// Starts the image, whose records bear `tag` and should come at least once in `patience`.
    pub fn boot(
        &self,
        image: &[u8],
        tag: u32,
        patience: Duration,
    ) -> Result<Box<dyn Console>, Error> {
        check_interrupt()?;
        if self.settings.uboot.is_some() && image.len() as u64 > IMAGE_ROOM_BYTES {
            return Err(Error::usage(
                "the image is larger than the 16 MiB that are kept for it at U-Boot's `address`",
                "strip the kernel, or load the image with a hook",
            ));
        }
        fs::write(&self.image, image).map_err(Error::no_room)?;
        let mut transcript = Vec::new();
        let started = self.start(image, &mut transcript);
        Ok(Box::new(Session::new(started, transcript, tag, patience)))
    }

    /// The console, and what came after U-Boot's last command if U-Boot started the image.
    fn start(
        &self,
        image: &[u8],
        transcript: &mut Vec<u8>,
    ) -> Result<(Link, Option<Vec<u8>>), Fault> {
        let (settings, context) = (&self.settings, self.context());
        context.run("upload", settings.upload.as_ref(), check_signals)?;
        let mut link = Link::open(&settings.console, context)?;
        let power = settings.power.as_ref();
        let Some(uboot) = &settings.uboot else {
            context.run("power", power, check_signals)?;
            return Ok((link, None));
        };
        let mut loader = Loader::new(uboot, &mut link, transcript);
        // A hook that is cut short could leave the board off. `boot` meets a dead console again.
        context.run("power", power, || {
            loader.hold_autoboot().or_else(|_| check_signals())
        })?;
        let first = loader.boot(image)?;
        Ok((link, Some(first)))
    }

    fn context(&self) -> Context<'_> {
        Context {
            image: &self.image,
            env: &self.settings.env,
        }
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        let hook = self.settings.release.as_ref();
        if let Err(fault) = self.context().run("release", hook, || Ok(())) {
            let _ = writeln!(
                io::stderr(),
                "\nwarning: the board may still be held, because {fault}"
            );
        }
    }
}
