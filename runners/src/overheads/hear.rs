//! Reads one trial's timings from its console, and refuses any that cannot be true.

use tpbench_datasets::median;

use super::Trial;
use super::benchmarks::Kind;
use crate::records::{Log, Outcome, Slot};
use crate::{Console, Error, Heard};

/// What one trial gave.
#[derive(Debug)]
pub(super) struct Timed {
    pub ticks: Vec<f64>,
    pub timer_ticks: u64,
    pub operations: u64,
    pub yardstick_ticks: u64,
    pub clock_ticks: Option<u64>,
    pub pad_overruns: u64,
}

pub(super) enum Ending {
    Timed(Timed),
    Skipped(String),
    /// The console failed, which another attempt may mend.
    Stopped(String),
    /// The workload failed.
    Failed(String),
}

/// Adds all that the target printed to `printed`.
pub(super) fn hear(
    trial: &Trial,
    console: &mut dyn Console,
    untimed: bool,
    printed: &mut Vec<u8>,
) -> Result<Ending, Error> {
    let mut log = Log::new(trial.tag());
    let is_switch = trial.kind == Kind::Switch;
    let guard_ticks = console.guard_ticks();
    // Guests that keep step by the clock may each have met other switches at either end.
    let least = if guard_ticks > 0 {
        trial.timings.div_ceil(2)
    } else {
        trial.timings
    };
    console.proceed();
    while !(if is_switch {
        log.has_batches(1)
    } else {
        log.probe_is_done()
    }) {
        match console.listen()? {
            Heard::Bytes(bytes) => {
                log.feed(&bytes);
                printed.extend(bytes);
            }
            Heard::Stopped(why) => return Ok(Ending::Stopped(why)),
        }
        match log.outcome.take() {
            Some(Outcome::Skipped(reason)) => return Ok(Ending::Skipped(reason)),
            Some(Outcome::Failed(reason)) => return Ok(Ending::Failed(reason)),
            None => {}
        }
    }
    let [probe, sender] = log.take_slots(u64::MAX);
    let facts = (log.facts.get("timer_ticks")).zip(log.facts.get("operations"));
    let (Some((&timer_ticks, &operations @ 1..)), 0) = (facts, log.lost_lines) else {
        return Ok(Ending::Stopped(
            "some of its lines were lost or garbled".to_owned(),
        ));
    };
    let ticks = match is_switch {
        true if guard_ticks > 0 => round_trips(&probe, &sender, guard_ticks),
        true => switches(&probe, &sender),
        // A difference of two timings may be negative.
        false => probe.iter().map(|slot| slot.value as i64 as f64).collect(),
    };
    let stood_still = match trial.kind {
        Kind::Switch => probe.windows(2).any(|pair| pair[1].value <= pair[0].value),
        Kind::Time | Kind::Spread(_) => ticks.iter().any(|&ticks| ticks <= 0.0),
        Kind::Difference | Kind::Count => false,
    };
    let holds_a_reading = matches!(trial.kind, Kind::Time | Kind::Switch);
    Ok(if stood_still {
        Ending::Failed("the counter did not advance".to_owned())
    } else if guard_ticks > 1 && (ticks.len() as u64) < least {
        Ending::Skipped("other work ran between the guests' turns; use an idle machine".to_owned())
    } else if !(least..=trial.timings).contains(&(ticks.len() as u64)) {
        Ending::Failed(
            "the domains did not take turns; raise its `slice_us` in the target file".to_owned(),
        )
    } else if holds_a_reading && !untimed && median(&ticks) <= timer_ticks as f64 {
        Ending::Failed("it took no longer than reading the counter does".to_owned())
    } else {
        Ending::Timed(Timed {
            ticks,
            timer_ticks,
            operations,
            yardstick_ticks: log.facts.get("yardstick_ticks").copied().unwrap_or(0),
            clock_ticks: log.facts.get("clock_ticks").copied(),
            pad_overruns: log.facts.get("pad_overruns").copied().unwrap_or(0),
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
