//! The files that `build.rs` embedded.

use tpbench_datasets::Sources;

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub fn sources() -> Sources {
    FILES.iter().copied().collect()
}
