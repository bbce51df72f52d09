//! The run directory of tpbench, and readers of sample files.

mod atomic;
mod compare;
mod error;
mod evidence;
mod medians;
mod overheads;
pub mod published;
pub mod read;
mod results;
mod run_dir;
mod sample_file;
mod scenarios;
mod shard;
mod target;
// For the other crates of tpbench, and no part of the stable interface.
#[doc(hidden)]
pub mod lab;
#[doc(hidden)]
pub mod ordinary_file;
#[doc(hidden)]
pub mod text_file;

pub use error::Error;
pub use evidence::*;
pub use medians::{LEAST_RUNS, median, median_interval, ticks_per_unit};
pub use overheads::*;
pub use results::*;
#[doc(hidden)]
pub use run_dir::RESULTS;
pub use run_dir::{RunDir, StoredSamples};
pub use scenarios::{RAW, Scenarios};
pub use shard::Shard;
pub use target::*;
