//! The causes of one pair's leak.

use tpbench_datasets::{Cause, Error, Job, pad_ticks};
use tpbench_machine::inspect::State;

use super::advice::{assumed, pad_remedy, remedy, what_differs};
use super::difference::Difference;
use super::owners::Owners;
use super::proof::{Proof, prove};
use super::scout::with_twins;
use super::switch::switch_times;
use super::twins::Twins;
use crate::kernels::backend::{Backend, Booted};

/// Most leaks show within so few samples, which are quicker to go through.
const SHORT_BATCH: u64 = 16;

/// The strongest first. `None` if its twins do not differ, or cannot be followed.
pub fn causes(backend: &Backend, job: &Job, is_decoded: bool) -> Result<Option<Vec<Cause>>, Error> {
    with_twins(backend, job, |twins, booted, symbols| {
        let described = |proof: &Proof| describe(job, twins, booted, symbols, proof);
        prove(twins, is_decoded).iter().map(described).collect()
    })
}

/// The name of the strongest alone.
pub fn main_cause(backend: &Backend, job: &Job, is_decoded: bool) -> Result<Option<String>, Error> {
    let batch = job.batch.min(SHORT_BATCH);
    let short = Job {
        batch,
        first_look: 4 * batch,
        ..job.clone()
    };
    for job in [&short, job] {
        if let Some(proofs) = with_twins(backend, job, |twins, _, _| prove(twins, is_decoded))? {
            return Ok(proofs.first().map(|proof| proof.state.to_string()));
        }
    }
    Ok(None)
}

fn describe(job: &Job, twins: &Twins, booted: &Booted, symbols: &[u64], proof: &Proof) -> Cause {
    let (state, model) = (proof.state, booted.model);
    let difference = Difference::of(
        twins,
        proof,
        &Owners::new(twins.mappings, booted.kernel_elf),
    );
    let has_fence = model.values.keys().any(|key| key.starts_with("fence."));
    let (remedy, software_can_close) = remedy(state, &difference, has_fence);
    let pad = pad_ticks(&job.params, model.hz);
    let switch = (state == State::Time).then(|| switch_times(twins, symbols, pad, model.hz));
    let switch = switch.flatten();
    Cause {
        state: state.to_string(),
        pairs: vec![job.pair.name.clone()],
        share: proof.share,
        differs: what_differs(state, &difference),
        remedy: switch.as_ref().map_or(remedy, pad_remedy),
        software_can_close,
        rests_on_assumed: assumed(state, model),
        switch,
    }
}
