//! The Sabre Lite: its memory map, its devices, and the scheduling of its cores.
//!
//! The scheduler needs this of `arm::Core`: `new(&Config, id: usize, seed)`, `start(entry)` (SVC,
//! interrupts masked), `run(&mut Bus, limit) -> Result<(), Error>` (see [`Bus`]; a waiting core's
//! cycles jump to the limit), `pc()`, `irq_masked()`, `set_fast_forward(bool)`, and the fields
//! `cycles` (which it also advances) and `instructions`.

mod bus;
mod devices;
mod elf;
mod hand_over;
mod machine;
mod ram;
mod stray;

pub use bus::Bus;
pub use machine::Machine;
pub use ram::Ram;
