//! Where an image is booted: the value of `--on`.

use std::time::Duration;

use tpbench_datasets::{Timing, Transport};
use tpbench_machine::{Config, Machine};

use crate::board::Board;
use crate::boot::{Emulator, Model, NO_TIMING, Qemu};
use crate::{Console, Error, Plan};

/// The console is the second UART.
const SABRELITE: Emulator = Emulator {
    program: "qemu-system-arm",
    package: "qemu-system-arm",
    arguments: "-M sabrelite -smp 2 -m 1G -serial null -serial stdio",
};

/// No counter is slower: the i.MX6Q's at its lowest clock, and the timers that stand in for it.
const SLOWEST_CORE_HZ: u64 = 380_000_000;
const SLOWEST_TIMER_HZ: u64 = 66_000_000;
/// The survey's name for the timer of a machine that has no cycle counter.
pub(super) const SPARE_TIMER: &str = "spare-timer";

pub(super) enum Launcher {
    Model(Box<Config>),
    Qemu {
        shift: u32,
        stall_seconds: u32,
    },
    Board {
        board: Box<Board>,
        stall_seconds: u32,
    },
}

impl Launcher {
    pub fn new(plan: &Plan, config: &Config, qemu_shift: u32) -> Result<Self, Error> {
        Ok(match (plan.settings.on, &plan.file.board) {
            (Some(Transport::Board), Some(settings)) => Self::Board {
                board: Box::new(Board::acquire(settings)?),
                stall_seconds: plan.file.stall_seconds,
            },
            (Some(Transport::Qemu), _) => Self::Qemu {
                shift: qemu_shift,
                stall_seconds: plan.file.stall_seconds,
            },
            _ => Self::Model(Box::new(*config)),
        })
    }

    /// `busy_ticks` is how long the job should be silent for.
    pub fn boot(
        &self,
        image: &[u8],
        seed: u64,
        busy_ticks: u64,
    ) -> Result<Box<dyn Console + '_>, Error> {
        Ok(match self {
            Self::Model(config) => Box::new(Model::new(
                Machine::boot(config, image, seed),
                busy_ticks,
                config.cpu.hz,
            )?),
            &Self::Qemu {
                shift,
                stall_seconds,
            } => Box::new(Qemu::boot(&SABRELITE, image, shift, stall_seconds)?),
            Self::Board {
                board,
                stall_seconds,
            } => {
                let busy_seconds = busy_ticks.div_ceil(match board.settings.timing {
                    Timing::Untimed => SLOWEST_TIMER_HZ,
                    _ => SLOWEST_CORE_HZ,
                });
                let patience = Duration::from_secs(busy_seconds + u64::from(*stall_seconds));
                board.boot(image, (seed >> 32) as u32, patience)?
            }
        })
    }

    /// Only a board's faults may pass, and so only a board has any.
    pub fn retries(&self) -> Option<u32> {
        match self {
            Self::Board { board, .. } => Some(board.settings.retries),
            _ => None,
        }
    }

    pub fn is_board(&self) -> bool {
        matches!(self, Self::Board { .. })
    }

    /// An emulator behind a console would otherwise pass for hardware on which nothing leaks.
    pub fn check_timer(&self, name: &str) -> Result<(), Error> {
        if name != SPARE_TIMER || self.timing() == Timing::Untimed {
            return Ok(());
        }
        Err(Error::target(
            "the board has no running cycle counter, so it cannot time anything",
            "if it is an emulator, set `timing = \"untimed\"` under [board]",
        ))
    }

    pub fn timing(&self) -> Timing {
        match self {
            Self::Model(_) => Timing::Model,
            Self::Qemu { .. } => Timing::Untimed,
            Self::Board { board, .. } => board.settings.timing,
        }
    }

    pub fn cpu(&self) -> &'static str {
        match self {
            Self::Model(_) => "a model of the Sabre's Cortex-A9",
            Self::Qemu { .. } => "QEMU's Cortex-A9 (sabrelite)",
            Self::Board { .. } => match self.timing() {
                Timing::Hardware => "the Sabre's Cortex-A9",
                _ => "an emulated Cortex-A9 behind a console",
            },
        }
    }

    pub fn notes(&self) -> Vec<String> {
        if self.is_board() {
            let note = "The target file says that this board is an emulator, with no real timing.";
            let untimed = self.timing() == Timing::Untimed;
            return untimed.then(|| note.to_owned()).into_iter().collect();
        }
        let Self::Model(config) = self else {
            return vec![NO_TIMING.to_owned()];
        };
        let bus = match config.bus.contention {
            false => {
                "Contention for the bus is outside the paper's threat model, and is not modelled in this run."
            }
            true => {
                "Contention for the bus is modelled in this run, though it is outside the paper's threat model."
            }
        };
        let residue = "No instruction resets the replacement pointers of caches and TLBs, so a leak may \
                       outlast a flush. `--model flush_resets.replacement=true` shows if one lies there.";
        let residue = (!config.flush_resets.replacement).then_some(residue);
        [bus]
            .into_iter()
            .chain(residue)
            .map(str::to_owned)
            .collect()
    }
}
