//! A control counts only if it ran soundly, and a measurement only if nothing else ran beside it.

use crate::*;

fn on_hardware(output: mock::Output) -> Mock {
    let mut mock = Mock::new(output);
    mock.target.timing = Timing::Hardware;
    mock
}

fn passed(result: &ChannelResult) -> Vec<bool> {
    result.controls.iter().map(|own| own.passed).collect()
}

#[test]
fn a_repeat_that_leaks_on_a_lossy_console_has_not_passed() {
    let mut mock = on_hardware(|job, symbol, _| match job.role {
        Role::Control(Planted | Repeat) => symbol / 2,
        _ => 0,
    });
    mock.garbles = |job, line, text| {
        job.role == Role::Control(Repeat) && text.starts_with('S') && line % 7 == 1
    };
    let result = expect(&mock, &l1d(), Inconclusive, Some("doubtful-control"));
    assert_eq!(passed(&result), [true, true, false]);
    assert!(result.controls[2].pairing.unwrap().unpaired > 0);
    assert_eq!(result.doubts.unwrap()[0].code, "doubtful-control");
}

#[test]
fn a_repeat_must_bound_the_channel_by_itself() {
    // Too few lines are lost to doubt the pairing, and too many for a bound of 0.01 bits.
    let mut mock = on_hardware(shut);
    mock.garbles = |job, line, text| {
        job.role == Role::Control(Repeat) && text.starts_with('S') && line % 40 == 1
    };
    let result = expect(&mock, &l1d(), Inconclusive, Some("not-repeated"));
    assert_eq!(passed(&result), [true, true, false]);
}

#[test]
fn a_silent_control_that_is_badly_paired_voids_a_leak() {
    let mut mock = Mock::new(open);
    mock.garbles = |job, line, text| {
        job.role == Role::Control(Silent) && text.starts_with('S') && line % 5 == 1
    };
    let result = expect(&mock, &l1d(), Inconclusive, Some("doubtful-control"));
    assert_eq!(passed(&result), [true, false]);
}

#[test]
fn a_lost_line_that_may_have_told_of_a_fault_withdraws_closed() {
    let mut mock = Mock::new(shut);
    mock.facts = |_, _| vec![("pad_overruns", 3)];
    expect(&mock, &l1d(), Inconclusive, Some("pad-overruns"));
    mock.garbles = |_, _, text| text.starts_with('F');
    let result = expect(&mock, &l1d(), Inconclusive, Some("lost-report"));
    assert_eq!(result.pairing.unpaired, 0);

    mock.facts = |_, _| vec![("missed_interrupts", 900)];
    expect(&mock, &l1d(), Inconclusive, Some("lost-report"));
}

/// Another program had 3 µs of each sample's 1,000.
fn visited(samples: u64) -> Vec<(&'static str, u64)> {
    vec![("other_ticks", 3 * samples), ("other_switches", samples)]
}

#[test]
fn a_neighbour_withdraws_every_bound_and_no_leak() {
    let beside = |output| Mock {
        facts: |_, samples| visited(samples),
        ..on_hardware(output)
    };
    expect(&beside(shut), &l1d(), Inconclusive, Some("disturbed"));
    let leak = expect(&beside(open), &l1d(), Leak, None);
    assert!(
        leak.doubts
            .unwrap()
            .iter()
            .any(|own| own.code == "disturbed")
    );
}

#[test]
fn a_neighbour_that_comes_only_for_the_repeat_withdraws_closed() {
    let mut mock = on_hardware(shut);
    mock.facts = |job, samples| visited(samples * u64::from(job.role == Role::Control(Repeat)));
    expect(&mock, &l1d(), Inconclusive, Some("doubtful-control"));
}

#[test]
fn a_brief_disturbance_costs_only_more_samples() {
    let mut mock = on_hardware(shut);
    mock.facts = |_, _| visited(300);
    let result = expect(&mock, &l1d(), Closed, None);
    assert_eq!(result.controls[2].samples, 4000);
}
