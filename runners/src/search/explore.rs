//! Tries pairs in rounds, and keeps the strongest for each cause.
//!
//! A round is drawn before any of it is tried, so the result does not depend on the threads.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use tpbench_datasets::Error;
use tpbench_machine::timing::Rng;

use super::generator::Generator;
use super::oracle::{Hit, Oracle, WEAK_BITS};
use super::steps::Steps;

/// Of the new pairs that are weak, one in so many has its cause found.
const WEAK_PAIRS_EVERY: usize = 8;
/// What a simpler pair may lose.
const SHRINKING_KEEPS: f64 = 0.95;
const MOST_CUTS: usize = 24;

pub struct Explorer<'a> {
    pub oracle: &'a dyn Oracle,
    generator: Generator,
    is_parallel: bool,
    rng: Rng,
    pub tried: u64,
    /// By cause, with the seed that it was tried with.
    pub best: BTreeMap<String, (Hit, u64)>,
    /// The causes that need no stronger pair.
    pub settled: BTreeSet<String>,
    pub reached: BTreeSet<String>,
}

struct Try {
    steps: Steps,
    seed: u64,
    least_bits: f64,
}

impl<'a> Explorer<'a> {
    pub fn new(oracle: &'a dyn Oracle, generator: Generator, is_parallel: bool, seed: u64) -> Self {
        Self {
            oracle,
            generator,
            is_parallel,
            rng: Rng::new(seed, "search", 0),
            tried: 0,
            best: BTreeMap::new(),
            settled: BTreeSet::new(),
            reached: BTreeSet::new(),
        }
    }

    fn judge(&self, tries: &[Try]) -> Result<Vec<Option<Hit>>, Error> {
        let judge = |one: &Try| self.oracle.judge(&one.steps, one.seed, one.least_bits);
        match self.is_parallel {
            true => tries.par_iter().with_max_len(1).map(judge).collect(),
            false => tries.iter().map(judge).collect(),
        }
    }

    /// Half of its tries are new, and half are changes to what has been found.
    pub fn round(&mut self) -> Result<(), Error> {
        let known = Vec::from_iter(self.best.values());
        let (rng, count) = (&mut self.rng, if self.is_parallel { 64 } else { 8 });
        let draw = |at: usize| match known.get(rng.below(2 * known.len().max(1) as u64) as usize) {
            Some((parent, _)) => Try {
                steps: self.generator.changed(rng, &parent.steps),
                seed: rng.draw(),
                least_bits: parent.bits.max(WEAK_BITS / 4.0),
            },
            None => Try {
                steps: self.generator.pair(rng),
                seed: rng.draw(),
                least_bits: match known.len() + self.settled.len() == 0
                    || at.is_multiple_of(WEAK_PAIRS_EVERY)
                {
                    true => 0.0,
                    false => WEAK_BITS,
                },
            },
        };
        let tries = Vec::from_iter((0..count).map(draw));
        for (hit, one) in self.judge(&tries)?.into_iter().zip(&tries) {
            if let Some(hit) = hit {
                self.keep(hit, one.seed);
            }
        }
        let looked_at = if self.tried == 0 { count } else { 1 };
        for one in &tries[..looked_at] {
            self.reached.extend(self.oracle.reach(&one.steps));
        }
        self.tried += count as u64;
        Ok(())
    }

    fn keep(&mut self, hit: Hit, seed: u64) {
        let rank = |one: &Hit| (one.bits, one.places, Reverse(one.steps.size()));
        let is_better = |(known, _): &(Hit, u64)| rank(&hit) > rank(known);
        if !self.settled.contains(&hit.cause) && self.best.get(&hit.cause).is_none_or(is_better) {
            self.best.insert(hit.cause.clone(), (hit, seed));
        }
    }

    /// The simplest pair that has the same cause, and is about as strong.
    pub fn shrunk(&self, mut hit: Hit, seed: u64) -> Result<Hit, Error> {
        let least_bits = SHRINKING_KEEPS * hit.bits;
        for _ in 0..MOST_CUTS {
            let simpler = self.generator.simpler(&hit.steps).into_iter();
            let tries = Vec::from_iter(simpler.map(|steps| Try {
                steps,
                seed,
                least_bits,
            }));
            let mut found = None;
            for few in tries.chunks(rayon::current_num_threads()) {
                found = self
                    .judge(few)?
                    .into_iter()
                    .flatten()
                    .find(|one| one.cause == hit.cause && one.places >= hit.places);
                if found.is_some() {
                    break;
                }
            }
            let Some(simpler) = found else { break };
            hit = simpler;
        }
        Ok(hit)
    }
}
