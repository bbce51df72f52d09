//! The Linux port's own account of what else ran on its core.

mod common;

use std::process::Command;

use common::{coarse, measure, sources};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

/// The scheduler gives a program that never sleeps its share of the core, however busy the host is.
#[test]
fn a_program_on_the_same_core_withdraws_every_bound() {
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let spin = format!("while [ -d /proc/{} ]; do :; done", std::process::id());
    let mut neighbour = Command::new("sh").args(["-c", &spin]).spawn().unwrap();

    let target = include_str!("../targets/linux.toml");
    let result = measure(target, &coarse("fpu", "raw", 8000), &sources()).remove(0);
    neighbour.kill().unwrap();
    neighbour.wait().unwrap();
    let doubts = result.doubts.as_ref().unwrap();
    assert!(
        doubts.iter().any(|doubt| doubt.code == "disturbed"),
        "{result:#?}"
    );
}
