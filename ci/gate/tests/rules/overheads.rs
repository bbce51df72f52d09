use crate::*;

const POLICY: &str = "[[overhead]]\nbenchmark = 'ipc'\nmax_regression = 0.05\n";

/// Thirty runs around `cost`, with this much scatter. In the first `shared`, a neighbour slows the
/// yardstick by 70% and the work by 40%.
fn ipc(cost: f64, scatter: f64, shared: u32) -> Results {
    let costs = (0..30).map(|run| {
        let noise = 1.0 + scatter * (f64::from(run * 7 % 30) / 15.0 - 1.0);
        cost * noise * if run < shared { 1.4 } else { 1.0 }
    });
    let mut overhead = Overhead {
        benchmark: "ipc".into(),
        variant: "pipe".into(),
        scenario: "raw".into(),
        yardstick_ticks: (0..30)
            .map(|run| if run < shared { 170 } else { 100 })
            .collect(),
        ..Overhead::default()
    };
    overhead.summarise(costs.collect(), Timing::Hardware, false);
    Results {
        overheads: vec![overhead],
        ..run(Vec::new())
    }
}

#[test]
fn a_regression_fails_and_noise_decides_nothing() {
    let against = |run| code(POLICY, &run, &[ipc(100.0, 0.02, 0)]);
    assert_eq!(
        [80.0, 104.0, 110.0].map(|cost| against(ipc(cost, 0.02, 0))),
        [0, 0, 1]
    );
    assert_eq!(code(POLICY, &ipc(100.0, 0.9, 0), &[ipc(100.0, 0.9, 0)]), 3);
    assert_eq!(code(POLICY, &ipc(100.0, 0.02, 0), &[]), 3);
    assert_eq!(
        code(
            &POLICY.replace("ipc", "flush"),
            &ipc(100.0, 0.02, 0),
            &[ipc(100.0, 0.02, 0)]
        ),
        3
    );
}

#[test]
fn a_busy_neighbour_neither_fails_a_run_nor_hides_a_regression() {
    let (quiet, busy) = (ipc(100.0, 0.02, 0), ipc(100.0, 0.02, 30));
    assert_eq!(code(POLICY, &busy, std::slice::from_ref(&quiet)), 3);
    assert_eq!(
        code(POLICY, &ipc(130.0, 0.02, 0), std::slice::from_ref(&busy)),
        3
    );
    let both = [quiet, busy];
    for shared in [0, 10, 20, 30] {
        assert_eq!(
            [100.0, 130.0].map(|cost| code(POLICY, &ipc(cost, 0.02, shared), &both)),
            [0, 1]
        );
    }
}

#[test]
fn what_the_baselines_differ_by_neither_fails_nor_passes() {
    let baselines = [96.0, 100.0, 106.0].map(|cost| ipc(cost, 0.01, 0));
    assert_eq!(
        [104.0, 111.0, 118.0].map(|cost| code(POLICY, &ipc(cost, 0.01, 0), &baselines)),
        [0, 3, 1]
    );
}

#[test]
fn one_run_decides_only_where_it_is_exact() {
    let once = |cost: f64, timing| {
        let mut run = ipc(cost, 0.0, 0);
        run.target.timing = timing;
        run.overheads[0].summarise(vec![cost], timing, timing == Timing::Model);
        run
    };
    let policy = format!("require_timing = ['model', 'hardware']\n{POLICY}");
    for (timing, expected) in [(Timing::Model, [0, 1]), (Timing::Hardware, [3, 3])] {
        assert_eq!(
            [104.0, 106.0].map(|cost| code(&policy, &once(cost, timing), &[once(100.0, timing)])),
            expected
        );
    }
}

#[test]
fn runs_that_lost_the_core_never_fail() {
    let mut disturbed = ipc(200.0, 0.02, 0);
    disturbed.overheads[0].yardstick_ticks.fill(0);
    assert_eq!(code(POLICY, &disturbed, &[ipc(100.0, 0.02, 0)]), 3);
}

#[test]
fn a_count_may_be_zero_and_fewer_lines_are_worse() {
    let counted = |unit: &str, runs: [f64; 2]| {
        let mut results = ipc(1.0, 0.0, 0);
        results.overheads[0].unit = unit.into();
        results.overheads[0].summarise(runs.repeat(3), Timing::Hardware, false);
        results
    };
    for (unit, now, before, expected) in [
        ("%", [0.0, 0.0], 0.0, 0),
        ("%", [0.0, 0.0], 12.5, 0),
        ("%", [12.5, 12.5], 0.0, 1),
        ("lines", [0.0, 0.0], 0.0, 0),
        ("lines", [7.0, 7.0], 3.0, 0),
        ("lines", [0.0, 0.0], 3.0, 1),
        ("lines", [1.0, 3.0], 3.0, 3),
    ] {
        let found = code(POLICY, &counted(unit, now), &[counted(unit, [before; 2])]);
        assert_eq!(found, expected, "{now:?} {unit} against {before}");
    }
}

#[test]
fn jitter_may_be_zero_and_fails_only_beyond_doubt() {
    let policy = POLICY.replace("ipc", "jitter");
    let jitter = |runs: &[f64], yardstick: Option<u64>| {
        let mut results = ipc(1.0, 0.0, 0);
        let overhead = &mut results.overheads[0];
        overhead.benchmark = "jitter".into();
        overhead.variant = "dispatch-deviation".into();
        overhead.yardstick_ticks = runs.iter().filter_map(|_| yardstick).collect();
        overhead.summarise(runs.to_vec(), Timing::Hardware, false);
        results
    };
    let against_zero =
        |runs: &[f64], stick| code(&policy, &jitter(runs, stick), &[jitter(&[0.0; 6], stick)]);
    let scattered = [10.0, 20.0, 30.0, 40.0, 50.0, 60.0];
    assert_eq!(against_zero(&[0.0; 6], None), 0);
    assert_eq!(against_zero(&scattered, None), 1);
    assert_eq!(against_zero(&[40.0; 6], Some(100)), 1);
    // One run, a core that others took, and a noisy host.
    assert_eq!(against_zero(&[40.0], None), 3);
    assert_eq!(against_zero(&[40.0; 6], Some(0)), 3);
    assert_eq!(against_zero(&scattered, Some(100)), 3);
    // The same in the baseline, which anything would then be within.
    for baseline in [jitter(&[900.0], None), jitter(&[900.0; 6], Some(0))] {
        assert_eq!(code(&policy, &jitter(&[40.0; 6], None), &[baseline]), 3);
    }
}

#[test]
fn an_estimate_beyond_the_limit_never_passes_and_asks_for_more_rounds() {
    let policy = Policy::parse("test", POLICY).unwrap();
    let mut baseline = ipc(100.0, 0.1, 0);
    baseline.started = "2026-01-01T00:00:00Z".into();
    let baselines = [baseline];
    let asks = |run: &Results| tpbench_gate::undecided_rows(&policy, run, &baselines).len();
    let found = [101.0, 109.9, 130.0].map(|cost| {
        let run = ipc(cost, 0.1, 0);
        (code(POLICY, &run, &baselines), asks(&run))
    });
    assert_eq!(found, [(0, 0), (3, 1), (1, 0)]);
}

#[test]
fn the_looks_of_a_run_that_may_add_rounds_share_one_error_rate() {
    let bounds = |run: &Results| {
        let figure = decide(POLICY, run, &[ipc(100.0, 0.1, 0)]).checks[0]
            .figure
            .unwrap();
        [figure.lower, figure.upper]
    };
    let mut run = ipc(100.0, 0.1, 0);
    let once = bounds(&run);
    run.settings.overheads.limits = vec![RowLimit {
        row: run.overheads[0].row(),
        max_regression: 0.05,
    }];
    let often = bounds(&run);
    assert!(
        often[0] < once[0] && often[1] > once[1],
        "{once:?} {often:?}"
    );
}

#[test]
fn a_baseline_that_lost_the_core_lets_nothing_pass() {
    let mut disturbed = ipc(200.0, 0.02, 0);
    disturbed.overheads[0].yardstick_ticks.fill(0);
    assert_eq!(code(POLICY, &ipc(150.0, 0.02, 0), &[disturbed]), 3);
}

#[test]
fn a_slower_clock_is_no_regression_and_a_faster_one_hides_none() {
    // Within the speeds that count as the same.
    let at_clock = |cost: f64, clock: u64| {
        let mut run = ipc(cost * clock as f64 / 100.0, 0.02, 0);
        run.overheads[0].yardstick_ticks.fill(clock);
        run.overheads[0].clock_ticks = vec![clock; 30];
        run
    };
    let against = |run| code(POLICY, &run, &[at_clock(100.0, 100)]);
    assert_eq!(against(at_clock(100.0, 108)), 0);
    assert_eq!(against(at_clock(109.0, 93)), 3);
    assert_eq!(against(at_clock(130.0, 93)), 1);
}
