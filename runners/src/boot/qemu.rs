//! A board of QEMU's as a console. It has no caches, so it only shows that an image works.

use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::NamedTempFile;

use crate::process::Process;
use crate::tail::Tail;
use crate::{Console, Error, Heard};

pub(crate) const NO_TIMING: &str =
    "QEMU has no caches or predictors. This run only shows that the image works.";

const HEADLESS: &str = "-nic none -display none -monitor none -no-reboot";

/// One of QEMU's boards.
pub(crate) struct Emulator {
    pub program: &'static str,
    /// Debian's, that has the program.
    pub package: &'static str,
    /// These choose the board, and put its console on standard output.
    pub arguments: &'static str,
}

pub(crate) struct Qemu {
    process: Process,
    tail: Tail,
    /// Kept until QEMU has printed something, and so has loaded it.
    image: Option<NamedTempFile>,
}

impl Qemu {
    /// An instruction counts as 2^`shift` nanoseconds, so the host's load is not felt.
    pub fn boot(
        board: &Emulator,
        image: &[u8],
        shift: u32,
        stall_seconds: u32,
    ) -> Result<Self, Error> {
        let Emulator {
            program, package, ..
        } = board;
        let mut file = NamedTempFile::with_prefix("tpbench-").map_err(Error::no_room)?;
        file.write_all(image).map_err(Error::no_room)?;
        let mut command = Command::new(program);
        // The Sabre warns of its unconnected Ethernet port at every start.
        command
            .args(board.arguments.split(' ').chain(HEADLESS.split(' ')))
            .args(["-icount", &format!("shift={shift},sleep=off"), "-kernel"])
            .arg(file.path())
            .stderr(Stdio::null());
        let process = Process::spawn(command, program, stall_seconds).map_err(|error| {
            Error::target(
                format!("cannot run {program}: {error}"),
                format!("install it (on Debian, `apt install {package}`), or use --on model"),
            )
        })?;
        Ok(Self {
            process,
            tail: Tail::default(),
            image: Some(file),
        })
    }
}

impl Console for Qemu {
    fn listen(&mut self) -> Result<Heard, Error> {
        let heard = self.process.listen()?;
        self.image = None;
        Ok(self.tail.watch(heard))
    }
}
