//! The whole board, and the deterministic order in which its cores run.

mod inspect;

use super::devices::{PowerRequest, Scu};
use super::{Bus, elf, hand_over, stray::Stray};
use crate::arm::Core;
use crate::{Config, Error, Model, Status};

/// Centuries of the board's time, and far enough from overflow for any cost to be added.
const END_OF_TIME: u64 = 1 << 62;

#[derive(Clone)]
struct Slot {
    core: Core,
    stray: Stray,
    on: bool,
}

pub struct Machine {
    bus: Bus,
    /// By core number. A core is built when it is first started.
    slots: Vec<Option<Slot>>,
    /// Every running core has reached this cycle.
    now: u64,
    /// The sum of all that `run` was asked for, so that overshoots do not add up.
    target: u64,
    fault: Option<Error>,
    fast_forward: bool,
    config: Config,
    seed: u64,
}

impl Model for Machine {
    fn run(&mut self, cycles: u64) -> Result<Status, Error> {
        self.target = self.target.saturating_add(cycles).min(END_OF_TIME);
        while self.fault.is_none()
            && !self.powered_off()
            && self.now < self.target
            && !self.has_switched()
        {
            self.fault = self.round().err();
        }
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None if self.powered_off() => Ok(Status::PoweredOff),
            None => Ok(Status::Running),
        }
    }

    fn take_console(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bus.devices.uart.output)
    }

    fn cycles(&self) -> u64 {
        self.now
    }

    fn instructions(&self) -> u64 {
        self.slots
            .iter()
            .flatten()
            .map(|slot| slot.core.instructions)
            .sum()
    }
}

impl Machine {
    /// Loads `image` and points core 0 at its entry, in SVC mode with the MMU and caches off
    /// unless `boot.dirty_caches` is set.
    pub fn boot(config: &Config, image: &[u8], seed: u64) -> Result<Machine, Error> {
        config.check()?;
        let mut machine = Machine::empty(config, seed);
        let loaded = elf::load(image, &mut machine.bus.ram)?;
        machine.start(0, loaded.entry, 0, 0);
        if let Some(first) = machine.slots[0]
            .as_mut()
            .filter(|_| config.boot.dirty_caches)
        {
            let table = hand_over::prepare(config, &loaded, &mut machine.bus)?;
            first.core.inherit_from_uboot(table);
        }
        Ok(machine)
    }

    fn empty(config: &Config, seed: u64) -> Machine {
        Machine {
            bus: Bus::new(config, seed),
            slots: (0..config.cpu.cores).map(|_| None).collect(),
            now: 0,
            target: 0,
            fault: None,
            fast_forward: true,
            config: *config,
            seed,
        }
    }

    /// Runs until the guest powers off, which it must do within `limit_cycles` of booting.
    pub fn run_to_end(&mut self, limit_cycles: u64) -> Result<(), Error> {
        match self.run(limit_cycles.saturating_sub(self.target))? {
            Status::PoweredOff => Ok(()),
            Status::Running => Err(Error::CycleLimit {
                limit: limit_cycles,
                pc: self.pc(),
            }),
        }
    }

    /// Where core 0 is.
    pub fn pc(&self) -> u32 {
        self.slots[0].as_ref().map_or(0, |slot| slot.core.pc())
    }

    /// Fast-forwarding is on by default, and changes nothing but the host's time.
    pub fn set_fast_forward(&mut self, on: bool) {
        self.fast_forward = on;
        for slot in self.slots.iter_mut().flatten() {
            slot.core.set_fast_forward(on);
        }
    }

    fn powered_off(&self) -> bool {
        self.bus.devices.watchdog.powered_off
    }

    fn has_switched(&self) -> bool {
        (self.slots[0].as_ref()).is_some_and(|slot| slot.core.has_switched)
    }

    fn alone(&self) -> bool {
        !self.slots[1..].iter().flatten().any(|slot| slot.on)
    }

    /// Gives each core a turn. Quanta end at fixed cycles, never at the end of a call.
    fn round(&mut self) -> Result<(), Error> {
        let alone = self.alone();
        let quantum = u64::from(self.config.bus.quantum_cycles);
        let end = if alone {
            self.target
        } else {
            (self.now / quantum + 1) * quantum
        };
        for id in 0..self.slots.len() {
            while let Some(slot) = &mut self.slots[id]
                && slot.on
                && slot.core.cycles < end
            {
                slot.core.stops_at_switch &= alone;
                let result = slot.run_to_event(&mut self.bus, id, end);
                let (now, pc) = (slot.core.cycles, slot.core.pc());
                self.serve_power_requests(now);
                let result = result.and_then(|()| self.check_migration(pc));
                let is_stopped = result.is_err() || self.powered_off() || self.has_switched();
                if is_stopped || alone && (now >= end || !self.alone()) {
                    self.now = now;
                    return result;
                }
            }
        }
        self.now = end;
        Ok(())
    }

    /// The model's lines move between cores at once, so it can only check for the workaround.
    fn check_migration(&self, pc: u32) -> Result<(), Error> {
        if !self.config.check.stale_data || self.alone() || !self.bus.devices.scu.migrates {
            return Ok(());
        }
        Err(Error::StaleData {
            pc,
            address: Bus::PERIPHBASE + Scu::DIAGNOSTIC,
            problem: "with a second core on, maintenance by address may miss a dirty line \
                      (erratum 764369); first set bit 0 of this register"
                .to_owned(),
        })
    }

    fn serve_power_requests(&mut self, now: u64) {
        while let Some((id, request)) = self.bus.devices.reset.requests.pop() {
            match (request, &mut self.slots[id]) {
                (PowerRequest::Start { entry, argument }, _) => {
                    self.start(id, entry, argument, now)
                }
                (PowerRequest::Stop, Some(slot)) => slot.on = false,
                (PowerRequest::Stop, None) => {}
            }
        }
    }

    fn start(&mut self, id: usize, entry: u32, argument: u32, now: u64) {
        let mut core = Core::new(&self.config, id, self.seed);
        core.cycles = now;
        core.instructions = self.slots[id]
            .as_ref()
            .map_or(0, |old| old.core.instructions);
        core.set_fast_forward(self.fast_forward);
        core.start(entry);
        core.regs.r[0] = argument;
        let mut stray = Stray::new(&self.config, self.seed, id);
        stray.take(now);
        self.slots[id] = Some(Slot {
            core,
            stray,
            on: true,
        });
    }
}

impl Slot {
    /// Runs the core for as long as its interrupt lines cannot change, and at most until `end`.
    fn run_to_event(&mut self, bus: &mut Bus, id: usize, end: u64) -> Result<(), Error> {
        let now = self.core.cycles;
        bus.stray = self.stray.due_at <= now;
        if bus.stray && !self.core.irq_masked() {
            self.core.cycles += self.stray.take(now);
            return Ok(());
        }
        bus.core = id;
        bus.caches.select(id);
        bus.attention = false;
        let mut limit = bus.devices.sample_lines(id, now).min(end);
        if !bus.stray {
            limit = limit.min(self.stray.due_at);
        }
        bus.irq = bus.devices.gic.asserts_irq(id);
        self.core.run(bus, limit)
    }
}
