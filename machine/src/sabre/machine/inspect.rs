//! The Sabre as a debugger sees it.

use super::Machine;
use crate::arm::Core;
use crate::inspect::{Entry, Mapping, Part, Space, State, same_board, states_of};
use crate::{Error, Inspect, Memory, Model};

const STARTED: &str = "the first core starts with the machine";

impl Machine {
    fn core(&self) -> &Core {
        &self.slots[0].as_ref().expect(STARTED).core
    }

    fn core_mut(&mut self) -> &mut Core {
        &mut self.slots[0].as_mut().expect(STARTED).core
    }
}

impl Inspect for Machine {
    fn run_until(&mut self, cycle: u64, at_switch: bool) -> Result<Option<Space>, Error> {
        self.core_mut().stops_at_switch = at_switch;
        self.target = 0;
        let outcome = self.run(cycle);
        self.target = self.now;
        let core = self.core_mut();
        core.stops_at_switch = false;
        let space = std::mem::take(&mut core.has_switched).then_some(core.user_space.into());
        outcome.map(|_| space)
    }

    fn set_cycles(&mut self, cycles: u64) {
        self.core_mut().set_cycles(cycles);
        (self.now, self.target) = (cycles, cycles);
    }

    fn cycle_of(&self, reading: u64) -> u64 {
        let ago = self.core().cycle_count().wrapping_sub(reading as u32);
        self.core().cycles.saturating_sub(ago.into())
    }

    fn latest_interrupt(&self) -> u64 {
        self.bus.devices.latest_rise
    }

    fn states(&self) -> Vec<State> {
        use Part::*;
        states_of(
            &[L1d, L1i, L2, MicroTlb, MainTlb, Btb, Predictor, Prefetcher],
            &[State::Fpu, State::Time, State::Interrupt],
        )
    }

    fn entries(&self, state: State) -> Vec<Entry> {
        match state {
            State::Of(part, half) => self.core().entries(&self.bus, part, half),
            State::Fpu => vec![Entry::plain(None, self.core().fpexc().into())],
            State::Interrupt => (self.bus.devices.alarms().into_iter().enumerate())
                .map(|(timer, cycle)| Entry::plain(Some(timer), cycle))
                .collect(),
            State::Time => Vec::new(),
        }
    }

    fn copy_state(&mut self, from: &dyn Inspect, state: State) {
        let from: &Machine = same_board(from);
        let core = &mut self.slots[0].as_mut().expect(STARTED).core;
        match state {
            State::Of(part, half) => core.copy(&mut self.bus, (from.core(), &from.bus), part, half),
            State::Fpu => core.set_fpexc(from.core().fpexc()),
            State::Interrupt => self.bus.devices.copy_alarms(&from.bus.devices),
            State::Time => {}
        }
    }

    fn mappings(&self, core: usize) -> Vec<Mapping> {
        let slot = self.slots.get(core).and_then(Option::as_ref);
        slot.map_or(Vec::new(), |slot| slot.core.mappings(&self.bus.ram))
    }

    fn memory(&self) -> &Memory {
        &self.bus.ram.0
    }

    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.bus.ram.0
    }

    fn snapshot(&self) -> Box<dyn Inspect> {
        let mut copy = Machine::empty(&self.config, self.seed);
        copy.restore(self);
        Box::new(copy)
    }

    fn restore(&mut self, from: &dyn Inspect) {
        let from: &Machine = same_board(from);
        self.bus.restore(&from.bus);
        let old = std::mem::replace(&mut self.slots, from.slots.clone());
        for (new, old) in self.slots.iter_mut().zip(old) {
            if let Some((new, old)) = new.as_mut().zip(old) {
                new.core.inherit_decoded(old.core);
            }
        }
        (self.now, self.target, self.seed) = (from.now, from.target, from.seed);
        (self.fault, self.fast_forward) = (from.fault.clone(), from.fast_forward);
    }
}
