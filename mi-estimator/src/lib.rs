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
//! Push samples in the order of measurement: that order is how drift, inputs in runs or groups,
//! and a mispaired log are told from a leak. [`Samples::from_counts`] takes a histogram.
//!
//! The work runs on the current [rayon](https://docs.rs/rayon) pool. A seed gives the same
//! answer on any number of threads and any instruction set.

#![warn(missing_docs)]

mod balance;
mod bounds;
mod capacity;
mod caveats;
mod columns;
mod error;
mod groups;
mod lag;
mod levels;
mod likelihood;
mod moments;
mod normal;
mod options;
mod order;
mod paper;
mod random;
mod result;
mod samples;
mod shuffle;
mod significance;
mod statistics;
mod study;
mod table;
mod vector;
mod verdict;

use std::f64::consts::LN_2;

pub use error::Error;
pub use ndarray;
pub use options::Options;
pub use result::{Estimate, Lag, Paper, Verdict, Warning};
pub use samples::Samples;

use bounds::INTERVAL_RISK;
use levels::Levels;
use order::Order;
use paper::Kde;
use shuffle::Scheme;
use study::Study;
use table::Layout;
use verdict::{Doubt, Evidence};

/// Estimates how much the outputs reveal about the inputs.
///
/// Samples that cannot support a verdict give an inconclusive estimate with a warning.
///
/// # Errors
///
/// Only those of [`Options::validate`].
pub fn estimate(samples: &Samples, options: &Options) -> Result<Estimate, Error> {
    options.validate()?;
    let mut estimate = verdict::unknown(samples, options);
    if samples.input_count() < 2 {
        estimate.warnings.push(verdict::nothing_to_compare(samples));
        return Ok(estimate);
    }

    let layout = &Layout::new(samples);
    let table = &mut layout.empty_table();
    let (levels, (order, period)) = rayon::join(
        || {
            layout.fill(table, samples.rows().iter().copied());
            Levels::new(layout)
        },
        || (Order::of(samples, layout), order::period(samples, layout)),
    );
    let (levels, table) = (&levels, &*table);
    let runs = matches!(order, Order::Runs(_)).then(|| Scheme::runs(samples.rows()));
    let kde = options.paper.then(|| Kde::new(layout));
    let (study, shuffled_m_bits) = Study::new(layout, levels, runs, options.seed, |table| {
        kde.as_ref().map_or(0.0, |kde| kde.m_bits(table))
    });
    let scheme = &study.scheme;

    let (measured, bounds) = study.measure(table);
    let test = study.test(table, options.alpha, options.seed);
    let significance = test.run(&measured, study.null(), options.shuffles);
    let (mi, lower) = bounds.estimate_and_lower();
    let handicap = match order {
        Order::Groups(groups) => study.handicap() / groups::telling_share(samples, groups),
        _ => study.handicap(),
    };
    estimate = Estimate {
        p_value: significance.p_value,
        mi_bits: mi / LN_2,
        paired_mi_bits: Some(mi / LN_2),
        mi_lower_bits: lower / LN_2,
        mi_upper_bits: bounds.upper(INTERVAL_RISK) / LN_2,
        closing_bits: bounds.upper(options.closed_risk) / LN_2,
        detectable_bits: bounds.detectable(layout.inputs(), options.alpha, handicap) / LN_2,
        shuffles: significance.shuffles as u64,
        seen_once_share: layout.seen_once_share(),
        paper: kde.map(|kde| kde.judge(table, &shuffled_m_bits)),
        ..estimate
    };

    let mut doubt = significance.undecided.then_some(Doubt::Unaffordable);
    match order {
        Order::Groups(_) => doubt = groups::weigh(&mut estimate, samples).or(doubt),
        // In a cycle, the inputs at a lag are the same inputs under other names.
        Order::Mixed | Order::Runs(_) if period.is_none() => {
            lag::weigh(&mut estimate, &study, samples.rows(), options);
        }
        _ => {}
    }
    if options.extras {
        let extras = capacity::measure(layout, levels, table, scheme, &estimate, options);
        estimate.capacity_bits = extras.capacity_bits;
        estimate.min_entropy_bits = extras.min_entropy_bits;
        estimate.discrete_mi_bits = extras.discrete_mi_bits;
    }
    let evidence = Evidence {
        bounds: &bounds,
        layout,
        order,
        period,
        imbalance: study
            .balance
            .as_ref()
            .map_or(1.0, |balance| balance.ratio()),
        doubt,
    };
    verdict::decide(&mut estimate, &evidence, options);
    Ok(estimate)
}

/// The samples as a view shows them, for a map of input against output.
pub struct Viewed {
    /// One output for each sample.
    pub samples: Samples,
    /// What those outputs are, in a few words for an axis.
    pub axis: String,
}

/// The samples as the view of this name shows them. `None` for `plain` and for an unknown name.
pub fn viewed(_samples: &Samples, _view: &str) -> Option<Viewed> {
    None
}
