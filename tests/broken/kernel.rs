//! Builds and measures a broken kernel.

use tpbench_datasets::{ChannelResult, Choices, Plan, Sources, TargetFile};

use super::common::{list, run_plan, sources_with};
use super::faults::Fault;

pub const SCENARIO: &str = "protected-reset";

pub fn target() -> TargetFile {
    TargetFile::parse("test", include_str!("../../targets/ref-sabre.toml")).unwrap()
}

pub fn choices(channels: &str) -> Choices {
    Choices {
        channels: list(channels),
        scenarios: list(SCENARIO),
        ..Choices::default()
    }
}

pub fn sources(fault: &Fault) -> Sources {
    let path = format!("kernels/sabre/{}", fault.file);
    sources_with(&path, fault.from, fault.to)
}

/// A job's seed does not depend on the rest of its run, so one channel gives the default run's samples.
pub fn measure(fault: &Fault, change: impl Fn(&mut Plan)) -> ChannelResult {
    let mut plan = Plan::new(target(), &choices(fault.channel)).unwrap();
    change(&mut plan);
    let folder = tempfile::tempdir().unwrap();
    let mut results = run_plan(folder.path(), &plan, &sources(fault)).unwrap();
    results.channels.remove(0)
}
