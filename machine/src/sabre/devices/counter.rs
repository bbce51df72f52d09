//! What the timers share: clocks, counters and flags as functions of the core's cycle count.

pub const NEVER: u64 = u64::MAX;
/// The i.MX6's low-frequency reference.
pub const SLOW_HZ: u64 = 32_768;

/// A free-running clock that makes `ticks` ticks in `cycles` cycles.
#[derive(Clone, Copy)]
pub struct Clock {
    ticks: u64,
    cycles: u64,
}

impl Clock {
    pub const STOPPED: Clock = Clock::new(0, 1);

    pub const fn new(ticks: u64, cycles: u64) -> Clock {
        Clock { ticks, cycles }
    }

    pub fn only_if(self, runs: bool) -> Clock {
        if runs { self } else { Clock::STOPPED }
    }

    /// Divided by `prescaler + 1`, as every timer here defines it.
    pub fn prescaled(self, prescaler: u32) -> Clock {
        Clock::new(self.ticks, self.cycles * (u64::from(prescaler) + 1))
    }

    fn ticks_at(self, cycle: u64) -> u64 {
        (u128::from(cycle) * u128::from(self.ticks) / u128::from(self.cycles)) as u64
    }

    /// Zero if `to` is earlier, which it is for a core that lags behind the one that set `from`.
    pub fn ticks_between(self, from: u64, to: u64) -> u64 {
        self.ticks_at(to).saturating_sub(self.ticks_at(from))
    }

    /// The cycle of the `ticks`th tick after `now`.
    pub fn after(self, now: u64, ticks: u64) -> u64 {
        if self.ticks == 0 {
            return NEVER;
        }
        let tick = u128::from(self.ticks_at(now)) + u128::from(ticks);
        let cycle = (tick * u128::from(self.cycles)).div_ceil(self.ticks.into());
        cycle.try_into().unwrap_or(NEVER)
    }
}

/// Counts down from `value` at cycle `since`. A tick after zero it reloads, or else stays there.
#[derive(Clone, Copy)]
pub struct DownCounter {
    pub clock: Clock,
    pub value: u32,
    pub reload: Option<u32>,
    since: u64,
}

impl DownCounter {
    pub fn stopped_at(value: u32) -> DownCounter {
        DownCounter {
            clock: Clock::STOPPED,
            value,
            reload: None,
            since: 0,
        }
    }

    pub fn at(&self, now: u64) -> u32 {
        let ticks = self.clock.ticks_between(self.since, now);
        match (ticks.checked_sub(u64::from(self.value) + 1), self.reload) {
            (None, _) => self.value - ticks as u32,
            (Some(past), Some(reload)) => reload - (past % (u64::from(reload) + 1)) as u32,
            (Some(_), None) => 0,
        }
    }

    /// Brings `value` up to date, after which the fields may be changed.
    pub fn settle(&mut self, now: u64) {
        self.value = self.at(now);
        self.since = self.since.max(now);
    }

    /// The first cycle after settling at which the count becomes `target`.
    pub fn reaches(&self, target: u32) -> u64 {
        let ticks = match self.reload {
            _ if self.value > target => u64::from(self.value - target),
            Some(reload) if reload >= target => {
                u64::from(self.value) + 1 + u64::from(reload - target)
            }
            _ => return NEVER,
        };
        self.clock.after(self.since, ticks)
    }
}

/// A sticky status bit, kept as the cycle at which it was or will be set.
#[derive(Clone, Copy)]
pub struct Flag(u64);

impl Flag {
    pub const CLEAR: Flag = Flag(NEVER);

    pub fn is_set(self, now: u64) -> bool {
        self.0 <= now
    }

    /// Moves the event to `cycle`, unless it has happened already.
    pub fn expect(&mut self, cycle: u64, now: u64) {
        if !self.is_set(now) {
            self.0 = cycle;
        }
    }

    /// When the interrupt line that this flag drives rises.
    pub fn rises_at(self, enabled: bool) -> u64 {
        if enabled { self.0 } else { NEVER }
    }
}
