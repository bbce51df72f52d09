//! A timing model's UART as a console.

use tpbench_machine::{Status, cheshire, sabre};

use crate::records::Progress;
use crate::tail::Tail;
use crate::{Console, Error, Heard};

/// How far the model runs between two looks at its UART. It changes nothing that the guest sees.
const STEP_CYCLES: u64 = 1 << 20;
/// On top of its turns, a batch may take this long to set up and print.
const SET_UP_SECONDS: u64 = 4;

/// What the two boards' machines have in common.
pub(crate) trait Board {
    fn cycles(&self) -> u64;
    /// Runs for so many more cycles, and tells what was printed meanwhile.
    fn advance(&mut self, cycles: u64) -> Result<(Status, Vec<u8>), tpbench_machine::Error>;
}

macro_rules! boards {
    ($($machine:ty),*) => {$(
        impl Board for $machine {
            fn cycles(&self) -> u64 {
                self.cycles()
            }

            fn advance(&mut self, cycles: u64) -> Result<(Status, Vec<u8>), tpbench_machine::Error> {
                Ok((self.run(cycles)?, self.take_console()))
            }
        }
    )*};
}

boards!(sabre::Machine, cheshire::Machine);

pub(crate) struct Model<Machine> {
    machine: Machine,
    /// A guest that prints no new record for this long has hung, whatever else it prints.
    patience_cycles: u64,
    last_record_cycles: u64,
    progress: Progress,
    stopped: Option<String>,
    tail: Tail,
}

fn broken(error: tpbench_machine::Error) -> Error {
    Error::target(
        format!("the model stopped: {error}"),
        "docs/model.md and docs/model-riscv.md list what they implement; finished results are kept for --resume",
    )
}

impl<Machine> Model<Machine> {
    /// `busy_cycles` is how long the job should be silent for.
    pub fn new(
        booted: Result<Machine, tpbench_machine::Error>,
        busy_cycles: u64,
        hz: u64,
    ) -> Result<Self, Error> {
        let machine = booted.map_err(broken)?;
        Ok(Self {
            machine,
            patience_cycles: 2 * busy_cycles + SET_UP_SECONDS * hz,
            last_record_cycles: 0,
            progress: Progress::default(),
            stopped: None,
            tail: Tail::default(),
        })
    }
}

impl<Machine: Board> Console for Model<Machine> {
    fn listen(&mut self) -> Result<Heard, Error> {
        loop {
            if let Some(why) = &self.stopped {
                return Ok(self.tail.watch(Heard::Stopped(why.clone())));
            }
            let (status, bytes) = self.machine.advance(STEP_CYCLES).map_err(broken)?;
            if matches!(status, Status::PoweredOff) {
                self.stopped = Some("the board was switched off".to_owned());
            }
            if self.progress.is_in(&bytes) {
                self.last_record_cycles = self.machine.cycles();
            }
            let cycles = self.patience_cycles;
            if self.machine.cycles() - self.last_record_cycles > cycles {
                let why =
                    format!("the guest printed no record within its limit of {cycles} cycles");
                self.stopped.get_or_insert(why);
            }
            if !bytes.is_empty() {
                return Ok(self.tail.watch(Heard::Bytes(bytes)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It prints at every step, but never a record.
    struct Chatterer(u64);

    impl Board for Chatterer {
        fn cycles(&self) -> u64 {
            self.0
        }

        fn advance(&mut self, cycles: u64) -> Result<(Status, Vec<u8>), tpbench_machine::Error> {
            self.0 += cycles;
            assert!(self.0 < 100 * STEP_CYCLES, "the stall went unnoticed");
            Ok((Status::Running, b"serial@2020000: timeout\n".to_vec()))
        }
    }

    #[test]
    fn chatter_does_not_hide_a_stall() {
        let mut model = Model::new(Ok(Chatterer(0)), STEP_CYCLES, 1).unwrap();
        let why = loop {
            if let Heard::Stopped(why) = model.listen().unwrap() {
                break why;
            }
        };
        assert!(why.contains("no record"), "{why}");
    }
}
