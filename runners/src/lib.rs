//! Runs senders and probes on a target, and turns what they print into judged results.
//!
//! A [`TargetFile`] and the user's choices make a [`Plan`] of jobs. A [`Backend`] starts each job
//! and hands back its console, whose records are paired into samples. [`run()`] estimates them,
//! weighs the controls, and stores every result as soon as it is known.

mod backend;
mod board;
mod boot;
mod budget;
mod channels;
mod choices;
mod compiler;
mod controls;
mod defaults;
mod device;
mod doctor;
mod emulator;
mod error;
mod extends;
mod faults;
mod guests;
mod job;
mod judge;
mod linux;
mod looks;
mod mastik;
mod measure;
mod merge;
mod neighbours;
mod object_cache;
mod outside;
mod overheads;
mod pairing;
mod plan;
mod port;
mod process;
mod programs;
mod records;
mod resume;
mod riscv;
mod run;
mod sabre;
mod sampler;
mod scenario;
mod sources;
mod survey;
mod tail;
mod target_file;
mod thread_accounts;
mod trace;
mod verify;
mod vm;

pub use backend::{Backend, Console, Heard, Launch, Schedule, check_target, open_target};
pub use channels::{CHANNELS, Channel};
pub use choices::{Choices, Only, Scope};
pub use doctor::Check;
pub use error::Error;
pub use job::{Job, Role};
pub use merge::{load_shards, merge};
pub use neighbours::Others;
pub use outside::{Export, Finding, Skeleton, State, check_port};
pub use overheads::{BENCHMARKS, Benchmark, MAX_RUNS, Trial};
pub use plan::{MAX_SAMPLES, Plan};
pub use programs::Program;
pub use resume::{reopen, reopen_outgrown};
pub use run::{Observer, run};
pub use sabre::offline::{BootImage, Import};
pub use scenario::{Placement, Scenario};
pub use sources::Sources;
pub use target_file::TargetFile;
pub use verify::{Audit, Difference, check_consistency, verify};
