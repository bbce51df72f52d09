//! Remembers heat maps, since a run rewrites its page after every result.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use mi_estimator::Samples;
use tpbench_datasets::read::Labels;
use tpbench_datasets::{ChannelResult, Error, RunDir, Trace};

use crate::heat_map::{HeatMap, VectorMap};

/// The map of a result's strongest view, and that of its columns if it has several.
type ResultMaps = (Option<HeatMap>, Option<VectorMap>);

/// What has been read so far.
#[derive(Default)]
pub struct Maps {
    /// By the hash of their samples, the view and the timer's step.
    matrices: HashMap<(String, String, u64), ResultMaps>,
    /// By their hash.
    traces: HashMap<String, Samples>,
}

impl Maps {
    pub(super) fn get(
        &mut self,
        result: &ChannelResult,
        step_ticks: u64,
        directory: &RunDir,
    ) -> Result<&ResultMaps, Error> {
        let (hash, estimate) = (result.samples_sha256.clone(), &result.estimate);
        let key = (hash, estimate.view.clone(), step_ticks);
        Ok(match self.matrices.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (samples, labels) =
                    (directory.read_samples(&result.samples_file)?, Labels::new());
                let map = HeatMap::strongest(&samples, estimate, step_ticks, &labels);
                entry.insert((map, VectorMap::new(&samples, &labels)))
            }
        })
    }

    pub(super) fn trace(&mut self, trace: &Trace, directory: &RunDir) -> Result<&Samples, Error> {
        Ok(match self.traces.entry(trace.samples_sha256.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(directory.read_samples(&trace.samples_file)?),
        })
    }
}
