//! The host's side of a domain's mailbox in `pair.c`, in a model's memory.

use tpbench_machine::Inspect;

use super::steps::MOST_STEPS;

pub const MOST_TURNS: usize = 128;
const MARK: u64 = 0x7470_206d_6169_6c00;
const STEPS: usize = 8;
const IS_NEW: usize = STEPS + 8 * MOST_STEPS;
const TURN: usize = IS_NEW + 4;
const TURNS: usize = TURN + 4;
const VALUES: usize = TURNS + 4;

/// Its offset in RAM.
#[derive(Clone, Copy)]
pub struct Mailbox(usize);

impl Mailbox {
    pub fn find(machine: &dyn Inspect, domain: u64) -> Option<Self> {
        (machine.memory().find_page(&(MARK + domain).to_le_bytes())).map(Self)
    }

    fn read(self, machine: &dyn Inspect, at: usize) -> u32 {
        let bytes = machine.memory().bytes()[self.0 + at..].first_chunk();
        bytes.copied().map_or(0, u32::from_le_bytes)
    }

    fn write(self, machine: &mut dyn Inspect, at: usize, bytes: &[u8]) {
        if let Some(memory) = machine.memory_mut().slice_mut(self.0 + at, bytes.len()) {
            memory.copy_from_slice(bytes);
        }
    }

    pub fn post_steps(self, machine: &mut dyn Inspect, steps: [u64; MOST_STEPS]) {
        self.write(machine, STEPS, steps.map(u64::to_le_bytes).as_flattened());
        self.write(machine, IS_NEW, &[1]);
    }

    pub fn has_loaded(self, machine: &dyn Inspect) -> bool {
        self.read(machine, IS_NEW) == 0
    }

    /// Asks for one turn for each of these. A sender takes them as its symbols.
    pub fn post_turns(self, machine: &mut dyn Inspect, symbols: &[bool]) {
        for (turn, &symbol) in symbols.iter().enumerate() {
            self.write(machine, VALUES + 4 * MOST_STEPS * turn, &[symbol.into()]);
        }
        self.write(machine, TURN, &[0; 4]);
        self.write(machine, TURNS, &(symbols.len() as u32).to_le_bytes());
    }

    pub fn is_done(self, machine: &dyn Inspect) -> bool {
        self.read(machine, TURN) == self.read(machine, TURNS)
    }

    pub fn outputs(self, machine: &dyn Inspect, turn: usize) -> Vec<f64> {
        let output = |step| {
            self.read(machine, VALUES + 4 * (MOST_STEPS * turn + step))
                .into()
        };
        (0..MOST_STEPS).map(output).collect()
    }
}
