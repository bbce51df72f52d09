//! The devices that start and stop things: the SCU, the reset controller and the watchdog.

/// The snoop control unit. The L1-Ds are coherent whether or not it is enabled.
#[derive(Clone)]
pub struct Scu {
    /// Dirty lines go straight from one core's L1-D to another's.
    pub migrates: bool,
    cores: u32,
    control: u32,
}

impl Scu {
    const CONTROL: u32 = 0x0;
    const CONFIGURATION: u32 = 0x4;
    const POWER_STATUS: u32 = 0x8;
    const INVALIDATE: u32 = 0xc;
    pub const DIAGNOSTIC: u32 = 0x30;

    pub fn new(cores: u32) -> Scu {
        Scu {
            migrates: true,
            cores,
            control: 0,
        }
    }

    pub fn read(&self, offset: u32) -> Option<u32> {
        match offset {
            Scu::CONTROL => Some(self.control),
            Scu::CONFIGURATION => Some(((1 << self.cores) - 1) << 4 | (self.cores - 1)),
            Scu::POWER_STATUS | Scu::INVALIDATE | Scu::DIAGNOSTIC => Some(0),
            _ => None,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Option<()> {
        match offset {
            Scu::CONTROL => self.control = value,
            Scu::INVALIDATE => {}
            Scu::DIAGNOSTIC => self.migrates = value & 1 == 0,
            _ => return None,
        }
        Some(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PowerRequest {
    Start { entry: u32, argument: u32 },
    Stop,
}

/// The system reset controller, through which core 0 starts the others.
#[derive(Clone)]
pub struct Reset {
    /// By core, for the scheduler to carry out.
    pub requests: Vec<(usize, PowerRequest)>,
    cores: usize,
    control: u32,
    /// An entry and an argument for each core, and two spare registers.
    general: [u32; 10],
}

impl Reset {
    const CONTROL: u32 = 0x00;
    const FIRST_GENERAL: u32 = 0x20;
    const RESET_SHIFT: usize = 13;
    const ENABLE_SHIFT: usize = 21;

    pub fn new(cores: u32) -> Reset {
        Reset {
            requests: Vec::new(),
            cores: cores as usize,
            control: 0x521,
            general: [0; 10],
        }
    }

    fn register(&mut self, offset: u32) -> Option<&mut u32> {
        if offset == Reset::CONTROL {
            return Some(&mut self.control);
        }
        self.general
            .get_mut(offset.checked_sub(Reset::FIRST_GENERAL)? as usize / 4)
    }

    pub fn read(&mut self, offset: u32) -> Option<u32> {
        self.register(offset).copied()
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Option<()> {
        let old = std::mem::replace(self.register(offset)?, value);
        if offset != Reset::CONTROL {
            return Some(());
        }
        for core in 1..self.cores {
            let enable = 1 << (Reset::ENABLE_SHIFT + core);
            let reset = value & 1 << (Reset::RESET_SHIFT + core) != 0;
            let (entry, argument) = (self.general[2 * core], self.general[2 * core + 1]);
            if value & enable != 0 && (old & enable == 0 || reset) {
                self.requests
                    .push((core, PowerRequest::Start { entry, argument }));
            } else if old & !value & enable != 0 {
                self.requests.push((core, PowerRequest::Stop));
            }
        }
        self.control &= !(0xf << Reset::RESET_SHIFT);
        Some(())
    }
}

/// WDOG1, whose software reset ends the run. It never times out.
#[derive(Clone, Default)]
pub struct Watchdog {
    pub powered_off: bool,
}

impl Watchdog {
    const CONTROL: u32 = 0x0;
    const SERVICE: u32 = 0x2;
    const POWER_DOWN: u32 = 0x8;
    /// Clearing either of these asserts a reset.
    const NO_RESET: u32 = 0x30;

    pub fn read(&self, offset: u32) -> Option<u32> {
        (offset == Watchdog::CONTROL).then_some(Watchdog::NO_RESET)
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Option<()> {
        match offset {
            Watchdog::CONTROL => self.powered_off |= !value & Watchdog::NO_RESET != 0,
            Watchdog::SERVICE | Watchdog::POWER_DOWN => {}
            _ => return None,
        }
        Some(())
    }
}
