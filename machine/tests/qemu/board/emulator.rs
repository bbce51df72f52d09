//! Runs an image on one of QEMU's boards.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub struct Board {
    pub program: &'static str,
    /// Debian's, which has the program.
    pub package: &'static str,
    /// They must put the console on standard output.
    pub arguments: &'static str,
}

pub const SABRE: Board = Board {
    program: "qemu-system-arm",
    package: "qemu-system-arm",
    arguments: "-M sabrelite -m 1G -serial null -serial stdio",
};
const ARGUMENTS: &str = "-nic none -display none -monitor none -no-reboot -kernel";
const SILENCE_LIMIT: Duration = Duration::from_secs(120);

pub struct Run {
    pub console: Vec<u8>,
    /// From the first byte on the console to the last, which leaves out QEMU's start.
    pub elapsed: Duration,
}

pub fn run(elf: &[u8]) -> Result<Run, String> {
    run_on(&SABRE, elf)
}

pub fn run_on(board: &Board, elf: &[u8]) -> Result<Run, String> {
    let (program, package) = (board.program, board.package);
    let file = tempfile::NamedTempFile::new()
        .and_then(|file| std::fs::write(&file, elf).map(|()| file))
        .map_err(|error| format!("cannot write a temporary file: {error}"))?;
    let mut qemu = Command::new(program)
        .args(board.arguments.split_whitespace())
        .args(ARGUMENTS.split_whitespace())
        .arg(file.path())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| {
            format!("cannot run {program}: {error}\n  help: install the package {package}")
        })?;

    let mut stdout = qemu.stdout.take().unwrap();
    let (sender, chunks) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = stdout.read(&mut buffer) {
            let _ = sender.send((Instant::now(), buffer[..length].to_vec()));
        }
    });
    let mut run = Run {
        console: Vec::new(),
        elapsed: Duration::ZERO,
    };
    let mut first = None;
    let end = loop {
        match chunks.recv_timeout(SILENCE_LIMIT) {
            Ok((time, bytes)) => {
                run.elapsed = time - *first.get_or_insert(time);
                run.console.extend(bytes);
            }
            Err(end) => break end,
        }
    };
    let hung = end == RecvTimeoutError::Timeout;
    if hung {
        let _ = qemu.kill();
    }
    match qemu.wait_with_output() {
        _ if hung => Err(format!(
            "the image hung on QEMU after {} bytes",
            run.console.len()
        )),
        Ok(output) if output.status.success() => Ok(run),
        Ok(output) => Err(format!(
            "QEMU failed ({}): {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )),
        Err(error) => Err(format!("cannot wait for QEMU: {error}")),
    }
}
