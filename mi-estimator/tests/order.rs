//! Inputs in runs, groups and cycles, mispaired logs, and histograms.

mod channels;

use channels::{Channel, collect, judge, warns};
use mi_estimator::{Samples, Verdict};

/// Adds to each output an offset that depends on how far through the samples it is.
fn drifting(samples: &Samples, offset: impl Fn(f64) -> f64) -> Samples {
    let at = |index: usize| offset(index as f64 / samples.len() as f64).round();
    let pairs = samples.iter().enumerate();
    collect(pairs.map(|(index, (input, output))| (input, output + at(index))))
}

fn grouped(samples: &Samples) -> Samples {
    let mut pairs: Vec<_> = samples.iter().collect();
    pairs.sort_by_key(|pair| pair.0);
    collect(pairs)
}

/// Each output belongs to the input `lag` samples before it.
fn mispaired(samples: &Samples, lag: i32) -> Samples {
    let pairs: Vec<_> = samples.iter().collect();
    let input = |index: usize| pairs[index.wrapping_add_signed(lag as isize)].0;
    collect((2..pairs.len() - 2).map(|index| (input(index), pairs[index].1)))
}

#[test]
fn drift_under_runs_of_any_length_is_no_leak() {
    for length in [2, 15, 100] {
        let alarms = (0..20).filter(|&seed| {
            let samples = Channel::shifted(4, 0, 10).sample_in_runs(6000, length, seed);
            let found = judge(&drifting(&samples, |t| 40.0 * (30.0 * t).sin()));
            assert!(warns(&found, "input-runs"));
            found.verdict == Verdict::Leak
        });
        assert!(alarms.count() <= 1, "runs of {length}");
    }
}

#[test]
fn a_leak_in_runs_keeps_its_size() {
    let found = judge(&Channel::shifted(8, 300, 10).sample_in_runs(20_000, 100, 1));
    assert_eq!(found.verdict, Verdict::Leak);
    assert!((found.mi_bits - 3.0).abs() < 0.03, "{found:?}");
    assert_eq!(found.lag, None);
}

#[test]
fn groups_that_differ_beyond_their_drift_leak() {
    for (inputs, step) in [(2, 40), (8, 20), (16, 300), (100, 40)] {
        let channel = Channel::shifted(inputs, step, 40);
        let samples = grouped(&channel.sample(30_000, 1));
        let found = judge(&drifting(&samples, |t| 5.0 * t));
        assert_eq!(found.verdict, Verdict::Leak, "{found:?}");
        assert!(warns(&found, "grouped-inputs"));
        assert!((found.mi_bits / channel.mi_bits() - 1.0).abs() < 0.15);
    }
}

#[test]
fn drift_across_groups_is_neither_a_leak_nor_closed() {
    let shapes: [fn(f64) -> f64; 3] = [
        |t| 200.0 * t,
        |t| 60.0 * (9.0 * t).sin(),
        |t| if t > 0.43 { 200.0 } else { 0.0 },
    ];
    for inputs in [2, 8, 100] {
        for shape in shapes {
            let samples = grouped(&Channel::shifted(inputs, 0, 40).sample(20_000, 1));
            let found = judge(&drifting(&samples, shape));
            assert_eq!(found.verdict, Verdict::Inconclusive, "{found:?}");
            assert_eq!(found.warnings[0].code, "grouped-inputs");
            assert_eq!(found.mi_lower_bits, 0.0);
        }
    }
}

#[test]
fn a_fully_sorted_file_is_read_as_a_histogram() {
    for (step, verdict) in [(0, Verdict::Closed), (2, Verdict::Leak)] {
        let mut pairs: Vec<_> = Channel::shifted(4, step, 2)
            .sample(20_000, 1)
            .iter()
            .collect();
        pairs.sort_by_key(|pair| (pair.0, pair.1 as u32));
        let found = judge(&collect(pairs));
        assert_eq!(found.verdict, verdict);
        assert!(warns(&found, "grouped-inputs"));
    }
}

#[test]
fn a_histogram_has_no_order() {
    let cells = [
        (0, 10.0, 6000),
        (0, 11.0, 4000),
        (1, 10.0, 4000),
        (1, 11.0, 6000),
        (2, 9.0, 0),
    ];
    let found = judge(&Samples::from_counts(cells).unwrap());
    assert_eq!((found.samples, found.inputs), (20_000, 2));
    assert_eq!((found.verdict, found.warnings), (Verdict::Leak, vec![]));
    assert!(Samples::from_counts([(0, 1.0, u64::MAX)]).is_err());
}

#[test]
fn inputs_that_go_round_a_cycle_are_named() {
    let random = Channel::shifted(3, 0, 10).sample(3000, 1);
    assert!(!warns(&judge(&random), "cyclic-inputs"));
    for held in [1, 10] {
        let pairs = random.iter().zip(0..);
        let cyclic = collect(pairs.map(|((_, output), index)| (index / held % 3, output)));
        assert!(warns(&judge(&cyclic), "cyclic-inputs"));
    }
}

#[test]
fn a_mispaired_log_is_found_and_named() {
    let channel = Channel::shifted(4, 10, 15);
    let samples = channel.sample(20_000, 1);
    assert_eq!(judge(&samples).lag, None);
    for distance in [-2, -1, 1, 2] {
        let found = judge(&mispaired(&samples, distance));
        let lag = found.lag.unwrap();
        assert_eq!((found.verdict, lag.samples), (Verdict::Leak, distance));
        assert!((lag.mi_bits / channel.mi_bits() - 1.0).abs() < 0.05);
        assert!(warns(&found, "lagged-leak") && found.mi_upper_bits > lag.mi_bits);
    }
}

#[test]
fn a_lagged_leak_too_faint_to_name_is_not_closed() {
    let channel = Channel::lowest_bit(300, 1.3);
    for seed in 0..20 {
        let found = judge(&mispaired(&channel.sample(15_000, seed), 1));
        assert_ne!(found.verdict, Verdict::Closed, "{found:?}");
    }
}

#[test]
fn silent_channels_show_no_lag() {
    let silent = Channel::shifted(2, 0, 4);
    let lags = (0..300).filter_map(|seed| judge(&silent.sample(1000, seed)).lag);
    assert!(lags.count() <= 1);
}

#[test]
fn groups_whose_gap_dwarfs_a_drift_far_above_the_noise_leak() {
    let samples = grouped(&Channel::shifted(2, 0, 1).sample(2000, 1));
    let wandering = drifting(&samples, |t| {
        100.0 * (23.0 * t).sin() + 60.0 * (71.0 * t).sin()
    });
    for (gap, verdict) in [(3000.0, Verdict::Leak), (0.0, Verdict::Inconclusive)] {
        let found = judge(&collect(
            wandering.iter().map(|(x, y)| (x, y + gap * f64::from(x))),
        ));
        assert_eq!(found.verdict, verdict, "{found:?}");
        assert_eq!(found.mi_lower_bits > 0.8, gap > 0.0);
    }
}

/// A random walk with steps of about `step`.
fn walk(count: usize, step: u32, seed: u64) -> Vec<f64> {
    let steps = Channel::shifted(1, 0, step).sample(count, seed);
    let levels = steps.iter().scan(0.0, |level, (_, step)| {
        *level += step - 5000.0;
        Some(*level)
    });
    levels.collect()
}

fn alarms(samples: impl Fn(u64) -> Samples) -> usize {
    let leaks = |&seed: &u64| judge(&samples(seed)).verdict == Verdict::Leak;
    (0..20).filter(leaks).count()
}

#[test]
fn a_cycle_under_drift_is_no_leak() {
    let cycle = |seed| collect((0..16).cycle().zip(walk(20_000, 3, seed)));
    assert!(alarms(cycle) <= 1);
}

#[test]
fn columns_that_drift_apart_leak_only_if_their_gap_dwarfs_that() {
    let columns = |gap: f64, seed| {
        let rows = walk(5000, 2, seed)
            .into_iter()
            .zip(walk(5000, 2, seed + 100));
        collect(rows.flat_map(|(first, second)| [(0, first), (1, second + gap)]))
    };
    assert!(alarms(|seed| columns(0.0, seed)) <= 1);
    assert_eq!(alarms(|seed| columns(5000.0, seed)), 20);
}

#[test]
fn a_column_that_ends_early_is_no_drift() {
    let ragged = |seed| {
        let noise = Channel::shifted(1, 0, 3).sample(10_000, seed);
        let rows = noise.iter().zip(0..).map(|((_, x), at)| (at, x));
        let rows = rows.filter(|(at, _)| at % 2 == 0 || *at < 8000);
        collect(rows.map(|(at, x)| (at % 2, x + f64::from(at % 2))))
    };
    assert_eq!(alarms(ragged), 20);
}

#[test]
fn a_warm_up_in_each_group_is_no_leak() {
    let groups = |seed| {
        let warm_up = |at: u32| (300.0 * (-f64::from(at % 2500) / 10.0).exp()).round();
        let outputs = walk(20_000, 1, seed).into_iter().zip(0..);
        collect(outputs.map(|(level, at)| (at / 2500, level + warm_up(at))))
    };
    assert!(alarms(groups) <= 1);
}

#[test]
fn a_slow_start_to_each_batch_is_no_leak() {
    let batches = |seed| {
        let samples = Channel::shifted(8, 0, 3).sample_in_runs(6000, 25, seed);
        let slow = |at: u32| if at.is_multiple_of(25) { 100.0 } else { 0.0 };
        collect(
            samples
                .iter()
                .zip(0..)
                .map(|((x, y), at)| (x, y + slow(at))),
        )
    };
    assert!(alarms(batches) <= 1);
}

#[test]
fn runs_on_a_steep_ramp_are_no_leak() {
    let runs = |seed| {
        drifting(
            &Channel::shifted(4, 0, 3).sample_in_runs(20_000, 32, seed),
            |t| 2e4 * t,
        )
    };
    assert!(alarms(runs) <= 1);
}

#[test]
fn the_place_in_a_cycle_is_not_counted_as_a_leak() {
    // One input in four is slow, and the outputs before any other tell how long ago that was.
    let noise = Channel::shifted(1, 0, 1).sample(4000, 1);
    let outputs = (0..4).cycle().zip(noise.iter());
    let found = judge(&collect(
        outputs.map(|(x, (_, y))| (x, y + f64::from(x / 3 * 200))),
    ));
    assert!((found.mi_bits - 0.811).abs() < 0.02, "{found:?}");
}
