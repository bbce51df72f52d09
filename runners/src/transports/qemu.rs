//! A board of QEMU's. It has no caches, so it only shows that an image works.

use std::process::{Command, Stdio};

use tpbench_datasets::{Error, Target, Timing};

use super::child::{inherit, memory_file, path_of};
use super::console::Started;
use super::pipes::Pipes;
use super::stream::Stream;
use super::transport::{Boots, Transport};
use crate::boards::board::Board;

const HEADLESS: &str = "-nic none -display none -monitor none -no-reboot";

struct Qemu {
    board: &'static Board,
    shift: u32,
    stall_seconds: u32,
}

pub fn open(boots: &Boots, target: &mut Target) -> Result<Box<dyn Transport>, Error> {
    let note = "QEMU has no caches or predictors. This run only shows that the image works.";
    target.notes.push(note.to_owned());
    target.timing = Timing::Untimed;
    target.platform.cpu = boots.board.qemu_cpu.to_owned();
    Ok(Box::new(Qemu {
        board: boots.board,
        shift: boots.qemu_shift,
        stall_seconds: boots.file.stall_seconds,
    }))
}

impl Transport for Qemu {
    fn boot(&self, image: &[u8], _: u64, _: u64) -> Started<'_> {
        let (board, image) = (self.board, memory_file(image)?);
        let mut command = Command::new(board.qemu);
        inherit(&mut command, &image);
        command
            .args(board.qemu_arguments.split(' ').chain(HEADLESS.split(' ')))
            // Time then counts instructions, so the host's load is not felt.
            .args(["-icount", &format!("shift={},sleep=off", self.shift)])
            .args(["-kernel", &path_of(&image)])
            // The Sabre warns of its unconnected Ethernet port at every start.
            .stderr(Stdio::null());
        let pipes = Pipes::spawn(&mut command, board.qemu).map_err(|error| {
            let package = board.qemu_package;
            Error::target(
                format!("cannot run {}: {error}", board.qemu),
                format!("install it (on Debian, `apt install {package}`), or use --on model"),
            )
        })?;
        Ok(Box::new(Stream::new(Ok(pipes), self.stall_seconds)))
    }
}
