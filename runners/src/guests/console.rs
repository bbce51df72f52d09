//! A pair of guests as one console, which keeps them in step and checks that they stayed so.

use std::mem;

use super::clocks::{Rates, Readings, doubt_seconds};
use super::launch::{Fault, Pair, State};
use crate::tail::Tail;
use crate::{Console, Error, Heard};

/// For the word to reach both guests, though either may be descheduled.
const LEAD_SECONDS: f64 = 0.1;

/// How the host keeps guests in step whose counters differ.
#[derive(Clone, Copy)]
pub(super) struct Keeping {
    pub rates: Rates,
    /// The most by which the guests' ideas of the time may differ.
    pub guard_seconds: f64,
}

pub(super) struct Session {
    pub pair: Pair,
    keeping: Option<Keeping>,
    guard_ticks: u64,
    patience_seconds: f64,
    wants_batch: bool,
    /// The job's first readings, and its latest.
    readings: Option<[Readings; 2]>,
    stopped: Option<Fault>,
    tail: Tail,
}

impl Session {
    /// The guests may print nothing for `patience_seconds`.
    pub fn new(
        pair: Pair,
        keeping: Option<Keeping>,
        guard_ticks: u64,
        patience_seconds: f64,
    ) -> Self {
        Self {
            pair,
            keeping,
            guard_ticks,
            patience_seconds,
            wants_batch: false,
            readings: None,
            stopped: None,
            tail: Tail::default(),
        }
    }

    pub fn wait_until(&mut self, done: impl Fn(&Pair) -> bool) -> Result<(), Fault> {
        let deadline = self.pair.seconds() + self.patience_seconds;
        while !done(&self.pair) {
            if self.pair.seconds() > deadline {
                return Err(format!(
                    "the guests made no progress for {:.0} s",
                    self.patience_seconds
                ));
            }
            self.pair.listen()?;
        }
        Ok(())
    }

    /// A batch's records are handed on only once the clocks show that its times can be compared.
    fn run_batch(&mut self, mut keeping: Keeping) -> Result<(), Fault> {
        let aim_seconds = keeping.guard_seconds / 8.0;
        let [first, before] = match self.readings {
            Some(readings) => readings,
            None => [self.pair.read_clocks(aim_seconds)?; 2],
        };
        let start = keeping
            .rates
            .common_ticks(&before, self.pair.seconds() + LEAD_SECONDS);
        self.pair.begin_batch(start, keeping.rates.line(&before))?;
        self.wait_until(|pair| pair.all(State::Ready) || pair.any(State::Ended))?;
        if self.pair.any(State::Ended) {
            return Ok(());
        }
        let after = self.pair.read_clocks(aim_seconds)?;
        let slip = keeping.rates.slip_seconds(&before, &after).abs();
        let worst = doubt_seconds(&before).max(slip + doubt_seconds(&after));
        if worst > keeping.guard_seconds {
            return Err(format!(
                "the guests may have fallen out of step by {:.0} µs, and their slices allow {:.0}; raise `slice_us`",
                1e6 * worst,
                1e6 * keeping.guard_seconds
            ));
        }
        if slip > doubt_seconds(&before) + doubt_seconds(&after) {
            keeping.rates = Rates::between(&first, &after);
        }
        (self.keeping, self.readings) = (Some(keeping), Some([first, after]));
        Ok(())
    }

    fn advance(&mut self) -> Result<(), Fault> {
        loop {
            let is_due = |pair: &Pair| pair.all(State::Ready);
            let due = self.keeping.filter(|_| self.wants_batch);
            self.wait_until(|pair| !pair.printed.is_empty() || due.is_some() && is_due(pair))?;
            match due.filter(|_| self.pair.printed.is_empty()) {
                Some(keeping) => {
                    self.wants_batch = false;
                    // The slots of a batch that cannot be vouched for must give no sample.
                    self.run_batch(keeping).inspect_err(|_| {
                        let lines = self.pair.printed.split_inclusive(|&byte| byte == b'\n');
                        let others = lines.filter(|line| !line.windows(5).any(|at| at == b"@tp1 "));
                        self.pair.printed = others.flatten().copied().collect();
                    })?;
                }
                None => return Ok(()),
            }
        }
    }
}

impl Console for Session {
    fn guard_ticks(&self) -> u64 {
        self.guard_ticks
    }

    fn proceed(&mut self) {
        self.wants_batch = true;
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        if self.stopped.is_none() {
            self.stopped = self.advance().err();
        }
        let heard = match &self.stopped {
            Some(why) if self.pair.printed.is_empty() => Heard::Stopped(why.clone()),
            _ => Heard::Bytes(mem::take(&mut self.pair.printed)),
        };
        Ok(self.tail.watch(heard))
    }
}
