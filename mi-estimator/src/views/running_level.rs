//! A level that follows the outputs' drift, for the `slow-residue` view.

use std::cell::Cell;

use crate::outputs::Outputs;
use crate::random::sorted_picks;

/// The level moves this share of the way to each output.
const GAIN: f64 = 1.0 / 16.0;
/// After this many samples, under a millionth of where the level began is left in it.
const MEMORY: usize = 256;

/// It is the same filter at every sample: fixed blocks would give drift a rhythm.
pub(super) struct RunningLevel {
    /// It follows no output by more than three large steps, so an interrupt hardly moves it.
    most: f64,
    /// A whole number of these keeps the residues as few as a timer's outputs.
    unit: f64,
    per_unit: f64,
    /// A sample's place, and the level just before it.
    reached: Cell<(usize, f64)>,
}

impl RunningLevel {
    pub fn new(outputs: &Outputs, len: usize) -> Self {
        let step = |at: usize| (outputs.get(at) - outputs.get(at.saturating_sub(1))).abs();
        let steps = sorted_picks(len, 1024, step);
        let least = |steps: &[f64]| steps.iter().copied().find(|&step| step > 0.0);
        let unit = least(&steps).unwrap_or(1.0);
        Self {
            most: 3.0 * GAIN * least(&steps[steps.len() * 9 / 10..]).unwrap_or(0.0),
            unit,
            per_unit: 1.0 / unit,
            reached: Cell::new((0, outputs.get(0))),
        }
    }

    /// The output less the level before it. It is quickest for places in ascending order.
    #[inline(always)]
    pub fn residue(&self, outputs: &Outputs, at: usize) -> f64 {
        let (mut from, mut level) = self.reached.get();
        if at.wrapping_sub(from) > MEMORY {
            from = at.saturating_sub(MEMORY);
            level = start(outputs, from);
        }
        for at in from..at {
            let pull = GAIN * (outputs.get(at) - level);
            let pull = if pull < self.most { pull } else { self.most };
            level += if pull > -self.most { pull } else { -self.most };
        }
        self.reached.set((at, level));
        let above = outputs.get(at) - level;
        f64::from((above * self.per_unit + 0.5f64.copysign(above)) as i32) * self.unit
    }
}

/// The median of three outputs, since the level would take long to come down from an interrupt.
fn start(outputs: &Outputs, at: usize) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|back| outputs.get(at.saturating_sub(back)));
    a.min(b).max(a.max(b).min(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_residue_is_the_same_after_a_jump_as_in_one_pass() {
        let output = |at: usize| (at / 9 + at * at % 11 + 90_000 * usize::from(at == 700)) as f32;
        let outputs = &Outputs::Narrow((0..2000).map(output).collect());
        let level = RunningLevel::new(outputs, 2000);
        let in_order: Vec<f64> = (0..2000).map(|at| level.residue(outputs, at)).collect();
        assert!(in_order[1000..].iter().all(|residue| residue.abs() < 11.0));
        for at in [700 + MEMORY, 1999, 3, 1500, 1600] {
            assert_eq!(level.residue(outputs, at), in_order[at], "{at}");
        }
    }
}
