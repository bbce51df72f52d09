//! The overhead benchmarks: what a target file asks for, its trials, and their figures.

mod benchmarks;
mod figures;
mod hear;
mod rounds;
mod spread;
mod table;
mod trial;

pub use benchmarks::{BENCHMARKS, Benchmark};
pub(crate) use benchmarks::{BUILT_IN_SUITE, Kind};
pub(crate) use rounds::FAILED;
pub(crate) use spread::PAD_OVERRUNS;
pub(crate) use table::{Entry, rows};
pub use trial::{MAX_RUNS, Trial};
