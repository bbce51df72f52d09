//! Unequal classes, the smallest leak that a size can show, and very many distinct outputs.

mod channels;

use channels::{Channel, as_decimals, collect, judge, warns};
use mi_estimator::{Samples, Verdict};

#[test]
fn unequal_classes_give_the_mi_of_uniform_inputs() {
    for channel in [Channel::shifted(2, 60, 30), Channel::shifted(2, 400, 30)] {
        for ratio in [9, 99] {
            let samples = channel.sample(200_000, 1);
            let pairs = samples.iter().zip(0..);
            let kept = pairs.filter(|(pair, index)| pair.0 == 0 || index % ratio == 0);
            let (found, truth) = (judge(&collect(kept.map(|kept| kept.0))), channel.mi_bits());
            assert!((found.mi_bits / truth - 1.0).abs() < 0.1, "{found:?}");
            assert!(found.mi_lower_bits <= truth && truth <= found.mi_upper_bits + 1e-9);
            assert!(found.mi_upper_bits - found.mi_lower_bits < 0.2, "{found:?}");
            assert!(warns(&found, "unequal-inputs"));
        }
    }
}

#[test]
fn a_leak_of_the_detectable_size_is_mostly_found_and_a_far_smaller_one_is_not() {
    // With two output values, the whole leak lies in the coarsest level.
    let channel = Channel::two_valued(0.55);
    let found = |count| {
        let estimates = (0..60).map(|seed| judge(&channel.sample(count, seed)));
        estimates
            .filter(|found| found.verdict == Verdict::Leak)
            .count()
    };
    let at_1000 = judge(&channel.sample(1000, 0)).detectable_bits;
    let enough = (1000.0 * at_1000 / channel.mi_bits()) as usize;
    assert!((46..60).contains(&found(enough)), "{enough}");
    assert!(found(enough / 4) < 30);
}

#[test]
fn too_many_distinct_outputs_are_binned_and_cannot_close() {
    let leaky = Channel::shifted(4, 20, 30);
    let found = judge(&as_decimals(&leaky.sample(600_000, 1)));
    assert!(
        (found.mi_bits / leaky.mi_bits() - 1.0).abs() < 0.01,
        "{found:?}"
    );

    let found = judge(&as_decimals(&Channel::shifted(4, 0, 30).sample(600_000, 1)));
    assert_eq!(found.verdict, Verdict::Inconclusive);
    assert!(warns(&found, "too-many-outputs"));
}

#[test]
fn a_few_rare_inputs_do_not_drown_a_leak_and_keep_silence_from_closing() {
    for (step, verdict) in [(30, Verdict::Leak), (0, Verdict::Inconclusive)] {
        let channel = Channel::shifted(4, step, 20);
        let samples = channel.sample(50_000, 1);
        let relabel = |((input, output), at): (_, u32)| match at % 4000 {
            1 => (100 + at, output),
            _ => (input, output),
        };
        let found = judge(&collect(samples.iter().zip(0..).map(relabel)));
        assert_eq!(
            (found.verdict, found.samples, found.inputs),
            (verdict, 50_000, 17)
        );
        assert!(
            (found.mi_bits - channel.mi_bits()).abs() < 0.02,
            "{found:?}"
        );
        assert_eq!(warns(&found, "rare-inputs"), step > 0);
    }
}

#[test]
fn one_leaking_input_among_many_counts_as_much_as_any_other() {
    // It has 6% more samples than the rest, which uniform draws could give.
    let others = (1..64).map(|input| (input, 0.0, 1000));
    let found = judge(&Samples::from_counts(others.chain([(0, 1.0, 1060)])).unwrap());
    let truth = 6.0 - 63.0 / 64.0 * 63f64.log2();
    assert!((found.mi_bits / truth - 1.0).abs() < 0.01, "{found:?}");
}
