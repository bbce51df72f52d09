//! Stray interrupts: an unseen handler takes a core at seeded times, whatever the guest does.

use crate::config::Config;
use crate::timing::Rng;

#[derive(Clone)]
pub struct Stray {
    /// When the next one arrives; never while noise is off.
    pub due_at: u64,
    mean_gap_cycles: u64,
    mean_cycles: u64,
    rng: Rng,
}

impl Stray {
    pub fn new(config: &Config, seed: u64, core: usize) -> Stray {
        let rate = if config.noise.enabled {
            config.noise.stray_per_second
        } else {
            0
        };
        let mut stray = Stray {
            due_at: if rate == 0 { u64::MAX } else { 0 },
            mean_gap_cycles: config.cpu.hz / u64::from(rate.max(1)),
            mean_cycles: config.noise.stray_cycles.into(),
            rng: Rng::new(seed, "stray", core),
        };
        stray.take(0);
        stray
    }

    /// Handles all that are due as one, as a held interrupt line does. Returns the cycles taken.
    pub fn take(&mut self, now: u64) -> u64 {
        let mut cycles = 0;
        while self.due_at <= now {
            self.due_at += 1 + self.rng.below(2 * self.mean_gap_cycles);
            cycles = self.mean_cycles / 2 + self.rng.below(self.mean_cycles + 1);
        }
        cycles
    }
}
