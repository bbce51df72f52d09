//! Relates the two guests' counters, from readings that the host asked for.

/// Both counters are read to the bit, but their rates are told to this many.
const RATE_BITS: u32 = 32;

/// A guest read its counter at some moment between the host's question and the answer.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub ticks: u64,
    /// By the host's clock: the middle of that span, and half its length.
    pub seconds: f64,
    pub doubt_seconds: f64,
}

/// The probe's reading, then the sender's, taken at about the same time.
pub type Readings = [Reading; 2];

/// The counters' rates by the host's clock, the probe's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates(pub [f64; 2]);

pub fn doubt_seconds([probe, sender]: &Readings) -> f64 {
    probe.doubt_seconds + sender.doubt_seconds
}

impl Rates {
    /// Equal unless the readings rule that out, since any error in their ratio is drift of our own.
    pub fn between(first: &Readings, last: &Readings) -> Self {
        let rate = |guest: usize| {
            last[guest].ticks.saturating_sub(first[guest].ticks) as f64
                / (last[guest].seconds - first[guest].seconds)
        };
        let equal = Self([rate(0); 2]);
        match equal.slip_seconds(first, last).abs() <= doubt_seconds(first) + doubt_seconds(last) {
            true => equal,
            false => Self([rate(0), rate(1)]),
        }
    }

    pub fn are_equal(self) -> bool {
        self.0[0] == self.0[1]
    }

    /// What the probe's counter shows at this time of the host's.
    pub fn common_ticks(self, [probe, _]: &Readings, seconds: f64) -> u64 {
        probe
            .ticks
            .wrapping_add_signed(((seconds - probe.seconds) * self.0[0]) as i64)
    }

    /// For the sender: a reading of its own, the common time then, and the ratio of the rates.
    pub fn line(self, readings: &Readings) -> [u64; 3] {
        let ratio = self.0[0] / self.0[1] * 2_f64.powi(RATE_BITS as i32);
        let sender = readings[1];
        [
            sender.ticks,
            self.common_ticks(readings, sender.seconds),
            ratio as u64,
        ]
    }

    /// How far ahead of the probe the sender was at `last`, by the line that it got at `first`.
    pub fn slip_seconds(self, first: &Readings, last: &Readings) -> f64 {
        let lead = |guest: usize| {
            let ticks = last[guest].ticks.wrapping_sub(first[guest].ticks) as i64;
            ticks as f64 / self.0[guest] - (last[guest].seconds - first[guest].seconds)
        };
        lead(1) - lead(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sender's counter began long before the probe's, and is read 3 ms after it.
    fn readings(seconds: f64, sender_hz: f64) -> Readings {
        [(seconds, 0.0, 1e9), (seconds + 0.003, 7e12, sender_hz)].map(|(seconds, offset, hz)| {
            Reading {
                ticks: (offset + seconds * hz) as u64,
                seconds,
                doubt_seconds: 1e-4,
            }
        })
    }

    #[test]
    fn the_line_takes_out_offset_and_drift() {
        for sender_hz in [1e9, 1.002e9, 62.5e6] {
            let [first, last, later] = [1.0, 3.0, 13.0].map(|seconds| readings(seconds, sender_hz));
            let rates = Rates::between(&first, &last);
            assert_eq!(rates.are_equal(), sender_hz == 1e9);
            let [own, common, ratio] = rates.line(&last);
            let shown = common
                + ((u128::from(later[1].ticks - own) * u128::from(ratio)) >> RATE_BITS) as u64;
            assert!(
                shown.abs_diff(13_003_000_000) < 1000,
                "{sender_hz}: {shown}"
            );
            assert!(rates.slip_seconds(&last, &later).abs() < 1e-6);
        }
    }

    #[test]
    fn a_counter_that_stood_still_for_a_while_shows_as_a_slip() {
        let (first, mut last) = (readings(1.0, 1e9), readings(3.0, 1e9));
        last[1].ticks -= 5_000_000;
        assert!((Rates([1e9; 2]).slip_seconds(&first, &last) + 0.005).abs() < 1e-6);
    }
}
