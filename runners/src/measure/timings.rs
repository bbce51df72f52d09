//! Reads one trial's timings from its console, and refuses any that cannot be true.

use tpbench_datasets::{Error, TimingKind, Trial, median, tag_of};

use crate::records::log::{Ending, Log};
use crate::records::record::Slot;
use crate::transports::console::{Console, read_until};

/// What one trial gave.
#[derive(Debug)]
pub struct Timed {
    pub ticks: Vec<f64>,
    pub timer_ticks: u64,
    pub operations: u64,
    pub yardstick_ticks: u64,
    pub clock_ticks: Option<u64>,
    pub pad_overruns: u64,
}

/// Adds all that the target printed to `printed`.
pub fn read_timings(
    trial: &Trial,
    console: &mut dyn Console,
    untimed: bool,
    printed: &mut Vec<u8>,
) -> Result<Result<Timed, Ending>, Error> {
    let mut log = Log::new(tag_of(trial.seed));
    let is_switch = trial.kind == TimingKind::Switch;
    let guard_ticks = console.guard_ticks();
    // Guests that keep step by the clock may each have met other switches at either end.
    let least = if guard_ticks > 0 {
        trial.timings.div_ceil(2)
    } else {
        trial.timings
    };
    console.proceed();
    let is_done = |log: &Log| match is_switch {
        true => log.has_batches(1),
        false => log.probe_is_done(),
    };
    if let Some(ending) = read_until(console, &mut log, printed, is_done)? {
        return Ok(Err(ending));
    }
    let [probe, sender] = log.take_slots(u64::MAX);
    let facts = (log.facts.get("timer_ticks")).zip(log.facts.get("operations"));
    let (Some((&timer_ticks, &operations @ 1..)), 0) = (facts, log.lost_lines) else {
        let why = "some of its lines were lost or garbled";
        return Ok(Err(Ending::Stopped(why.to_owned())));
    };
    let ticks = match is_switch {
        true if guard_ticks > 0 => round_trips(&probe, &sender, guard_ticks),
        true => switches(&probe, &sender),
        // A difference of two timings may be negative.
        false => probe.iter().map(|slot| slot.value as i64 as f64).collect(),
    };
    let stood_still = match trial.kind {
        TimingKind::Switch => probe.windows(2).any(|pair| pair[1].value <= pair[0].value),
        TimingKind::Time | TimingKind::Deviation | TimingKind::Worst => {
            ticks.iter().any(|&ticks| ticks <= 0.0)
        }
        TimingKind::Difference | TimingKind::Count => false,
    };
    let holds_a_reading = matches!(trial.kind, TimingKind::Time | TimingKind::Switch);
    let failed = |why: &str| Err(Ending::Failed(why.to_owned()));
    Ok(if stood_still {
        failed("the counter did not advance")
    } else if guard_ticks > 1 && (ticks.len() as u64) < least {
        let why = "other work ran between the guests' turns; use an idle machine";
        Err(Ending::Skipped(why.to_owned()))
    } else if !(least..=trial.timings).contains(&(ticks.len() as u64)) {
        failed("the domains did not take turns; raise its `slice_us` in the target file")
    } else if holds_a_reading && !untimed && median(&ticks) <= timer_ticks as f64 {
        failed("it took no longer than reading the counter does")
    } else {
        Ok(Timed {
            ticks,
            timer_ticks,
            operations,
            yardstick_ticks: log.fact("yardstick_ticks"),
            clock_ticks: log.facts.get("clock_ticks").copied(),
            pad_overruns: log.fact("pad_overruns"),
        })
    })
}

/// From each time that the probe left until the sender resumed, if that was before it left again.
fn switches(probe: &[Slot], sender: &[Slot]) -> Vec<f64> {
    let next_left = probe
        .iter()
        .skip(1)
        .map(|slot| slot.value)
        .chain([u64::MAX]);
    let switch = |(slot, next): (&Slot, u64)| {
        let first = sender.partition_point(|other| other.value <= slot.value);
        let resumed = sender.get(first)?.value;
        (resumed < next).then(|| resumed.saturating_sub(slot.value) as f64)
    };
    probe.iter().zip(next_left).filter_map(switch).collect()
}

/// Where the clocks agree only within `guard_ticks`: half of what the probe's absence lasted beyond
/// the sender's turn within it. Any offset between the clocks cancels.
fn round_trips(probe: &[Slot], sender: &[Slot], guard_ticks: u64) -> Vec<f64> {
    let half_trip = |away: &Slot| {
        let first =
            sender.partition_point(|turn| turn.value.saturating_add(guard_ticks) <= away.value);
        let (resumed, left) = (sender.get(first)?.value, sender.get(first + 1)?.start);
        let beyond = away
            .start
            .checked_sub(away.value)?
            .checked_sub(left.checked_sub(resumed)?)?;
        // On one counter the order alone shows whose turns these are.
        let adjoins = match guard_ticks {
            1 => left <= away.start,
            _ => resumed.abs_diff(away.value).max(left.abs_diff(away.start)) <= guard_ticks,
        };
        adjoins.then_some(beyond as f64 / 2.0)
    };
    probe.iter().filter_map(half_trip).collect()
}
