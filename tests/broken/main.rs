//! The default settings must catch each broken kernel in `protected-reset`, in the right channel, and
//! name its cause.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod kernel;

use faults::{FAULTS, Fault};
use kernel::measure;
use mi_estimator::Verdict;

fn leaks_by_its_cause(faults: impl Iterator<Item = &'static Fault>) {
    assert!(FAULTS.len() >= 15);
    for fault in faults {
        let result = measure(fault, |_| {});
        assert_eq!(result.estimate.verdict, Verdict::Leak, "{}", fault.name);
        assert_eq!(result.cause.as_deref(), Some(fault.cause), "{}", fault.name);
    }
}

#[test]
fn half_of_the_broken_kernels_leak_in_their_channels() {
    leaks_by_its_cause(FAULTS.iter().step_by(2));
}

#[test]
fn so_does_the_other_half() {
    leaks_by_its_cause(FAULTS.iter().skip(1).step_by(2));
}
