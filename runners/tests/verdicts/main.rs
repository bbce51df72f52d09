//! What a run concludes, on a mock target whose channel is known.

mod controls;
mod mock;

use mi_estimator::Verdict::{self, Closed, Inconclusive, Leak};
use mock::{HZ, Mock, PERIOD_TICKS};
use tpbench_datasets::ControlKind::{Planted, Repeat, Silent, Timer};
use tpbench_datasets::{ChannelResult, Choices, Job, Plan, Role, RunDir, TargetFile, Timing};
use tpbench_runners::{Observer, run};

const TARGET: &str = r#"
name = "mock"
port = "linux"
samples = 16000
batch = 1000
scenario = [{ name = "raw", default = true }, { name = "padded", removes = ["l1d"] }]
"#;

struct Unwatched;
impl Observer for Unwatched {}

fn l1d() -> Choices {
    Choices {
        channels: vec!["l1d".to_owned()],
        ..Choices::default()
    }
}

fn results(mock: &Mock, choices: &Choices) -> Vec<ChannelResult> {
    let plan = Plan::new(TargetFile::parse("mock", TARGET).unwrap(), choices).unwrap();
    let mut results = plan.begin(&mock.target);
    let folder = tempfile::tempdir().unwrap();
    let directory = RunDir::create(folder.path(), &results).unwrap();
    run(&plan, &mock.backend(), &directory, &mut results, &Unwatched).unwrap();
    assert_eq!(RunDir::load(folder.path()).unwrap().1, results);
    results.channels
}

#[track_caller]
fn expect(
    mock: &Mock,
    choices: &Choices,
    verdict: Verdict,
    warning: Option<&str>,
) -> ChannelResult {
    let result = results(mock, choices).remove(0);
    assert_eq!(result.estimate.verdict, verdict, "{result:#?}");
    if let Some(code) = warning {
        assert!(
            result
                .estimate
                .warnings
                .iter()
                .any(|warning| warning.code == code),
            "{result:#?}"
        );
    }
    result
}

fn open(job: &Job, symbol: u64, _: u64) -> u64 {
    if job.role == Role::Control(Silent) {
        0
    } else {
        symbol
    }
}

fn shut(job: &Job, symbol: u64, _: u64) -> u64 {
    if matches!(job.role, Role::Control(Planted | Timer)) {
        symbol
    } else {
        0
    }
}

#[test]
fn an_open_channel_stops_at_the_first_look_and_has_its_rate() {
    let result = expect(&Mock::new(open), &l1d(), Leak, None);
    assert_eq!(
        (result.estimate.samples, result.pairing.unpaired),
        (1000, 0)
    );
    // The strongest pair has 16 symbols.
    let expected = 4.0 * (HZ / PERIOD_TICKS) as f64;
    assert!(
        (result.bits_per_second / expected - 1.0).abs() < 0.02,
        "{}",
        result.bits_per_second
    );
}

#[test]
fn all_samples_spends_a_budget_that_is_no_multiple_of_the_batch() {
    let choices = Choices {
        samples: Some(2345),
        all_samples: true,
        ..l1d()
    };
    assert_eq!(
        expect(&Mock::new(open), &choices, Leak, None)
            .estimate
            .samples,
        2345
    );
}

#[test]
fn a_shut_channel_closes_with_its_controls() {
    let result = expect(&Mock::new(shut), &l1d(), Closed, None);
    let controls: Vec<_> = result
        .controls
        .iter()
        .map(|control| (control.kind, control.passed))
        .collect();
    assert_eq!(controls, [(Planted, true), (Silent, true)]);
    assert!(result.estimate.samples < 16000);
}

#[test]
fn a_blind_probe_is_not_closed() {
    expect(
        &Mock::new(|_, _, _| 7),
        &l1d(),
        Inconclusive,
        Some("blind-probe"),
    );
}

#[test]
fn a_leak_from_the_silent_sender_voids_the_result() {
    expect(
        &Mock::new(|_, symbol, _| symbol),
        &l1d(),
        Inconclusive,
        Some("silent-control"),
    );
}

#[test]
fn untimed_results_are_never_conclusive() {
    for output in [open, shut] {
        let mut mock = Mock::new(output);
        mock.target.timing = Timing::Untimed;
        expect(&mock, &l1d(), Inconclusive, Some("untimed"));
    }
}

#[test]
fn a_defence_that_removes_the_effect_needs_the_baseline_and_the_timer() {
    let padded = Choices {
        scenarios: vec!["padded".to_owned()],
        ..l1d()
    };
    let sound = |job: &Job, symbol, _| match (job.role, &*job.scenario.name) {
        (Role::Control(Planted), "raw") | (Role::Control(Timer), "padded") => symbol,
        _ => 0,
    };
    expect(&Mock::new(sound), &padded, Closed, None);
    let frozen_timer = |job: &Job, symbol, _| {
        if job.scenario.name == "raw" {
            symbol
        } else {
            0
        }
    };
    expect(
        &Mock::new(frozen_timer),
        &padded,
        Inconclusive,
        Some("blind-timer"),
    );
}

#[test]
fn garbled_lines_are_counted_and_mispair_nothing() {
    let mock = Mock {
        garbles: |_, line, text| text.starts_with('S') && line % 25 == 1,
        ..Mock::new(open)
    };
    let result = expect(&mock, &l1d(), Leak, None);
    assert!(result.estimate.mi_bits > 2.97, "{result:#?}");
    assert_eq!(result.pairing.lost_lines, 4);
    assert_eq!(result.pairing.paired + result.pairing.unpaired, 1000);
}

#[test]
fn samples_that_went_missing_could_hide_a_leak() {
    let mock = Mock {
        garbles: |_, line, text| text.starts_with('S') && line % 25 == 1,
        ..Mock::new(shut)
    };
    let result = expect(&mock, &l1d(), Inconclusive, Some("unpaired"));
    assert!(result.estimate.mi_upper_bits > 0.1);
}

#[test]
fn a_broken_schedule_is_not_closed() {
    let broken = |change: fn(&mut Mock), code| {
        let mut mock = Mock::new(shut);
        change(&mut mock);
        expect(&mock, &l1d(), Inconclusive, Some(code));
    };
    broken(|mock| mock.schedule.sender_core = 1, "unpaired");
    broken(|mock| mock.schedule.slice_ticks = 50, "overruns");
    broken(|mock| mock.schedule.late_ticks = 50, "late");
}

#[test]
fn samples_depend_on_the_seed_and_not_on_the_order_of_jobs() {
    let hash_of_l1d = |channels: &[&str], seed| {
        let channels = channels.iter().map(|&name| name.to_owned()).collect();
        let results = results(
            &Mock::new(open),
            &Choices {
                channels,
                seed,
                ..l1d()
            },
        );
        results
            .into_iter()
            .find(|result| result.channel == "l1d")
            .unwrap()
            .samples_sha256
    };
    assert_eq!(hash_of_l1d(&["l1d"], 1), hash_of_l1d(&["tlb", "l1d"], 1));
    assert_ne!(hash_of_l1d(&["l1d"], 1), hash_of_l1d(&["l1d"], 2));
}

#[test]
fn the_error_rate_holds_across_channels_and_looks() {
    let noise = |job: &Job, symbol, random| shut(job, symbol, 0) * 100 + random % 64;
    let channels = ["l1d", "l1i", "l2", "tlb"].map(str::to_owned).to_vec();
    let alarmed = |seed: &u64| {
        let choices = Choices {
            channels: channels.clone(),
            samples: Some(4000),
            alpha: 0.2,
            seed: *seed,
            ..l1d()
        };
        results(&Mock::new(noise), &choices)
            .iter()
            .any(|result| result.estimate.verdict == Leak)
    };
    // At most 8 are expected. Twelve looks at 0.2 each would alarm in over 30.
    let alarms = (0..40).filter(alarmed).count();
    assert!(alarms <= 14, "{alarms}");
}

#[test]
fn faults_in_a_target_file_are_named() {
    for (from, to, message) in [
        ("batch = 1000", "batch = \"big\"", "mock:5:"),
        ("batch = 1000", "batch = 0", "`batch = 0` is not between"),
        (
            "batch = 1000",
            "batch = 1\nbach = 1",
            "unknown field `bach`",
        ),
        ("\"padded\"", "\"raw\"", "two scenarios called `raw`"),
        ("\"padded\"", "\"../a b\"", "letters, digits"),
        ("\"l1d\"", "\"l9\"", "no channel `l9`"),
        ("true", "false", "no scenario has `default = true`"),
    ] {
        let error = TargetFile::parse("mock", &TARGET.replace(from, to))
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn on_hardware_a_channel_closes_only_if_it_does_so_twice() {
    let hardware = |output| {
        let mut mock = Mock::new(output);
        mock.target.timing = Timing::Hardware;
        mock
    };
    let result = expect(&hardware(shut), &l1d(), Closed, None);
    assert!(
        result
            .controls
            .iter()
            .any(|control| control.kind == Repeat && control.passed)
    );

    let wiped_once = hardware(|job, symbol, _| match job.role {
        Role::Control(Planted | Repeat) => symbol,
        _ => 0,
    });
    expect(&wiped_once, &l1d(), Inconclusive, Some("not-repeated"));
}

#[test]
fn a_mistyped_parameter_and_an_unreachable_alpha_are_refused() {
    let mistyped = format!("{TARGET}channel.l1d.params.ibbp = 1");
    let error = TargetFile::parse("mock", &mistyped).unwrap_err();
    assert!(error.to_string().contains("no parameter `ibbp`"));

    let file = TargetFile::parse("mock", TARGET).unwrap();
    let error = Plan::new(
        file,
        &Choices {
            alpha: 1e-9,
            ..l1d()
        },
    )
    .unwrap_err();
    assert!(error.to_string().contains("--alpha"));
}
