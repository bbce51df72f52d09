//! A pair of guests as one console, which keeps them in step and checks that they stayed so.

use std::mem;

use tpbench_datasets::Error;

use super::clocks::{Rates, Readings, doubt_seconds};
use super::pair::{GuestPair, State};
use crate::records::lines::contains;
use crate::records::record::{Body, Domain, MARK, records};
use crate::transports::console::{Console, ConsoleEvent, Fault};
use crate::transports::other_load::{OtherLoad, beside_processes};
use crate::transports::signals::check_interrupt;

/// For the word to reach both guests, though either may be descheduled.
const LEAD_SECONDS: f64 = 0.1;

/// How the host keeps guests in step whose counters differ.
#[derive(Clone, Copy)]
pub struct ClockSync {
    pub rates: Rates,
    /// The most by which the guests' ideas of the time may differ.
    pub guard_seconds: f64,
}

/// How the host checks that guests which claim one counter have it.
#[derive(Clone, Copy)]
pub struct StampCheck {
    /// From the probe's turn to print until the sender's.
    pub apart_seconds: f64,
    pub tolerance_seconds: f64,
}

pub struct GuestsConsole {
    /// Until the first batch has borne it out.
    pub stamp_check: Option<StampCheck>,
    pub pair: GuestPair,
    /// Where the consoles' commands are the guests themselves: how many of them share a core.
    pub processes_per_core: Option<usize>,
    others: OtherLoad,
    pub sync: Option<ClockSync>,
    pub guard_ticks: u64,
    wants_batch: bool,
    /// The job's first readings, and its latest.
    readings: Option<[Readings; 2]>,
    stopped: Option<Fault>,
}

impl GuestsConsole {
    pub fn new(pair: GuestPair) -> Self {
        Self {
            pair,
            stamp_check: None,
            processes_per_core: None,
            others: OtherLoad::default(),
            sync: None,
            guard_ticks: 0,
            wants_batch: false,
            readings: None,
            stopped: None,
        }
    }

    /// For each core that the guests use on this machine.
    fn accounts(&self) -> Vec<OtherLoad> {
        let processes = self.pair.processes();
        let cores = self.processes_per_core.map(|count| processes.chunks(count));
        cores.into_iter().flatten().map(beside_processes).collect()
    }

    /// A batch's records are handed on only once the clocks show that its times can be compared.
    fn run_batch(&mut self, mut sync: ClockSync) -> Result<(), Fault> {
        let aim_seconds = sync.guard_seconds / 8.0;
        let [first, before] = match self.readings {
            Some(readings) => readings,
            None => [self.pair.read_clocks(aim_seconds)?; 2],
        };
        let start = sync
            .rates
            .common_ticks(&before, self.pair.seconds() + LEAD_SECONDS);
        self.pair.begin_batch(start, sync.rates.line(&before))?;
        let is_over = |pair: &GuestPair| pair.all(State::Ready) || pair.any(State::Ended);
        let accounts = self.accounts();
        // Once a guest prints, the host's own reading would count as a neighbour.
        self.pair
            .wait_until(|pair| is_over(pair) || contains(&pair.printed, MARK))?;
        for (now, then) in self.accounts().into_iter().zip(accounts) {
            self.others = self.others.and(now.since(then));
        }
        self.pair.wait_until(is_over)?;
        if self.pair.any(State::Ended) {
            return Ok(());
        }
        let after = self.pair.read_clocks(aim_seconds)?;
        let slip = sync.rates.slip_seconds(&before, &after).abs();
        let worst = doubt_seconds(&before).max(slip + doubt_seconds(&after));
        if worst > sync.guard_seconds {
            return Err(format!(
                "the guests may have fallen out of step by {:.0} µs, and their slices allow {:.0}; raise `slice_us`",
                1e6 * worst,
                1e6 * sync.guard_seconds
            ));
        }
        if slip > doubt_seconds(&before) + doubt_seconds(&after) {
            sync.rates = Rates::between(&first, &after);
        }
        (self.sync, self.readings) = (Some(sync), Some([first, after]));
        Ok(())
    }

    /// Each guest schedules and logs by its own counter, so their logs alone would hide an offset.
    fn check_stamps(&mut self) -> Result<(), Fault> {
        let mut printed = records(&self.pair.printed);
        let has_slots = |_: &mut _| {
            printed.any(|one| matches!((one.domain, one.body), (Domain::Sender, Body::Slots(_))))
        };
        let Some(stamp_check) = self.stamp_check.take_if(has_slots) else {
            return Ok(());
        };
        let [Some(probe), Some(sender)] = self.pair.stamps else {
            return Err("the guests did not print in turn, and so are out of step".to_owned());
        };
        let offset = (sender - probe - stamp_check.apart_seconds).abs();
        match offset <= stamp_check.tolerance_seconds {
            true => Ok(()),
            false => Err(format!(
                "the guests seem out of step by {:.1} ms; name a `counter` that has no offset in either, or raise `slice_us`",
                1e3 * offset
            )),
        }
    }

    /// The slots of a batch that cannot be vouched for must give no sample.
    fn drop_records(&mut self) {
        let lines = self.pair.printed.split_inclusive(|&byte| byte == b'\n');
        let others = lines.filter(|line| !contains(line, MARK));
        self.pair.printed = others.flatten().copied().collect();
    }

    fn advance(&mut self) -> Result<(), Fault> {
        loop {
            let is_due = |pair: &GuestPair| pair.all(State::Ready);
            let due = self.sync.filter(|_| self.wants_batch);
            self.pair
                .wait_until(|pair| !pair.printed.is_empty() || due.is_some() && is_due(pair))?;
            match due.filter(|_| self.pair.printed.is_empty()) {
                Some(sync) => {
                    self.wants_batch = false;
                    self.run_batch(sync).inspect_err(|_| self.drop_records())?;
                }
                None => return self.check_stamps().inspect_err(|_| self.drop_records()),
            }
        }
    }
}

impl Console for GuestsConsole {
    fn guard_ticks(&self) -> u64 {
        self.guard_ticks
    }

    fn others(&self) -> OtherLoad {
        self.others
    }

    fn proceed(&mut self) {
        self.wants_batch = true;
        self.pair.watchdog.reset();
    }

    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        if self.stopped.is_none() {
            self.stopped = self.advance().err();
        }
        check_interrupt()?;
        Ok(match &self.stopped {
            Some(why) if self.pair.printed.is_empty() => ConsoleEvent::Stopped(why.clone()),
            _ => ConsoleEvent::Bytes(mem::take(&mut self.pair.printed)),
        })
    }
}
