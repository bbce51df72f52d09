//! Views: what an input says about the outputs around it, and about a vector's columns.
//!
//! An input that is independent of the past carries at least I(input; view | earlier inputs) a
//! sample, for any function of the outputs. So the strongest view gives the figure.

mod catalogue;
mod counts;
mod features;
mod figures;
mod guesses;
mod held_out;
mod information;
mod learner;
mod picture;
mod ranks;
mod running_level;
mod search;
mod signal;
mod strongest;
mod survey;
mod whitening;

pub(crate) use figures::weigh;
pub use picture::{Viewed, viewed};
pub(crate) use search::{Search, plain_p_value};
