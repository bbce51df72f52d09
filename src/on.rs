//! The value of `--on`.

use clap::builder::{PossibleValue, PossibleValuesParser};
use tpbench_runners::TRANSPORTS;

pub fn transports() -> PossibleValuesParser {
    PossibleValuesParser::new(
        (TRANSPORTS.iter()).map(|(name, about, _)| PossibleValue::new(name).help(about)),
    )
}
