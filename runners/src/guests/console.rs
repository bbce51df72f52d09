//! A pair of guests as one console, which keeps them in step and checks that they stayed so.

use std::mem;

use super::clocks::{Rates, Readings, doubt_seconds};
use super::launch::{Pair, State};
use crate::board::Fault;
use crate::board::check_interrupt;
use crate::tail::Tail;
use crate::thread_accounts::beside_processes;
use crate::{Console, Error, Heard, Others};

/// For the word to reach both guests, though either may be descheduled.
const LEAD_SECONDS: f64 = 0.1;

/// How the host keeps guests in step whose counters differ.
#[derive(Clone, Copy)]
pub(super) struct Keeping {
    pub rates: Rates,
    /// The most by which the guests' ideas of the time may differ.
    pub guard_seconds: f64,
}

/// How the host checks that guests which claim one counter have it.
#[derive(Clone, Copy)]
pub(super) struct Stamping {
    /// From the probe's turn to print until the sender's.
    pub apart_seconds: f64,
    pub tolerance_seconds: f64,
}

pub(super) struct Session {
    /// Until the first batch has borne it out.
    pub stamping: Option<Stamping>,
    pub pair: Pair,
    /// Where the consoles' commands are the guests themselves: how many of them share a core.
    pub processes_per_core: Option<usize>,
    others: Others,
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
            stamping: None,
            processes_per_core: None,
            others: Others::default(),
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
        while !done(&self.pair) {
            if self.pair.seconds() > self.pair.heard_seconds + self.patience_seconds {
                return Err(format!(
                    "the guests made no progress for {:.0} s",
                    self.patience_seconds
                ));
            }
            self.pair.listen()?;
        }
        Ok(())
    }

    /// For each core that the guests use on this machine.
    fn accounts(&self) -> Vec<Others> {
        let processes = self.pair.processes();
        let cores = self.processes_per_core.map(|count| processes.chunks(count));
        cores.into_iter().flatten().map(beside_processes).collect()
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
        let is_over = |pair: &Pair| pair.all(State::Ready) || pair.any(State::Ended);
        let accounts = self.accounts();
        // Once a guest prints, the host's own reading would count as a neighbour.
        self.wait_until(|pair| is_over(pair) || pair.printed.windows(5).any(|at| at == b"@tp1 "))?;
        for (now, then) in self.accounts().into_iter().zip(accounts) {
            self.others = self.others.and(now.since(then));
        }
        self.wait_until(is_over)?;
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

    /// Each guest schedules and logs by its own counter, so their logs alone would hide an offset.
    fn check_stamps(&mut self) -> Result<(), Fault> {
        let is_senders_slots = |line: &str| {
            line.split_once("@tp1 ").is_some_and(|(_, record)| {
                record.split(' ').skip(1).step_by(2).take(2).eq(["s", "S"])
            })
        };
        let has_slots = || {
            String::from_utf8_lossy(&self.pair.printed)
                .lines()
                .any(is_senders_slots)
        };
        let Some(stamping) = self.stamping.take_if(|_| has_slots()) else {
            return Ok(());
        };
        let [Some(probe), Some(sender)] = self.pair.stamps else {
            return Err("the guests did not print in turn, and so are out of step".to_owned());
        };
        let offset = (sender - probe - stamping.apart_seconds).abs();
        match offset <= stamping.tolerance_seconds {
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
        let others = lines.filter(|line| !line.windows(5).any(|at| at == b"@tp1 "));
        self.pair.printed = others.flatten().copied().collect();
    }

    fn advance(&mut self) -> Result<(), Fault> {
        loop {
            let is_due = |pair: &Pair| pair.all(State::Ready);
            let due = self.keeping.filter(|_| self.wants_batch);
            self.wait_until(|pair| !pair.printed.is_empty() || due.is_some() && is_due(pair))?;
            match due.filter(|_| self.pair.printed.is_empty()) {
                Some(keeping) => {
                    self.wants_batch = false;
                    self.run_batch(keeping)
                        .inspect_err(|_| self.drop_records())?;
                }
                None => return self.check_stamps().inspect_err(|_| self.drop_records()),
            }
        }
    }
}

impl Console for Session {
    fn guard_ticks(&self) -> u64 {
        self.guard_ticks
    }

    fn others(&self) -> Others {
        self.others
    }

    fn proceed(&mut self) {
        self.wants_batch = true;
        self.pair.heard_seconds = self.pair.seconds();
    }

    fn listen(&mut self) -> Result<Heard, Error> {
        if self.stopped.is_none() {
            self.stopped = self.advance().err();
        }
        check_interrupt()?;
        let heard = match &self.stopped {
            Some(why) if self.pair.printed.is_empty() => Heard::Stopped(why.clone()),
            _ => Heard::Bytes(mem::take(&mut self.pair.printed)),
        };
        Ok(self.tail.watch(heard))
    }
}
