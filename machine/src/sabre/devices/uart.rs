//! UART2, the console. It sends at once, and receives nothing.

const RECEIVE: u32 = 0x00;
const TRANSMIT: u32 = 0x40;
const FIRST_SETTING: u32 = 0x80;
const CONTROL_2: u32 = 0x84;
const STATUS_1: u32 = 0x94;
const STATUS_2: u32 = 0x98;
const LAST_SETTING: u32 = 0xb0;
const TEST: u32 = 0xb4;

const NOT_IN_RESET: u32 = 1 << 0;
const TRANSMITTER_READY: u32 = 1 << 13;
const FIFO_EMPTY_AND_COMPLETE: u32 = 1 << 14 | 1 << 3;
const BOTH_FIFOS_EMPTY: u32 = 1 << 6 | 1 << 5;

#[derive(Clone, Default)]
pub struct Uart {
    pub output: Vec<u8>,
    /// The control and baud rate registers, which read back and have no effect.
    settings: [u32; 13],
}

impl Uart {
    pub fn read(&self, offset: u32) -> Option<u32> {
        Some(match offset {
            RECEIVE | TRANSMIT => 0,
            STATUS_1 => TRANSMITTER_READY,
            STATUS_2 => FIFO_EMPTY_AND_COMPLETE,
            TEST => BOTH_FIFOS_EMPTY,
            CONTROL_2 => self.settings[setting(offset)] | NOT_IN_RESET,
            FIRST_SETTING..=LAST_SETTING => self.settings[setting(offset)],
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Option<()> {
        match offset {
            TRANSMIT => self.output.push(value as u8),
            FIRST_SETTING..=LAST_SETTING => self.settings[setting(offset)] = value,
            TEST => {}
            _ => return None,
        }
        Some(())
    }
}

fn setting(offset: u32) -> usize {
    (offset - FIRST_SETTING) as usize / 4
}
