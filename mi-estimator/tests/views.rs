//! Channels with memory, vectors, and inputs that predict each other.

mod channels;

use channels::memory::{LEAKS, Memory, NULLS, OTHER_LEAKS, Order, THIN};
use channels::{Channel, collect, judge, verdict_only, warns};
use mi_estimator::ndarray::{Array2, array};
use mi_estimator::{Error, Options, Samples, Verdict, estimate, viewed};

#[test]
fn every_channel_with_memory_leaks_most_of_what_its_receiver_gets() {
    for channel in LEAKS.iter().chain(&OTHER_LEAKS) {
        let count = if channel.received_bits < 0.1 || channel.inputs > 8 {
            100_000
        } else {
            30_000
        };
        let found = judge(&channel.sample(count, 1));
        let name = channel.name;
        assert_eq!(found.verdict, Verdict::Leak, "{name}");
        assert!(
            found.mi_bits > 0.8 * channel.received_bits,
            "{name}: {found:?}"
        );
        assert!(
            found.mi_upper_bits > 0.98 * channel.received_bits,
            "{name}: {found:?}"
        );
        assert!(
            found.paired_mi_bits < Some(0.02) && !found.is_plain(),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn no_channel_with_memory_closes_on_few_samples() {
    for channel in LEAKS.iter().chain(&OTHER_LEAKS) {
        for count in [20, 300, 2000, 6000] {
            let found = judge(&channel.sample(count, 2));
            assert_ne!(found.verdict, Verdict::Closed, "{}", channel.name);
        }
    }
}

#[test]
fn a_view_is_named_and_the_other_measures_follow_it() {
    let found = estimate(
        &Memory::named("late-12").sample(5000, 1),
        &Options::default(),
    )
    .unwrap();
    assert_eq!(
        (&*found.view, &*found.view_description),
        ("later-12", "the output 12 samples later")
    );
    assert_eq!(
        found.lag.map(|lag| (lag.samples, lag.mi_bits)),
        Some((12, found.mi_bits))
    );
    assert!(found.capacity_bits >= found.mi_bits && found.min_entropy_bits >= found.mi_bits);
}

#[test]
fn a_stronger_view_shows_behind_a_plain_leak() {
    // The plain leak is large enough for the views to get a first look only.
    let (plain, pointer) = (
        Channel::shifted(8, 1, 1),
        Memory::named("pointer").sample(80_000, 1),
    );
    let noise = Channel::shifted(1, 0, 1).sample(pointer.len(), 1);
    let both = pointer
        .iter()
        .zip(noise.iter())
        .map(|((input, state), (_, noise))| {
            (
                input,
                100.0 * (state / 10.0).round() + f64::from(input) + noise,
            )
        });
    let found = judge(&collect(both));
    assert!(
        (found.paired_mi_bits.unwrap() / plain.mi_bits() - 1.0).abs() < 0.05,
        "{found:?}"
    );
    assert!(found.mi_bits > 2.5, "{found:?}");
}

#[test]
fn a_channel_without_memory_keeps_its_plain_figure_in_any_order() {
    let outputs = Channel::shifted(1, 0, 10).sample(30_000, 1);
    for order in [
        Order::Independent,
        Order::Blocks,
        Order::Sticky,
        Order::Onward,
        Order::Columns,
    ] {
        let inputs = Memory::named("null-drift").sample_in(order, outputs.len(), 1);
        let pairs = inputs.iter().zip(outputs.iter());
        let found = judge(&collect(
            pairs.map(|((x, _), (_, y))| (x, y + f64::from(10 * x))),
        ));
        assert_eq!(
            (found.verdict, &*found.view),
            (Verdict::Leak, "plain"),
            "{order:?}"
        );
        assert!((found.mi_bits / Channel::shifted(2, 10, 10).mi_bits() - 1.0).abs() < 0.1);
    }
}

#[test]
fn memory_shows_whatever_the_order_of_the_inputs() {
    for order in [Order::Blocks, Order::Sticky, Order::Onward, Order::Columns] {
        let found = judge(&Memory::named("drift").sample_in(order, 20_000, 1));
        assert_eq!(found.verdict, Verdict::Leak, "{order:?}");
        assert!(
            (0.03..0.25).contains(&found.mi_bits),
            "{order:?}: {found:?}"
        );
    }
}

#[test]
fn silent_channels_close_and_say_what_that_covers() {
    for channel in NULLS {
        let found = judge(&channel.sample(40_000, 1));
        assert_eq!(
            (found.verdict, &*found.view),
            (Verdict::Closed, "plain"),
            "{found:?}"
        );
        assert!(found.bound_covers.contains("16 samples either way"));
        assert_eq!(
            found.bound_covers.contains("each column, their sum"),
            channel.width > 1
        );
    }
}

#[test]
fn inputs_that_predict_each_other_raise_no_false_alarms() {
    let options = Options {
        alpha: 0.05,
        ..verdict_only()
    };
    let cases = [
        ("null-pointer", Order::Blocks),
        ("null-pointer", Order::Onward),
        ("null-drift", Order::Sticky),
        ("null-drift", Order::Columns),
    ];
    for (name, order) in cases {
        let judge = |seed| estimate(&Memory::named(name).sample_in(order, 4000, seed), &options);
        let alarms = (0..200).filter(|&seed| judge(seed).unwrap().verdict == Verdict::Leak);
        assert!(alarms.count() <= 18, "{name} in {order:?}");
    }
}

#[test]
fn a_leak_spread_over_many_columns_is_not_closed() {
    let options = Options {
        resolution_bits: 0.018,
        closed_risk: 0.25,
        ..verdict_only()
    };
    // A quarter of the columns, each of which moves twice as far, carry as much.
    let wide = THIN.sample(20_000, 1);
    let narrow = Array2::from_shape_fn((wide.len(), 256), {
        let outputs = wide.to_array();
        move |(at, column)| {
            (0..4)
                .map(|part| outputs[(at, column + 256 * part)])
                .sum::<f64>()
        }
    });
    let inputs: Vec<u32> = wide.iter().map(|(input, _)| input).collect();
    let found = estimate(&Samples::from_array(&inputs, &narrow).unwrap(), &options).unwrap();
    assert!(
        found.closing_bits > 0.018 && found.mi_bits < 0.018,
        "{found:?}"
    );
}

#[test]
fn a_vector_in_groups_leaks_through_its_boundaries() {
    let samples = Memory::named("which-set").sample(8000, 1);
    let mut rows: Vec<_> = samples.iter().map(|(input, _)| input).zip(0..).collect();
    rows.sort_unstable();
    let (outputs, mut grouped) = (samples.to_array(), Samples::new());
    for (input, at) in rows {
        grouped.push_vector(input, outputs.row(at)).unwrap();
    }
    let found = judge(&grouped);
    assert!(
        found.verdict == Verdict::Leak && found.mi_bits > 2.5,
        "{found:?}"
    );
    assert!(warns(&found, "grouped-inputs"));
}

#[test]
fn a_map_of_the_strongest_view_shows_the_leak_plainly() {
    for name in [
        "late-3",
        "pointer",
        "changed",
        "which-set",
        "xor-of-columns",
    ] {
        let samples = Memory::named(name).sample(20_000, 1);
        let found = judge(&samples);
        let shown = judge(&viewed(&samples, &found.view).unwrap().samples);
        assert!(
            shown.paired_mi_bits > Some(0.15 * found.mi_bits),
            "{name}: {shown:?}"
        );
        assert!(viewed(&samples, "plain").is_none() && viewed(&samples, "later-99").is_none());
    }
}

#[test]
fn a_vector_gives_the_same_answer_on_any_number_of_threads() {
    let samples = Memory::named("which-set-faint").sample(20_000, 1);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| judge(&samples))
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn vectors_keep_their_values_and_bad_ones_are_refused() {
    let outputs = array![[1.0, 2.5], [0.1, -4.0]];
    let mut samples = Samples::from_array(&[7, 3], &outputs).unwrap();
    let unequal = Error::UnequalWidths {
        expected: 2,
        found: 1,
    };
    assert_eq!(samples.push(1, 1.0), Err(unequal));
    assert_eq!(
        samples.push_vector(1, &[0.0; 1025]),
        Err(Error::BadWidth(1025))
    );
    assert!(samples.push_vector(1, &[1.0, f64::NAN]).is_err());
    assert!(Samples::from_array(&[7], &outputs).is_err());
    assert_eq!(samples.to_array(), outputs);
    assert_eq!(samples.iter().collect::<Vec<_>>(), [(7, 3.5), (3, -3.9)]);
}

#[test]
fn odd_vectors_give_ordered_finite_figures() {
    let values = [0.0, 1.0, -1e300, 1e300, 1e-320, 5.0, 5.0];
    for (count, width, inputs) in [(2, 2, 2), (40, 30, 3), (600, 3, 300), (900, 4, 2)] {
        let outputs = Array2::from_shape_fn((count, width), |(at, column)| {
            values[(at * at / 3 * column + at / 5) % 7]
        });
        let inputs: Vec<u32> = (0..count as u32)
            .map(|at| (at * at / 7 + at) % inputs)
            .collect();
        let samples = Samples::from_array(&inputs, &outputs).unwrap();
        let found = estimate(&samples, &Options::default()).unwrap();
        let ladder = [
            0.0,
            found.mi_lower_bits,
            found.mi_bits,
            found.mi_upper_bits,
            9.0,
        ];
        assert!(ladder.is_sorted() && found.p_value <= 1.0, "{found:?}");
    }
}

#[test]
fn a_faint_leak_whose_sign_changes_is_bounded_at_its_size() {
    let channel = Channel::shifted(2, 5, 10);
    for seed in 0..5 {
        let flip = |((input, output), at): (_, u32)| (input ^ (at / 1000 % 2), output);
        let found = judge(&collect(
            channel.sample(16_000, seed).iter().zip(0..).map(flip),
        ));
        assert!(found.mi_upper_bits > 0.5 * channel.mi_bits(), "{found:?}");
    }
}
