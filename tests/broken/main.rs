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

/// The plain command has time for one in so many.
const QUICK: usize = 5;

#[test]
fn some_broken_kernels_leak_in_their_channels() {
    leaks_by_its_cause(FAULTS.iter().step_by(QUICK));
}

#[test]
#[ignore = "runs many jobs on a model"]
fn so_do_the_others() {
    leaks_by_its_cause(FAULTS.chunks(QUICK).flat_map(|chunk| &chunk[1..]));
}
