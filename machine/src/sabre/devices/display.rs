//! As much of the first image processing unit as it takes to stop a display. It moves no data.

#[derive(Clone)]
pub struct Display {
    /// The clock controller's CCGR3.
    clock_gates: u32,
    /// A bit for each DMA channel that is enabled.
    channels: [u32; 2],
}

impl Display {
    const CLOCK_GATES: u32 = 0x020c_4074;
    const CHANNEL_ENABLES: u32 = 0x0260_8004;
    const MORE_CHANNEL_ENABLES: u32 = Display::CHANNEL_ENABLES + 4;
    const CLOCK: u32 = 3;

    pub fn new() -> Display {
        Display {
            clock_gates: !0,
            channels: [0; 2],
        }
    }

    /// The unit does not answer while its clock is off.
    pub fn register(&mut self, address: u32) -> Option<&mut u32> {
        match address {
            Display::CLOCK_GATES => Some(&mut self.clock_gates),
            _ if self.clock_gates & Display::CLOCK == 0 => None,
            Display::CHANNEL_ENABLES => Some(&mut self.channels[0]),
            Display::MORE_CHANNEL_ENABLES => Some(&mut self.channels[1]),
            _ => None,
        }
    }
}
