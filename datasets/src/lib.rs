//! The run directory of tpbench, and readers of sample files.

mod atomic;
mod error;
mod overheads;
pub mod published;
pub mod read;
mod results;
mod run_dir;

pub use error::Error;
pub use overheads::*;
pub use results::*;
pub use run_dir::{RunDir, StoredSamples};
