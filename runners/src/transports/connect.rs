//! Opens each kind of console as one file that reads and writes.

use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

use tpbench_datasets::Connection;

use super::child::Child;
use super::console::Fault;
use super::hook::Context;

const CONNECT: Duration = Duration::from_secs(10);

/// The console, and the program behind it if there is one.
pub fn connect(line: &Connection, context: &Context) -> Result<(OwnedFd, Option<Child>), Fault> {
    let alone = |file| (file, None);
    let (name, opened) = match line {
        Connection::Serial { device, baud } => (
            device.display().to_string(),
            serial(device, *baud).map(alone),
        ),
        Connection::Tcp(address) | Connection::Telnet(address) => {
            (address.clone(), tcp(address).map(alone))
        }
        Connection::Command(arguments) => {
            (arguments[0].clone(), program(context.command(arguments)))
        }
    };
    opened.map_err(|error| format!("cannot open the console `{name}`: {error}"))
}

/// Raw, with 8 data bits, no parity, one stop bit and no flow control.
fn serial(device: &Path, baud: u32) -> io::Result<OwnedFd> {
    let port = serial2::SerialPort::open(device, baud)?;
    port.discard_buffers()?;
    Ok(port.into())
}

fn tcp(address: &str) -> io::Result<OwnedFd> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, CONNECT));
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    Ok(stream.into())
}

/// On a raw pseudo-terminal, because console programs expect a terminal, and buffer a pipe.
fn program(mut command: Command) -> io::Result<(OwnedFd, Option<Child>)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = openpt(flags)?;
    grantpt(&ours)?;
    unlockpt(&ours)?;
    let theirs = ioctl_tiocgptpeer(&ours, flags)?;
    let mut modes = tcgetattr(&theirs)?;
    modes.make_raw();
    tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    command
        .stdin(theirs.try_clone()?)
        .stdout(theirs.try_clone()?)
        .stderr(theirs);
    Ok((ours, Some(Child::spawn_tied(&mut command)?)))
}
