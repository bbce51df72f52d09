//! The plain view: each output against its own input, at every level and with shuffles.

use std::f64::consts::LN_2;

use crate::bounds::INTERVAL_RISK;
use crate::levels::Levels;
use crate::order::Order;
use crate::paper::Kde;
use crate::shuffle::Scheme;
use crate::significance::Test;
use crate::study::Study;
use crate::table::Layout;
use crate::verdict::{self, Doubt, Evidence};
use crate::{Estimate, Options, Samples, capacity, cycles, groups, order, views};

/// Everything but the verdict. The samples have two or more inputs.
pub(crate) fn measure(samples: &Samples, order: Order, options: &Options) -> (Estimate, Evidence) {
    let layout = &Layout::new(samples);
    let table = &mut layout.empty_table();
    let (levels, ()) = rayon::join(
        || Levels::new(layout),
        || layout.fill(table, samples.rows().iter().copied()),
    );
    let (levels, table) = (&levels, &*table);
    let runs = matches!(order, Order::Runs(_)).then(|| Scheme::runs(samples.rows()));
    let kde = options.paper.then(|| Kde::new(layout));
    let (study, shuffled_m_bits) = Study::new(layout, levels, runs, options.seed, |table| {
        kde.as_ref().map_or(0.0, |kde| kde.m_bits(table))
    });
    let (measured, bounds) = study.measure(table);

    let stretches = matches!(order, Order::Runs(_) | Order::Dependent)
        .then(|| Scheme::stretches(samples.rows(), options.alpha, options.seed));
    let test = Test {
        layout,
        levels,
        table,
        scheme: stretches.as_ref().unwrap_or(&study.scheme),
        held_out_p_value: &|| views::plain_p_value(samples),
        alpha: options.alpha,
        seed: options.seed,
    };
    let drawn = if stretches.is_some() {
        &[]
    } else {
        study.null()
    };
    let significance = test.run(&measured, drawn, options.shuffles);

    let (mi, lower) = bounds.estimate_and_lower();
    let handicap = match order {
        Order::Groups(groups) => study.handicap() / groups::telling_share(samples, groups),
        _ => study.handicap(),
    };
    let mut estimate = Estimate {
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
        ..verdict::unknown(samples, options)
    };
    let mut doubt = significance.undecided.then_some(Doubt::Unaffordable);
    let period = order::period(samples);
    match order {
        Order::Dependent if period.is_some_and(|period| cycles::drift_apart(samples, period)) => {
            (estimate.p_value, estimate.mi_lower_bits) = (1.0, 0.0);
            doubt = Some(Doubt::ColumnsDrift);
        }
        Order::Groups(_) => doubt = groups::weigh(&mut estimate, samples).or(doubt),
        // The lower bound comes from shuffles of single samples, which the order may mislead.
        Order::Dependent if estimate.p_value > options.alpha => estimate.mi_lower_bits = 0.0,
        _ => {}
    }
    if options.extras {
        let extras = capacity::measure(layout, levels, table, &study.scheme, &estimate, options);
        estimate.capacity_bits = extras.capacity_bits;
        estimate.min_entropy_bits = extras.min_entropy_bits;
        estimate.discrete_mi_bits = extras.discrete_mi_bits;
    }
    let is_scalar = samples.width() == 1;
    let evidence = Evidence {
        order,
        period,
        imbalance: study.imbalance(),
        doubt,
        is_sparse: bounds.sparse,
        is_constant: layout.columns.len() == 1 && samples.columns_are_constant(),
        is_binned: is_scalar && layout.merged,
        never_repeats: is_scalar && layout.columns.len() == samples.len(),
        unseen_bits: bounds.scale.unseen(options.closed_risk) / LN_2,
        widest_view: None,
    };
    (estimate, evidence)
}
