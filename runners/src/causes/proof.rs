//! Tells a cause from a bystander, by copying one state from one twin into the other.
//!
//! At each stop, a copy of the first twin takes the state under test from the second, and all else
//! from the first. If its outputs change, the probe follows that state. The second twin also takes
//! all else from the first, so that no state inherits a difference from an earlier turn's cause.

use rayon::prelude::*;
use tpbench_machine::Inspect;
use tpbench_machine::inspect::{Half, Part, State};

use super::twins::{Outputs, Twins};

pub struct Proof {
    pub state: State,
    /// The part of the twins' difference that lies along the change that it makes.
    pub share: f64,
    /// Whether the state is that of a random replacement policy.
    pub is_generator: bool,
    /// The turns in which the probe followed.
    pub turns: Vec<usize>,
}

/// The strongest first. A generator can make most of the twins' difference, but no view decodes it. So
/// where a leak `is_decoded`, generators come last.
pub fn prove(twins: &Twins, is_decoded: bool) -> Vec<Proof> {
    let differing = twins.differing_states().unwrap_or_default();
    let alone = |&state: &State| proof(twins, state, &[state], &differing);
    let mut proofs: Vec<_> = differing.par_iter().filter_map(alone).collect();
    if proofs.is_empty() {
        proofs = needed_together(twins, &differing);
    }
    let strength = |proof: &Proof| {
        (
            !(is_decoded && proof.is_generator),
            proof.share,
            proof.turns.len(),
        )
    };
    proofs.sort_by(|one, other| {
        (strength(other).partial_cmp(&strength(one))).unwrap_or(std::cmp::Ordering::Equal)
    });
    proofs
}

/// Where no state is a cause by itself: a group from which none can be left out.
fn needed_together(twins: &Twins, differing: &[State]) -> Vec<Proof> {
    let mut group = differing.to_vec();
    let follows = |group: &[State]| proof(twins, *group.first()?, group, differing);
    if follows(&group).is_none() {
        return Vec::new();
    }
    for state in differing {
        let rest = Vec::from_iter(group.iter().copied().filter(|other| other != state));
        if follows(&rest).is_some() {
            group = rest;
        }
    }
    let each = |&state: &State| proof(twins, state, &group, differing);
    group.iter().filter_map(each).collect()
}

fn proof(twins: &Twins, state: State, tested: &[State], all: &[State]) -> Option<Proof> {
    let outputs = graft(twins, tested, all, |_, _, _| {})?;
    let [first, second] = &twins.outputs;
    let skipped = twins.turns.saturating_sub(first.len());
    let changed = (0..first.len()).filter(|&at| outputs.get(at) != first.get(at));
    let turns = Vec::from_iter(changed.map(|at| at + skipped));
    let flat = |outputs: &Outputs| outputs.concat().into_iter();
    let (mut along, mut whole) = (0.0, 0.0);
    for ((own, theirs), now) in flat(first).zip(flat(second)).zip(flat(&outputs)) {
        along += (now - own) * (theirs - own);
        whole += (theirs - own) * (theirs - own);
    }
    (!turns.is_empty() && whole > 0.0).then(|| Proof {
        state,
        is_generator: matches!(state, State::Of(part, Half::Replacement) if part != Part::Prefetcher)
            && (twins.machines[0].entries(state).iter()).all(|entry| entry.set.is_none()),
        share: (along / whole).clamp(0.0, 1.0),
        turns,
    })
}

/// The first twin's outputs with the `tested` states of the second. `look` sees each turn, and both
/// twins at its stop.
pub fn graft(
    twins: &Twins,
    tested: &[State],
    all: &[State],
    mut look: impl FnMut(usize, &dyn Inspect, &dyn Inspect),
) -> Option<Outputs> {
    let [mut first, mut second] = twins.copies();
    let mut grafted = twins.spares.snapshot(&*first);
    // After an earlier batch, the twins already differ where they stand.
    for turn in [None].into_iter().chain((0..twins.turns).map(Some)) {
        if let Some(turn) = turn {
            twins.stops.advance(&mut *first, 0, turn)?;
            twins.stops.advance(&mut *second, 1, turn)?;
            twins.stops.advance(&mut *grafted, 0, turn)?;
            look(turn, &*first, &*second);
        }
        for &state in all {
            if tested.contains(&state) {
                twins.copy(state, &*second, &mut *grafted, -twins.lead_cycles);
            } else {
                twins.copy(state, &*first, &mut *grafted, 0);
                twins.copy(state, &*first, &mut *second, twins.lead_cycles);
            }
        }
    }
    (twins.finish)(&mut *grafted)
}
