//! An RV64IMAC core with machine and user modes and PMP, which takes its time as CVA6 does.
//! It follows the RISC-V Instruction Set Manual, volumes 1 and 2.

mod alu;
mod compressed;
mod csr;
mod execute;
mod memory;
mod pipeline;
mod pmp;
mod system;

use crate::Error;
use crate::cheshire::{Bus, Config};
use crate::timing::{Predictor, Rng};
use csr::Csrs;
use pipeline::{COMMIT_CYCLES, Pipeline};
use pmp::Pmp;

const NO_LINE: u64 = u64::MAX;
const TIMER_INTERRUPT: u64 = 1 << 63 | 7;

/// An exception, with its value for `mtval`.
#[derive(Clone, Copy, Debug)]
struct Trap(Cause, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    FetchFault = 1,
    Illegal = 2,
    Breakpoint = 3,
    LoadMisaligned = 4,
    LoadFault = 5,
    StoreMisaligned = 6,
    StoreFault = 7,
    UserCall = 8,
    MachineCall = 11,
}

/// Its value is filled in with the instruction as it was fetched.
const ILLEGAL: Trap = Trap(Cause::Illegal, 0);

#[derive(Clone)]
pub(crate) struct Core {
    x: [u64; 32],
    pub pc: u64,
    /// When the last instruction issued.
    pub cycles: u64,
    pipeline: Pipeline,
    /// What the result of the instruction at hand takes beyond one cycle.
    result_cycles: u64,
    pub instructions: u64,
    user: bool,
    sleeping: bool,
    csrs: Csrs,
    pmp: Pmp,
    /// The address that LR has reserved.
    reserved: Option<u64>,
    /// The line that the last instruction ended in, which needs no second look.
    fetched_line: u64,
    pub predictor: Predictor,
    /// Where the first region of user mode began when it last ran, and whether that is new.
    pub user_space: u64,
    pub has_switched: bool,
    expansions: &'static [u32],
    config: Config,
}

impl Core {
    pub fn new(config: &Config, seed: u64, pc: u64) -> Self {
        let rng = Rng::new(seed, "btb", 0);
        Self {
            x: [0; 32],
            pc,
            cycles: 0,
            pipeline: Pipeline::empty(),
            result_cycles: 0,
            instructions: 0,
            user: false,
            sleeping: false,
            csrs: Csrs::default(),
            pmp: Pmp::default(),
            reserved: None,
            fetched_line: NO_LINE,
            predictor: Predictor::of_parts(config.btb, config.predictor, rng),
            user_space: 0,
            has_switched: false,
            expansions: &compressed::EXPANSIONS,
            config: *config,
        }
    }

    /// The regions of the PMP that are on.
    pub fn regions(&self) -> impl Iterator<Item = std::ops::Range<u64>> {
        self.pmp.regions.iter().map(|(region, _)| region.clone())
    }

    /// By how much the cycle counter is ahead of `cycles`.
    pub fn cycle_offset(&self) -> u64 {
        self.csrs.cycle_offset
    }

    /// What is under way moves with the clock.
    pub fn set_cycles(&mut self, cycles: u64) {
        self.pipeline
            .postpone(cycles.wrapping_sub(self.cycles) as i64);
        self.cycles = cycles;
    }

    /// Waits for every earlier instruction, and then fetches the next one afresh.
    fn refill(&mut self, more_cycles: u64) {
        self.cycles = self.cycles.max(self.pipeline.committed);
        self.cycles += more_cycles + u64::from(self.config.cpu.trap_cycles);
        self.pipeline.redirect(self.cycles);
        self.fetched_line = NO_LINE;
    }

    /// One instruction or trap, or sleep until `end` at the latest.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut Bus, end: u64) -> Result<(), Error> {
        let due = bus.devices.timer_due;
        if self.sleeping {
            let wakes = if self.csrs.timer_enabled() {
                due
            } else {
                u64::MAX
            };
            self.cycles = self.cycles.max(wakes.min(end));
            self.sleeping = self.cycles < wakes;
            return Ok(());
        }
        if self.cycles >= due && self.csrs.takes_timer(self.user) {
            self.enter_trap(TIMER_INTERRUPT, 0);
            return Ok(());
        }
        let outcome = self.fetch_and_execute(bus);
        self.x[0] = 0;
        match outcome {
            Ok(next) => (self.pc, self.instructions) = (next, self.instructions + 1),
            // A handler that cannot be fetched would trap to itself for ever.
            Err(Trap(Cause::FetchFault, _)) if !self.user && self.pc == self.csrs.mtvec & !3 => {
                let (pc, address) = (self.csrs.mepc as u32, self.pc as u32);
                let access = "fetch";
                return Err(Error::Unmapped {
                    pc,
                    address,
                    access,
                });
            }
            Err(Trap(cause, value)) => self.enter_trap(cause as u64, value),
        }
        Ok(())
    }

    /// Returns the address of the next instruction.
    #[inline(always)]
    fn fetch_and_execute(&mut self, bus: &mut Bus) -> Result<u64, Trap> {
        let raw = self.fetch(bus)?;
        let (instruction, bytes) = match raw & 3 {
            3 => (raw, 4),
            _ => (self.expansions[raw as usize], 2),
        };
        let rd;
        (self.cycles, rd) = self.pipeline.issue(instruction, self.cycles + 1);
        self.result_cycles = 0;
        let outcome = self.execute(bus, instruction, bytes);
        (self.pipeline).finish(rd, self.cycles + COMMIT_CYCLES + self.result_cycles);
        match outcome {
            Err(Trap(Cause::Illegal, _)) => Err(Trap(Cause::Illegal, raw.into())),
            outcome => outcome,
        }
    }
}
