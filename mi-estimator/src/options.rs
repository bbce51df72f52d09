//! The settings of an estimate.

use crate::Error;

/// The test keeps a few numbers per shuffle, so memory limits their count.
pub(crate) const MOST_SHUFFLES: usize = 2_000_000;

/// How strict an estimate is, and how it draws its shuffles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The largest accepted chance of calling a silent channel a leak.
    pub alpha: f64,
    /// A channel is closed only if its upper bound is at most this.
    pub resolution_bits: f64,
    /// A fixed number of shuffles, or `None` for as many as the decision needs.
    pub shuffles: Option<u64>,
    /// The same seed gives the same estimate on any number of threads.
    pub seed: u64,
    /// The one-sided error of the upper bound that decides `closed`.
    pub closed_risk: f64,
    /// Whether to compute the paper's M and M0 as well.
    pub paper: bool,
    /// Whether to compute capacity, min-entropy leakage and the discrete MI. They are 0 otherwise.
    pub extras: bool,
    /// Whether a control of the caller's shows that the timer can see. Outputs that never change
    /// are closed only then.
    pub timer_is_checked: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            alpha: 0.01,
            resolution_bits: 0.01,
            shuffles: None,
            seed: 0,
            closed_risk: 0.025,
            paper: true,
            extras: true,
            timer_is_checked: false,
        }
    }
}

impl Options {
    /// Checks that every option is in range, and that the shuffles can reach alpha.
    pub fn validate(&self) -> Result<(), Error> {
        let check = |name, value, allowed: bool, range| {
            allowed
                .then_some(())
                .ok_or(Error::OutOfRange { name, value, range })
        };
        let (alpha, risk, bits) = (self.alpha, self.closed_risk, self.resolution_bits);
        let is_risk = |risk| (1e-9..=0.5).contains(&risk);
        check("alpha", alpha, is_risk(alpha), "from 1e-9 to 0.5")?;
        check("closed_risk", risk, is_risk(risk), "from 1e-9 to 0.5")?;
        let is_resolution = bits > 0.0 && bits.is_finite();
        check("the resolution", bits, is_resolution, "above 0 bits")?;

        let Some(shuffles) = self.shuffles else {
            return Ok(());
        };
        let needed = shuffles_to_reach(alpha);
        if shuffles < needed {
            return Err(Error::TooFewShuffles {
                shuffles,
                alpha,
                needed,
            });
        }
        check(
            "the number of shuffles",
            shuffles as f64,
            shuffles <= MOST_SHUFFLES as u64,
            "of at most 2000000",
        )
    }
}

/// The least m for which the best p-value, 1 / (1 + m), is at most `alpha`.
pub(crate) fn shuffles_to_reach(alpha: f64) -> u64 {
    let draws = (1.0 / alpha) as u64;
    draws - u64::from(1.0 / draws as f64 <= alpha)
}
