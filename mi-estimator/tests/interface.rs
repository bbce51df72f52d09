//! Limits, options, awkward samples and the JSON form.

mod channels;

use channels::{Channel, as_decimals, collect, warns};
use mi_estimator::{Error, Estimate, Options, Samples, Verdict, estimate};

#[test]
fn samples_keep_their_order_labels_and_values() {
    let pairs = [
        (u32::MAX, 0.1),
        (7, -1e300),
        (70_000, 3.0),
        (u32::MAX, 2.5),
        (7, 0.1),
    ];
    let mut samples = collect(pairs);
    assert!(samples.push(1, f64::NAN).is_err());
    assert!(samples.push(1, f64::INFINITY).is_err());
    assert_eq!(samples.iter().collect::<Vec<_>>(), pairs);
    assert_eq!(samples.input_count(), 3);
}

#[test]
fn an_input_past_the_limit_is_refused() {
    let mut samples = collect((0..Samples::MAX_INPUTS as u32).map(|input| (3 * input, 0.0)));
    assert_eq!(
        samples.push(1, 0.0),
        Err(Error::TooManyInputs(Samples::MAX_INPUTS))
    );
    assert_eq!(samples.push(3, 0.0), Ok(()));
}

#[test]
fn options_out_of_range_are_refused() {
    let usual = Options::default();
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(
            Options {
                alpha: bad,
                ..usual
            }
            .validate()
            .is_err()
        );
        assert!(
            Options {
                closed_risk: bad,
                ..usual
            }
            .validate()
            .is_err()
        );
        assert!(
            Options {
                resolution_bits: bad,
                ..usual
            }
            .validate()
            .is_err()
        );
    }
    assert!(
        Options {
            shuffles: Some(u64::MAX),
            ..usual
        }
        .validate()
        .is_err()
    );
}

#[test]
fn the_fewest_allowed_shuffles_can_find_a_leak() {
    let samples = Channel::shifted(4, 20, 10).sample(2000, 1);
    for (alpha, needed) in [(0.01, 99), (0.03, 33), (0.001, 999)] {
        let with = |shuffles| {
            estimate(
                &samples,
                &Options {
                    alpha,
                    shuffles: Some(shuffles),
                    ..Options::default()
                },
            )
        };
        let message = with(needed - 1).unwrap_err().to_string();
        assert!(message.contains(&format!("at least {needed}")), "{message}");
        let found = with(needed).unwrap();
        assert_eq!((found.verdict, found.shuffles), (Verdict::Leak, needed));
    }
}

#[test]
fn samples_that_show_nothing_say_why() {
    let cases = [
        (Samples::new(), "too-few-samples"),
        (collect([(1, 1.0)]), "too-few-samples"),
        (collect([(1, 1.0), (2, 5.0)]), "too-few-samples"),
        (
            collect((0..5000).map(|i| (9, f64::from(i % 3)))),
            "single-input",
        ),
        (
            collect((0..500).map(|i| (i, f64::from(i % 2)))),
            "too-few-samples",
        ),
        (
            as_decimals(&Channel::shifted(2, 0, 9).sample(2000, 1)),
            "outputs-never-repeat",
        ),
    ];
    for (samples, code) in cases {
        let found = estimate(&samples, &Options::default()).unwrap();
        assert_eq!(
            (found.verdict, &*found.warnings[0].code),
            (Verdict::Inconclusive, code)
        );
        assert!(found.mi_upper_bits >= 1.0, "{found:?}");
    }
}

#[test]
fn constant_outputs_close_only_with_a_checked_timer_and_enough_samples() {
    let cases = [
        (300, true, Verdict::Inconclusive),
        (3000, false, Verdict::Inconclusive),
        (3000, true, Verdict::Closed),
    ];
    for (count, timer_is_checked, verdict) in cases {
        let options = Options {
            timer_is_checked,
            ..Options::default()
        };
        let found = estimate(&collect((0..count).map(|i| (i % 4, 7.0))), &options).unwrap();
        assert_eq!(found.verdict, verdict);
        assert_eq!(warns(&found, "constant-outputs"), !timer_is_checked);
        assert!(!found.paper.unwrap().leak);
    }
}

#[test]
fn extreme_outputs_give_ordered_finite_figures_that_survive_json() {
    let outputs = [
        0.0,
        -0.0,
        5e-324,
        1.0,
        0.1,
        -3.0,
        1e9,
        1e15,
        f64::MAX,
        f64::MIN,
    ];
    for seed in 0..200 {
        let drawn =
            Channel::shifted(2 + seed % 5, seed % 2, 1).sample(1 + seed as usize % 41, seed.into());
        let pick =
            |output: f64| outputs[(output as usize % (1 + seed as usize % 7) + seed as usize) % 10];
        let samples = collect(drawn.iter().map(|(input, output)| (input, pick(output))));
        let found = estimate(&samples, &Options::default()).unwrap();
        let figures = [
            0.0,
            found.mi_lower_bits,
            found.mi_bits,
            found.mi_upper_bits,
            3.0,
        ];
        assert!(
            figures.is_sorted() && found.p_value > 0.0 && found.p_value <= 1.0,
            "{found:?}"
        );
        assert_ne!(found.verdict, Verdict::Closed);
        let json = serde_json::to_string(&found).unwrap();
        assert!(json.contains(&format!(r#""verdict":"{}""#, found.verdict)));
        assert_eq!(serde_json::from_str::<Estimate>(&json).unwrap(), found);
    }
}
