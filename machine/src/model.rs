//! What every board's model offers.

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    PoweredOff,
}

pub trait Model {
    /// Runs for about so many more cycles. How a run is divided changes nothing that the guest sees.
    fn run(&mut self, cycles: u64) -> Result<Status, Error>;

    /// What the UART has sent since the last call.
    fn take_console(&mut self) -> Vec<u8>;

    fn cycles(&self) -> u64;

    /// Those that all cores have retired.
    fn instructions(&self) -> u64;
}
