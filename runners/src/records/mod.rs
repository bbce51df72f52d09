//! The lines that a target prints, as `docs/records.md` describes them.

mod line;
mod log;
mod watchdog;

pub(crate) use line::Slot;
pub(crate) use log::{Log, Outcome};
pub(crate) use watchdog::{Progress, Watchdog};
