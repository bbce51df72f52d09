//! What follows from the counter that the survey chose.

use tpbench_datasets::Timer;

/// The counter that is always there, and that every core sees alike.
pub const CLOCK: &str = "clock_gettime";
/// Each core has its own, as `arch/*/counters.c` say.
const PER_CORE: [&str; 2] = ["pmccntr", "rdcycle"];

/// A counter with a longer step cannot time a few misses in one go.
const COARSE_NS: f64 = 15.0;
/// A step counts for one round in every this many nanoseconds: about one miss in the L1.
const ROUND_NS: f64 = 5.0;
/// More would make a run too long to wait for.
const MOST_ROUNDS: f64 = 32.0;

pub fn is_per_core(timer: &Timer) -> bool {
    PER_CORE.contains(&&*timer.name)
}

pub fn step_ns(timer: &Timer) -> f64 {
    timer.step_ticks as f64 * 1e9 / timer.hz as f64
}

/// How many rounds of sending and probing are summed into one sample.
pub fn rounds(timer: &Timer) -> u64 {
    match step_ns(timer) {
        step if step <= COARSE_NS => 1,
        step => (step / ROUND_NS).ceil().min(MOST_ROUNDS) as u64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarser_counter_takes_more_rounds() {
        let of = |(hz, step_ticks)| {
            let name = String::new();
            rounds(&Timer {
                name,
                hz,
                step_ticks,
            })
        };
        let timers = [
            (3_000_000_000, 30),
            (24_000_000, 1),
            (1_000_000_000, 42),
            (32_768, 1),
        ];
        assert_eq!(timers.map(of), [1, 9, 9, 32]);
    }
}
