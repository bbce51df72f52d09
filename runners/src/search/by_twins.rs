//! Tries a pair on two copies of one booted model, whose senders get different symbols.

use std::sync::atomic::{AtomicU64, Ordering};

use tpbench_datasets::{Error, Job};
use tpbench_machine::Inspect;
use tpbench_machine::timing::Rng;

use super::by_estimate::cannot_search;
use super::generator::Generator;
use super::mailbox::{MOST_TURNS, Mailbox};
use super::oracle::{Hit, Oracle, WEAK_BITS, job_with_room};
use super::score;
use super::steps::Steps;
use crate::causes::proof::prove;
use crate::causes::twins::{Outputs, Snapshot, Spares, Stops, Twins};
use crate::kernels::backend::{Backend, Booted};
use crate::records::log::Log;
use crate::transports::model::{SET_UP_SECONDS, broken};

/// Most pairs that leak differ within so few turns.
const SHORT_TURNS: usize = 5;
const SCORED_TURNS: usize = 64;
/// One light pair in so many gets all the turns, for a fault that only some switches have.
const LONG_TRY_EVERY: u64 = 32;
const LIGHT_WORK: u64 = 2000;
/// A domain may take so many turns to write its code, or to finish its last step.
const SPARE_TURNS: usize = 8;

/// The cause of a hit that no state of the machine accounts for.
const UNKNOWN: &str = "unknown";

pub struct ByTwins {
    /// It stands where a turn of the probe begins, early in a batch that no try gets to the end of.
    booted: Box<dyn Inspect>,
    probe: Mailbox,
    sender: Mailbox,
    stops: Stops,
    slice_cycles: u64,
    is_silent: bool,
    generator: Generator,
    spares: Spares,
    lost: AtomicU64,
}

impl ByTwins {
    pub fn new(backend: &Backend, job: &Job, generator: &Generator) -> Result<Self, Error> {
        let mut job = job_with_room(job, generator, (MOST_TURNS + 4 * SPARE_TURNS) as u64);
        job.params.insert("mailbox".to_owned(), 1);
        let Booted {
            mut machine,
            model,
            round_ticks,
            schedule,
            ..
        } = backend.boot_model(&job)?.map_err(cannot_search)?;
        if schedule.probe_core != schedule.sender_core {
            return Err(cannot_search("its domains do not share a core".to_owned()));
        }
        let mut log = Log::new(tpbench_datasets::tag_of(job.seed));
        let (end, mut running) = (
            4 * SET_UP_SECONDS as u64 * model.hz + 16 * round_ticks,
            None,
        );
        let (mut mailboxes, mut probe_space) = (None::<[Mailbox; 2]>, None);
        // The probe's space is the one in which it fills its mailbox.
        while probe_space.is_none() || running != probe_space {
            let entered = machine.run_until(end, true).map_err(broken)?;
            log.feed(&machine.take_console());
            if log.ending.is_some() || entered.is_none() {
                let reason = log.ending.map(|ending| ending.reason());
                return Err(cannot_search(
                    reason.unwrap_or("its domains did not start".to_owned()),
                ));
            }
            if let Some([probe, _]) = mailboxes {
                probe_space = probe_space.or(running.filter(|_| probe.is_done(&*machine)));
            } else if let [Some(probe), Some(sender)] =
                [0, 1].map(|at| Mailbox::find(&*machine, at))
            {
                probe.post_turns(&mut *machine, &[false]);
                mailboxes = Some([probe, sender]);
            }
            running = entered;
        }
        let (Some([probe, sender]), Some(space)) = (mailboxes, probe_space) else {
            unreachable!("the loop ends with both");
        };
        Ok(Self {
            booted: machine,
            probe,
            sender,
            stops: Stops::Switches {
                probe: space,
                within: 8 * round_ticks,
            },
            slice_cycles: schedule.slice_ticks,
            is_silent: job.scenario.silent,
            generator: *generator,
            spares: Spares::default(),
            lost: AtomicU64::new(0),
        })
    }

    fn run_until(
        &self,
        machine: &mut dyn Inspect,
        turns: usize,
        is_done: impl Fn(&dyn Inspect) -> bool,
    ) -> Option<()> {
        for _ in 0..turns + SPARE_TURNS {
            if is_done(machine) {
                return Some(());
            }
            self.stops.advance(machine, 0, 0)?;
        }
        None
    }

    fn loaded(&self, steps: &Steps) -> Option<Snapshot<'_>> {
        let (mut machine, mailboxes) = (
            self.spares.snapshot(&*self.booted),
            [self.probe, self.sender],
        );
        for (mailbox, words) in mailboxes.into_iter().zip(steps.packed()) {
            mailbox.post_steps(&mut *machine, words);
        }
        let has_loaded =
            |machine: &dyn Inspect| mailboxes.iter().all(|one| one.has_loaded(machine));
        self.run_until(&mut *machine, 0, has_loaded)?;
        Some(machine)
    }

    fn sending(&self, loaded: &dyn Inspect, symbols: &[bool]) -> Snapshot<'_> {
        let mut machine = self.spares.snapshot(loaded);
        let symbols = Vec::from_iter(symbols.iter().map(|symbol| symbol | self.is_silent));
        self.sender.post_turns(&mut *machine, &symbols);
        // The probe's first turn comes before the sender's.
        self.probe
            .post_turns(&mut *machine, &vec![false; symbols.len() + 1]);
        machine
    }

    fn finish(&self, machine: &mut dyn Inspect, turns: usize) -> Option<Outputs> {
        self.run_until(machine, turns, |machine| self.probe.is_done(machine))?;
        Some(
            (1..=turns)
                .map(|turn| self.probe.outputs(machine, turn))
                .collect(),
        )
    }

    fn outputs(&self, loaded: &dyn Inspect, symbols: &[bool]) -> Option<Outputs> {
        self.finish(&mut *self.sending(loaded, symbols), symbols.len())
    }

    fn bits(&self, loaded: &dyn Inspect) -> Option<f64> {
        let mut rng = Rng::new(0, "scored symbols", 0);
        let symbols = Vec::from_iter((0..SCORED_TURNS).map(|_| rng.below(2) == 1));
        Some(score::bits(&symbols, &self.outputs(loaded, &symbols)?))
    }

    fn hit(&self, steps: &Steps, seed: u64, least_bits: f64) -> Option<Hit> {
        let is_long = seed.is_multiple_of(LONG_TRY_EVERY) && steps.size().1 <= LIGHT_WORK;
        let turns = if is_long { MOST_TURNS - 1 } else { SHORT_TURNS };
        // One sender acts in two turns of three, and the other in the third.
        let symbols = [false, true]
            .map(|other| Vec::from_iter((0..turns).map(|turn| (turn % 3 == 1) == other)));
        let twins = |steps: &Steps| {
            let loaded = self.loaded(steps)?;
            let outputs = [
                self.outputs(&*loaded, &symbols[0])?,
                self.outputs(&*loaded, &symbols[1])?,
            ];
            Some((loaded, outputs))
        };
        let differ = |(_, outputs): &(Snapshot, [Outputs; 2])| outputs[0] != outputs[1];
        let tried = twins(steps);
        self.lost
            .fetch_add(tried.is_none().into(), Ordering::Relaxed);
        let (loaded, outputs) = tried.filter(differ)?;
        let (mut bits, mut places) = (self.bits(&*loaded).unwrap_or(0.0), 1);
        // A pair that leans on the harness's own lines would not outlast being compiled by itself.
        for moved in self.generator.elsewhere(steps) {
            if bits < least_bits {
                return None;
            }
            let moved = twins(&moved).filter(differ);
            places += usize::from(moved.is_some());
            let there = moved
                .filter(|_| bits > 0.0)
                .and_then(|(moved, _)| self.bits(&*moved));
            bits = bits.min(there.unwrap_or(0.0));
        }
        if bits < least_bits {
            return None;
        }
        let machines = symbols.map(|symbols| self.sending(&*loaded, &symbols));
        let proofs = prove(
            &Twins {
                machines: [&*machines[0], &*machines[1]],
                outputs,
                stops: self.stops,
                turns,
                lead_cycles: 0,
                mappings: &Default::default(),
                finish: &|machine| self.finish(machine, turns),
                spares: &self.spares,
            },
            bits >= WEAK_BITS,
        );
        Some(Hit {
            steps: steps.clone(),
            bits,
            places,
            cause: proofs
                .first()
                .map_or(UNKNOWN.to_owned(), |proof| proof.state.to_string()),
        })
    }
}

impl Oracle for ByTwins {
    fn judge(&self, steps: &Steps, seed: u64, least_bits: f64) -> Result<Option<Hit>, Error> {
        Ok(self.hit(steps, seed, least_bits))
    }

    fn lost(&self) -> u64 {
        self.lost.load(Ordering::Relaxed)
    }

    /// It looks at the twins halfway through the sender's turn, before any switch has flushed them.
    fn reach(&self, steps: &Steps) -> Vec<String> {
        let Some(loaded) = self.loaded(steps) else {
            return Vec::new();
        };
        let [first, second] = [true, false].map(|symbol| {
            let mut machine = self.sending(&*loaded, &[symbol]);
            let cycle = machine.cycles() + self.slice_cycles * 3 / 2;
            machine.run_until(cycle, false).ok().map(|_| machine)
        });
        let differing = first.zip(second).map(|(first, second)| {
            let states = first.states().into_iter();
            Vec::from_iter(states.filter(|&state| first.entries(state) != second.entries(state)))
        });
        differing
            .iter()
            .flatten()
            .map(ToString::to_string)
            .collect()
    }
}
