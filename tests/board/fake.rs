//! A board for tests: a reset switch, a stand-in for U-Boot, and the model or QEMU as its chip.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use tpbench_machine::{Config, Machine, Model, Status};

use crate::wire::Wire;

pub const QEMU: &str = "-M sabrelite -smp 2 -m 1G -nic none -display none -monitor none \
                        -serial null -serial stdio -no-reboot -icount shift=0,sleep=off -kernel";
pub const BANNER: &str = "\r\nU-Boot 2023.01 (a stand-in)\r\n";
const ACK: [u8; 1] = [6];
const NAK: [u8; 1] = [0x15];

/// What becomes of a line that the image prints.
pub enum Fate {
    Pass,
    Replace(String),
    /// Prints this, and nothing more until the next reset.
    Die(&'static str),
    /// Prints this until the next reset.
    Babble(&'static str),
    /// Starts the image again, with no word from a boot loader.
    Restart,
    HangUp,
}

/// Is given the boot's number, which is 0 for the survey, the line's number in it, and the line.
pub type Script = fn(usize, usize, &str) -> Fate;

pub struct Fake {
    pub wire: Wire,
    pub folder: PathBuf,
    pub has_uboot: bool,
    pub on_qemu: bool,
    pub script: Script,
    pub finished: Arc<AtomicBool>,
}

impl Fake {
    /// The power hook makes a file, and waits until it is gone.
    fn is_reset(&self) -> bool {
        self.finished.load(SeqCst) || self.folder.join("reset").exists()
    }

    pub fn serve(mut self) {
        for boot in 0.. {
            while !self.is_reset() {
                sleep(Duration::from_millis(2));
            }
            if self.finished.load(SeqCst) {
                return;
            }
            self.wire.accept();
            fs::remove_file(self.folder.join("reset")).unwrap();
            self.wire.say(BANNER);
            let image = match self.has_uboot {
                true => self.uboot(),
                false => fs::read(self.folder.join("served.elf")).ok(),
            };
            match image {
                Some(image) if self.on_qemu => self.qemu(&image),
                Some(image) => self.model(&image, boot),
                None => {}
            }
        }
    }

    fn byte(&mut self) -> Option<u8> {
        loop {
            match self.wire.byte() {
                None if !self.is_reset() => sleep(Duration::from_millis(1)),
                byte => return byte,
            }
        }
    }

    fn line(&mut self) -> Option<String> {
        self.wire.say("=> ");
        let mut line = String::new();
        loop {
            match self.byte()? {
                b'\r' => break,
                3 => {
                    line.clear();
                    self.wire.say("<INTERRUPT>\r\n=> ");
                }
                byte => {
                    line.push(byte.into());
                    self.wire.say([byte]);
                }
            }
        }
        self.wire.say("\r\n");
        Some(line)
    }

    /// The image that it is told to start.
    fn uboot(&mut self) -> Option<Vec<u8>> {
        self.wire.say("Hit any key to stop autoboot:  3 ");
        self.byte()?;
        self.wire.say("\r\n");
        let (mut memory, mut autostart, mut has_server) = (Vec::new(), false, false);
        let mut polls_usb = true;
        loop {
            let line = self.line()?;
            let answer = match line.split(' ').collect::<Vec<_>>()[..] {
                ["setenv", key, value] => {
                    autostart = (key, value) == ("autostart", "yes");
                    has_server |= (key, value) == ("serverip", "192.0.2.1");
                    continue;
                }
                ["tftpboot", "0x12000000", file] if has_server => {
                    memory = fs::read(self.folder.join(file)).unwrap_or_default();
                    format!("Bytes transferred = {0} ({0:x} hex)", memory.len())
                }
                ["loady", "0x12000000"] => {
                    memory = self.ymodem()?;
                    format!("## Total Size      = {0:#010x} = {0} Bytes", memory.len())
                }
                ["crc32", ..] => format!("crc32 ==> {:08x}", crc32fast::hash(&memory)),
                ["usb", "stop", "f"] => {
                    polls_usb = false;
                    "stopping USB..".to_owned()
                }
                ["bootelf", "-p", "0x12000000"] if autostart => {
                    assert!(
                        !polls_usb,
                        "the USB controller still reads and writes memory"
                    );
                    return Some(memory);
                }
                _ => "Unknown command".to_owned(),
            };
            self.wire.say(answer + "\r\n");
        }
    }

    /// It refuses the third block once.
    fn ymodem(&mut self) -> Option<Vec<u8>> {
        self.wire
            .say("## Ready for binary (ymodem) download to 0x12000000 at 115200 bps...\r\nC");
        let header = String::from_utf8(self.block(0)?).unwrap();
        let size = header.split(['\0', ' ']).nth(1)?.parse().unwrap();
        self.wire.say([ACK[0], b'C']);
        let mut file = Vec::new();
        for number in 1usize.. {
            if number == 3 {
                self.block(3)?;
                self.wire.say(NAK);
            }
            let data = self.block(number as u8)?;
            self.wire.say(ACK);
            if data.is_empty() {
                break;
            }
            file.extend(data);
        }
        self.wire.say("C");
        assert_eq!(self.block(0)?, [0; 128]);
        self.wire.say(ACK);
        file.truncate(size);
        Some(file)
    }

    /// Empty at the end of the file.
    fn block(&mut self, number: u8) -> Option<Vec<u8>> {
        let size = match self.byte()? {
            1 => 128,
            2 => 1024,
            4 => return Some(Vec::new()),
            other => panic!("no block begins with {other}"),
        };
        let block: Vec<_> = (0..size + 4).map(|_| self.byte()).collect::<Option<_>>()?;
        assert_eq!(block[..2], [number, !number]);
        assert_eq!(
            crc::Crc::<u16>::new(&crc::CRC_16_XMODEM).checksum(&block[2..]),
            0
        );
        Some(block[2..2 + size].to_vec())
    }

    fn model(&mut self, image: &[u8], boot: usize) {
        let start = || Machine::boot(&Config::sabre(), image, 1).unwrap();
        let (mut machine, mut text, mut number) = (start(), String::new(), 0);
        while !self.is_reset() {
            let status = machine.run(1 << 20).unwrap();
            text += &String::from_utf8(machine.take_console()).unwrap();
            while let Some(end) = text.find('\n') {
                let line: String = text.drain(..=end).collect();
                match (self.script)(boot, number, &line) {
                    Fate::Pass => self.wire.say(line),
                    Fate::Replace(other) => self.wire.say(other),
                    Fate::Die(words) => return self.wire.say(words),
                    Fate::Babble(words) => {
                        while !self.is_reset() {
                            self.wire.say(words);
                            sleep(Duration::from_millis(10));
                        }
                        return;
                    }
                    Fate::Restart => (machine, text) = (start(), String::new()),
                    Fate::HangUp => return self.wire.hang_up(),
                }
                number += 1;
            }
            // The image ends with the watchdog's reset.
            if matches!(status, Status::PoweredOff) {
                return self.wire.say(BANNER);
            }
        }
    }

    fn qemu(&mut self, image: &[u8]) {
        let path = self.folder.join("running.elf");
        fs::write(&path, image).unwrap();
        let mut qemu = Command::new("qemu-system-arm")
            .args(QEMU.split(' '))
            .arg(path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        for line in BufReader::new(qemu.stdout.take().unwrap()).lines() {
            if self.is_reset() {
                break;
            }
            self.wire.say(line.unwrap() + "\n");
        }
        qemu.kill().and_then(|()| qemu.wait()).unwrap();
    }
}
