//! Counts the samples that another program may have spoilt, on a target that runs other programs.
//!
//! Whatever runs between the sender and the probe wipes the sender's trace, so that an open channel
//! reads as a narrow one. Only times and the kernel's accounts decide; an output never does.

use std::collections::BTreeMap;

use tpbench_datasets::Timer;

use super::pairing::Pair;
use crate::transports::other_load::OtherLoad;

/// The least that a switch to another program and back costs.
const VISIT_SECONDS: f64 = 1e-6;
/// One sample in this many is taken to show how quick an undisturbed one is.
const QUICKEST_PART: usize = 50;
/// One sample in this many may hold a long absence, which spoils only that sample.
const LONGEST_PART: usize = 20;

/// A visitor adds two switches to a hand-off of one. A shared core alone slows it by up to half.
const SLOW_HAND_OFF: f64 = 3.0;
/// Against the usual time, since work may be several times as quick after some other symbol's.
const SLOW_WORK: f64 = 2.0;
const LONG_SLICE: f64 = 1.25;

/// How many of one batch's samples were disturbed. Each of `accounts` covers that batch, and a
/// sample is `rounds` turns of each domain.
pub fn disturbed(
    pairs: &[Pair],
    has_slices: bool,
    accounts: [OtherLoad; 2],
    rounds: u64,
    timer: &Timer,
) -> u64 {
    let by_accounts = accounts.map(|others| by_account(pairs, others, rounds, timer));
    let most = by_accounts.into_iter().fold(0.0, f64::max) as usize;
    most.max(slow(pairs, has_slices, timer)).min(pairs.len()) as u64
}

/// The others' share of the time, or their visits if those touched a greater share of the samples.
fn by_account(pairs: &[Pair], others: OtherLoad, rounds: u64, timer: &Timer) -> f64 {
    let mut periods: Vec<_> = (pairs.iter())
        .map(|pair| pair.period_ticks as f64 / timer.hz as f64)
        .collect();
    periods.sort_by(f64::total_cmp);
    let count = periods.len();
    let Some(usual) = periods.get(count / 2) else {
        return 0.0;
    };
    let longest = &periods[count - count / LONGEST_PART..];
    let absences: f64 = longest.iter().map(|period| period - usual).sum();
    // Each bound alone is loose: the time may be interrupts, and the switches another core's.
    let by_time = (others.seconds).map(|seconds| (seconds - absences) / VISIT_SECONDS);
    let bounds = by_time.into_iter().chain(others.switches);
    let visits = bounds.reduce(f64::min).unwrap_or(0.0) / rounds.max(1) as f64;
    let share = others.seconds.unwrap_or(0.0) / periods.iter().sum::<f64>();
    visits.max(share * count as f64)
}

/// The samples that took far longer than the quickest with the same symbol. This needs no help from
/// the port, and also sees what a hypervisor hides from the kernel's accounts.
fn slow(pairs: &[Pair], has_slices: bool, timer: &Timer) -> usize {
    let slack_ticks = (VISIT_SECONDS * timer.hz as f64).max(2.0 * timer.step_ticks as f64);
    let (factors, parts) = match has_slices {
        true => ([LONG_SLICE; 3], [QUICKEST_PART; 3]),
        false => (
            [SLOW_HAND_OFF, SLOW_HAND_OFF, SLOW_WORK],
            [QUICKEST_PART, QUICKEST_PART, 2],
        ),
    };
    let mut by_symbol = BTreeMap::<u64, Vec<[u64; 3]>>::new();
    for pair in pairs {
        let spans = match has_slices {
            true => [pair.period_ticks; 3],
            false => [pair.gap_ticks[0], pair.gap_ticks[1], pair.work_ticks],
        };
        by_symbol.entry(pair.symbol).or_default().push(spans);
    }
    let count_slow = |samples: &Vec<[u64; 3]>| {
        let limits = [0, 1, 2].map(|at| {
            let mut ticks: Vec<_> = samples.iter().map(|spans| spans[at]).collect();
            let (_, &mut quick, _) = ticks.select_nth_unstable(samples.len() / parts[at]);
            factors[at] * quick as f64 + slack_ticks
        });
        let is_slow = |spans: &&[u64; 3]| (0..3).any(|at| spans[at] as f64 > limits[at]);
        samples.iter().filter(is_slow).count()
    };
    by_symbol.values().map(count_slow).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1,000 samples of 10 µs, or as changed, by a timer that counts nanoseconds.
    fn count(change: impl Fn(u64, &mut Pair), has_slices: bool, others: OtherLoad) -> u64 {
        let pair = |at: u64| {
            let mut pair = Pair {
                index: 0,
                symbol: at % 4,
                output: 0,
                period_ticks: 10_000,
                gap_ticks: [2000; 2],
                work_ticks: 6000,
                late: false,
            };
            change(at / 4, &mut pair);
            pair
        };
        let timer = Timer {
            hz: 1_000_000_000,
            step_ticks: 1,
            ..Timer::default()
        };
        let pairs: Vec<_> = (0..1000).map(pair).collect();
        disturbed(
            &pairs,
            has_slices,
            [others, OtherLoad::default()],
            1,
            &timer,
        )
    }

    fn others(seconds: f64, switches: u64) -> OtherLoad {
        OtherLoad {
            seconds: Some(seconds),
            switches: Some(switches as f64),
        }
    }

    #[test]
    fn a_visitor_in_every_sample_shows_in_the_accounts_alone() {
        let longer = |_, pair: &mut Pair| pair.period_ticks = 100_000;
        assert_eq!(count(longer, false, OtherLoad::default()), 0);
        assert_eq!(count(longer, false, others(0.002, 1000)), 1000);
    }

    #[test]
    fn interrupts_a_busy_other_core_and_one_long_absence_count_only_by_their_time() {
        let longer = |_, pair: &mut Pair| pair.period_ticks = 100_000;
        assert!(count(longer, false, others(0.002, 3)) <= 20);
        assert_eq!(count(longer, false, others(0.0, 50_000)), 0);
        let absent = |at, pair: &mut Pair| pair.period_ticks += u64::from(at == 7) * 100_000;
        assert!(count(absent, false, others(0.0004, 50_000)) <= 40);
        assert!(
            count(longer, false, others(0.05, 3)) >= 499,
            "half the core"
        );
    }

    #[test]
    fn slow_samples_need_no_accounts_and_a_slow_symbol_is_none() {
        let none = OtherLoad::default();
        let in_the_gap = |at, pair: &mut Pair| pair.gap_ticks[1] += at % 2 * 9000;
        assert_eq!(count(in_the_gap, false, none), 500);
        let in_the_work = |at, pair: &mut Pair| pair.work_ticks += at % 5 / 4 * 9000;
        assert_eq!(count(in_the_work, false, none), 200);
        let sometimes_quick = |at, pair: &mut Pair| pair.work_ticks -= at % 5 / 4 * 5000;
        assert_eq!(count(sometimes_quick, false, none), 0);
        let in_the_slice = |at, pair: &mut Pair| pair.period_ticks += at % 2 * 9000;
        assert_eq!(count(in_the_slice, true, none), 500);
        let by_symbol = |_, pair: &mut Pair| pair.gap_ticks[1] += pair.symbol * 9000;
        assert_eq!(count(by_symbol, false, none), 0);
    }
}
