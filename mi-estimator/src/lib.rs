//! Mutual information (MI) of a timing channel, with bounds and a shuffle test.
//!
//! Collect pairs of input symbol and measured output in [`Samples`], and pass them to
//! [`estimate`]. Outputs are counted at every resolution from two bins to their exact values, so
//! neither outliers nor a leak in the lowest bit mislead it. A channel is [`Verdict::Closed`] only
//! when an upper bound says so: mere lack of evidence is [`Verdict::Inconclusive`].
//!
//! ```
//! use mi_estimator::{Options, Samples, Verdict, estimate};
//!
//! let (mut leaky, mut clean) = (Samples::new(), Samples::new());
//! for i in 0..10_000 {
//!     let (secret, noise) = (i % 2, i % 7);
//!     leaky.push(secret, f64::from(100 + noise + 20 * secret))?;
//!     clean.push(secret, f64::from(100 + noise))?;
//! }
//!
//! let found = estimate(&leaky, &Options::default())?;
//! assert_eq!(found.verdict, Verdict::Leak);
//! assert!((found.mi_bits - 1.0).abs() < 0.01);
//! assert_eq!(estimate(&clean, &Options::default())?.verdict, Verdict::Closed);
//! # Ok::<(), mi_estimator::Error>(())
//! ```
//!
//! Push samples in the order of measurement: each input is also held against the outputs around
//! it, and the figure is that of the strongest such view. The order also tells drift from a leak.
//! [`Samples::from_counts`] takes a histogram, and [`Samples::from_array`] several outputs a sample.
//!
//! The work runs on the current [rayon](https://docs.rs/rayon) pool. A seed gives the same
//! answer on any number of threads and any instruction set.

#![warn(missing_docs)]

mod balance;
mod bounds;
mod capacity;
mod caveats;
mod columns;
mod cycles;
mod error;
mod groups;
mod levels;
mod likelihood;
mod memo;
mod moments;
mod options;
mod order;
mod outputs;
mod paper;
mod plain;
mod random;
mod rare;
mod result;
mod samples;
mod shuffle;
mod significance;
mod statistics;
mod study;
mod table;
mod vector;
mod verdict;
mod views;

pub use error::Error;
pub use ndarray;
pub use options::Options;
pub use result::{Estimate, Lag, Paper, Verdict, Warning};
pub use samples::Samples;
pub use views::{Viewed, viewed};

/// Estimates how much the outputs reveal about the inputs.
///
/// Samples that cannot support a verdict give an inconclusive estimate with a warning.
///
/// # Errors
///
/// Only those of [`Options::validate`].
pub fn estimate(samples: &Samples, options: &Options) -> Result<Estimate, Error> {
    options.validate()?;
    Ok(match rare::common_samples(samples) {
        Some(common) => rare::judge_both(samples, &common, options, judge),
        None => judge(samples, options),
    })
}

fn judge(samples: &Samples, options: &Options) -> Estimate {
    if samples.input_count() < 2 {
        return Estimate {
            warnings: vec![verdict::nothing_to_compare(samples)],
            ..verdict::unknown(samples, options)
        };
    }
    let order = order::Order::of(samples);
    let search = views::Search::new(samples, order);
    let ((mut estimate, mut evidence), readings) = rayon::join(
        || plain::measure(samples, order, options),
        || search.read(options.closed_risk),
    );
    let may_test = evidence.doubt != Some(verdict::Doubt::ColumnsDrift);
    evidence.widest_view = views::weigh(&mut estimate, &search, &readings, may_test, options);
    if options.extras {
        // What any view carries, the channel can carry.
        estimate.capacity_bits = estimate.capacity_bits.max(estimate.mi_bits);
        estimate.min_entropy_bits = estimate.min_entropy_bits.max(estimate.mi_bits);
    }
    verdict::decide(&mut estimate, &evidence, options);
    estimate
}
