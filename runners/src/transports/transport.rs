//! How a boot image is started, and its console read.

use std::sync::Arc;

use tpbench_datasets::{Error, Target, TargetFile};

use super::console::Started;
use crate::boards::board::{Board, ModelSettings};

pub trait Transport: Sync {
    /// `busy_ticks` is how long the job should be silent for.
    fn boot(&self, image: &[u8], seed: u64, busy_ticks: u64) -> Started<'_>;

    /// Whether boots may run side by side without changing each other's timing.
    fn is_parallel(&self) -> bool {
        true
    }

    /// The model that it boots, if it is one.
    fn model(&self) -> Option<&ModelSettings> {
        None
    }
}

/// What a transport is opened for.
pub struct Boots<'a> {
    pub file: &'a TargetFile,
    pub board: &'static Board,
    pub model: &'a Arc<ModelSettings>,
    /// On QEMU, an instruction should count as 2 to this power of nanoseconds.
    pub qemu_shift: u32,
}

/// Also gives the target its timing, its CPU and any notes.
pub type OpenTransport = fn(&Boots, &mut Target) -> Result<Box<dyn Transport>, Error>;
