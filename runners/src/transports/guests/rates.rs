//! Learns how fast the two counters run.

use std::thread::sleep;
use std::time::Duration;

use super::clocks::Rates;
use super::pair::{GuestPair, State};
use crate::transports::console::Fault;

const AIM_SECONDS: f64 = 1e-4;
/// Long enough to tell whether the rates are equal, and then to measure unequal ones.
const WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];

/// Of guests that have finished the survey, and wait for the host.
pub fn measure_rates(pair: &mut GuestPair) -> Result<Rates, Fault> {
    pair.wait_until(|pair| pair.all(State::Ready))?;
    let first = pair.read_clocks(AIM_SECONDS)?;
    let mut rates = Rates([0.0; 2]);
    for wait in WAITS {
        sleep(wait);
        rates = Rates::between(&first, &pair.read_clocks(AIM_SECONDS)?);
        if rates.are_equal() {
            break;
        }
    }
    match rates.0.iter().all(|&hz| hz >= 1.0) {
        true => Ok(rates),
        false => Err("a guest's counter does not advance".to_owned()),
    }
}
