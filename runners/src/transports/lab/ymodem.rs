//! Sends one file by YMODEM, which U-Boot's `loady` receives.

use crate::transports::console::Fault;
use crate::transports::dialogue::Dialogue;
use crate::transports::stream::Wire;

const SHORT_BLOCK: u8 = 0x01;
const LONG_BLOCK: u8 = 0x02;
const END_OF_FILE: u8 = 0x04;
const ACK: u8 = 0x06;
const NAK: u8 = 0x15;
const CANCEL: u8 = 0x18;
/// The receiver asks for a file, with CRCs.
const READY: u8 = b'C';

const SHORT_BYTES: usize = 128;
const LONG_BYTES: usize = 1024;
const TRIES: usize = 10;

pub fn send(dialogue: &mut Dialogue, file: &[u8]) -> Result<(), Fault> {
    let header = format!("tpbench.elf\0{} ", file.len());
    answer(dialogue, &[READY])?;
    deliver(dialogue, &block(0, header.as_bytes()))?;
    answer(dialogue, &[READY])?;
    for (at, data) in file.chunks(LONG_BYTES).enumerate() {
        deliver(dialogue, &block((at + 1) as u8, data))?;
    }
    deliver(dialogue, &[END_OF_FILE])?;
    // A header with no name ends the session.
    answer(dialogue, &[READY])?;
    deliver(dialogue, &block(0, &[]))
}

fn deliver(dialogue: &mut Dialogue, packet: &[u8]) -> Result<(), Fault> {
    for _ in 0..TRIES {
        dialogue.unread.clear();
        dialogue.link.write(packet)?;
        // U-Boot refuses a block by asking for it anew.
        if answer(dialogue, &[ACK, NAK, READY])? == ACK {
            return Ok(());
        }
    }
    Err(format!("U-Boot refused a YMODEM block {TRIES} times"))
}

/// The next of these bytes to come.
fn answer(dialogue: &mut Dialogue, wanted: &[u8]) -> Result<u8, Fault> {
    dialogue.until("an answer to the YMODEM transfer", |dialogue| {
        let unread = &mut dialogue.unread;
        if unread.windows(2).any(|pair| pair == [CANCEL; 2]) {
            return Err("U-Boot cancelled the YMODEM transfer".to_owned());
        }
        let at = unread.iter().position(|byte| wanted.contains(byte));
        Ok(at.and_then(|at| unread.drain(..=at).next_back()))
    })
}

fn block(number: u8, data: &[u8]) -> Vec<u8> {
    let (kind, size) = match data.len() {
        ..=SHORT_BYTES => (SHORT_BLOCK, SHORT_BYTES),
        _ => (LONG_BLOCK, LONG_BYTES),
    };
    let mut data = data.to_vec();
    data.resize(size, 0);
    let check = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM).checksum(&data);
    [&[kind, number, !number], &*data, &check.to_be_bytes()].concat()
}
