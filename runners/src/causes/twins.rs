//! Two machines that differ in their senders' actions, taken from one of the probe's turns to the next.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use tpbench_machine::Inspect;
use tpbench_machine::inspect::{Mapping, Space, State};

use crate::transports::console::locked;

/// Where the probe's turn begins.
#[derive(Clone, Copy)]
pub enum Stops {
    /// At each switch to this address space, which must come within so many cycles.
    Switches { probe: Space, within: u64 },
    /// With a core each, the domains take turns by the clock. Each twin has its own origin.
    Clock { origins: [u64; 2], period: u64 },
}

/// The probe's outputs, turn after turn.
pub type Outputs = Vec<Vec<f64>>;

/// Runs a machine on from its last stop, and returns its outputs.
pub type Finish<'a> = dyn Fn(&mut dyn Inspect) -> Option<Outputs> + Sync + 'a;

/// Both stand where the probe's turn begins, before their senders have acted differently.
pub struct Twins<'a> {
    pub machines: [&'a dyn Inspect; 2],
    pub outputs: [Outputs; 2],
    pub stops: Stops,
    /// How many stops follow. The last outputs belong to the last of them.
    pub turns: usize,
    /// By how much the second's time is ahead, through what came before.
    pub lead_cycles: i64,
    /// The address spaces of the probe and of the sender.
    pub mappings: &'a [Vec<Mapping>; 2],
    pub finish: &'a Finish<'a>,
    pub spares: &'a Spares,
}

/// Machines of one configuration that are free to be overwritten, which is quicker than making one.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Box<dyn Inspect>>>);

/// It becomes a spare when it is dropped.
pub struct Snapshot<'a> {
    machine: Option<Box<dyn Inspect>>,
    spares: &'a Spares,
}

impl Spares {
    pub fn snapshot(&self, of: &dyn Inspect) -> Snapshot<'_> {
        let mut spare = locked(&self.0).pop();
        if let Some(machine) = &mut spare {
            machine.restore(of);
        }
        Snapshot {
            machine: Some(spare.unwrap_or_else(|| of.snapshot())),
            spares: self,
        }
    }
}

const HELD: &str = "a snapshot holds its machine until it is dropped";

impl Deref for Snapshot<'_> {
    type Target = dyn Inspect;

    fn deref(&self) -> &Self::Target {
        self.machine.as_deref().expect(HELD)
    }
}

impl DerefMut for Snapshot<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.machine.as_deref_mut().expect(HELD)
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        locked(&self.spares.0).extend(self.machine.take());
    }
}

impl Stops {
    /// Takes a copy of twin 0 or 1 to the stop of this `turn`, from the one before. `None` if it is lost.
    pub fn advance(&self, machine: &mut dyn Inspect, twin: usize, turn: usize) -> Option<()> {
        match *self {
            Self::Switches { probe, within } => {
                let end = machine.cycles() + within;
                while machine.run_until(end, true).ok()?? != probe {}
            }
            Self::Clock { origins, period } => {
                let cycle = origins[twin] + period * (turn as u64 + 1);
                machine.run_until(cycle, false).ok()?;
            }
        }
        Some(())
    }
}

impl Twins<'_> {
    pub fn copies(&self) -> [Snapshot<'_>; 2] {
        self.machines.map(|machine| self.spares.snapshot(machine))
    }

    /// Gives `to` this state of `from`, whose time is behind by `lead_cycles`.
    pub fn copy(&self, state: State, from: &dyn Inspect, to: &mut dyn Inspect, lead_cycles: i64) {
        match (state, self.stops) {
            (State::Time, Stops::Switches { .. }) => {
                to.set_cycles(from.cycles().saturating_add_signed(lead_cycles));
            }
            _ => to.copy_state(from, state),
        }
    }

    /// The states in which the twins differ at any stop.
    pub fn differing_states(&self) -> Option<Vec<State>> {
        let [mut first, mut second] = self.copies();
        let (mut same, mut differing) = (first.states(), Vec::new());
        for turn in 0..self.turns {
            self.stops.advance(&mut *first, 0, turn)?;
            self.stops.advance(&mut *second, 1, turn)?;
            differing.extend(same.extract_if(.., |&mut state| match (state, self.stops) {
                (State::Time, Stops::Switches { .. }) => {
                    first.cycles().saturating_add_signed(self.lead_cycles) != second.cycles()
                }
                _ => first.entries(state) != second.entries(state),
            }));
        }
        differing.sort();
        Some(differing)
    }
}
