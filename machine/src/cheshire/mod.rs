//! A CVA6 core on Cheshire, as OpenMCZ ran on it. The addresses are those of QEMU's `virt`, so
//! that one image boots on both.

mod bus;
mod config;
mod devices;
mod inspect;
mod machine;

pub(crate) use bus::Bus;
pub use bus::RAM_BASE;
pub use config::*;
pub use machine::Machine;
