//! The goals for channels with memory or with several outputs.

use mi_estimator::{Estimate, Verdict};

use crate::goals::{SAMPLES, share_of};
use crate::memory::{LEAKS, Memory, NULLS, OTHER_LEAKS, Order, THIN};
use crate::report::{Report, millibits, percent};
use crate::trials::{Trials, judge};

const FEW_SAMPLES: [usize; 4] = [2000, 5000, 10_000, 20_000];

fn estimates(
    channel: &Memory,
    order: Order,
    samples: usize,
    seeds: usize,
    trials: &Trials,
) -> Vec<Estimate> {
    // Otherwise every size and order would share its luck.
    let stream = (samples as u64) << 32 | (order as u64) << 28;
    trials.each(0, seeds, |seed| {
        judge(
            &channel.sample_in(order, samples, seed ^ stream),
            seed,
            false,
        )
    })
}

pub fn memory(is_chosen: impl Fn(&str) -> bool, trials: &Trials) -> Report {
    let method = format!(
        "Over {} seeds at 100,000 samples, the share that is `leak` and the least figure in mb; and the \
         largest share of {}\nseeds that is `closed` at 2,000, 5,000, 10,000 or 20,000. Goal: all are \
         `leak`, with 80% of what the receiver gets,\nand at most 5% are `closed`. `thin` is held only to \
         the last, over 2 and 20 seeds.",
        trials.count(20),
        trials.count(100)
    );
    let headings = [
        "channel",
        "receiver",
        "ours",
        "plain view",
        "view",
        "`leak`",
        "`closed`",
    ];
    let mut report = Report::new("8. Memory and vectors", &method, &headings);
    let channels = LEAKS.iter().chain(&OTHER_LEAKS).chain([&THIN]);
    for channel in channels.filter(|channel| is_chosen(channel.name)) {
        let of = |samples, seeds| estimates(channel, Order::Independent, samples, seeds, trials);
        let is_thin = channel.name == THIN.name;
        let found = of(SAMPLES, if is_thin { 2 } else { 20 });
        let seeds = if is_thin { 20 } else { 100 };
        let weakest = found.iter().min_by(|a, b| a.mi_bits.total_cmp(&b.mi_bits));
        let weakest = weakest.cloned().unwrap_or_default();
        let leaks = share_of(&found, Verdict::Leak);
        let closed = FEW_SAMPLES.map(|samples| share_of(&of(samples, seeds), Verdict::Closed));
        let closed = closed
            .into_iter()
            .fold(share_of(&found, Verdict::Closed), f64::max);
        let bits = [
            channel.received_bits,
            weakest.mi_bits,
            weakest.paired_mi_bits.unwrap_or(0.0),
        ];
        let mut cells = bits.map(millibits).to_vec();
        cells.extend([
            format!("`{}`", weakest.view),
            percent(leaks),
            percent(closed),
        ]);
        let is_seen = leaks == 1.0 && weakest.mi_bits >= 0.8 * channel.received_bits;
        report.row(channel.name, &cells, closed <= 0.05 && (is_seen || is_thin));
    }
    report
}

pub fn nulls(is_chosen: impl Fn(&str) -> bool, trials: &Trials) -> Report {
    const SEEDS: usize = 1000;
    const ORDERS: [Order; 5] = [
        Order::Independent,
        Order::Blocks,
        Order::Sticky,
        Order::Onward,
        Order::Columns,
    ];
    let method = format!(
        "The share of {} seeds that is `leak`, by the order of the inputs, and that is `closed` with \
         independent ones.\nVectors in other orders have 10,000 samples. Goal: at most 2% are `leak`, \
         and at least 90% are `closed`.",
        trials.count(SEEDS)
    );
    let headings = [
        "channel",
        "independent",
        "shuffled blocks",
        "sticky chain",
        "onward chain",
        "columns",
        "`closed`",
    ];
    let mut report = Report::new("9. False alarms with memory", &method, &headings);
    for channel in NULLS.iter().filter(|channel| is_chosen(channel.name)) {
        let (mut cells, mut met, mut closed) = (Vec::new(), true, 0.0);
        for order in ORDERS {
            // Its outputs go round in step with the columns, so each column does have its own.
            if (channel.name, order) == ("null-pointer", Order::Columns) {
                cells.push("–".to_owned());
                continue;
            }
            let is_cut = channel.width > 1 && order != Order::Independent;
            let found = estimates(
                channel,
                order,
                if is_cut { 10_000 } else { SAMPLES },
                SEEDS,
                trials,
            );
            if order == Order::Independent {
                closed = share_of(&found, Verdict::Closed);
            }
            met &= share_of(&found, Verdict::Leak) <= 0.02;
            cells.push(percent(share_of(&found, Verdict::Leak)));
        }
        cells.push(percent(closed));
        report.row(channel.name, &cells, met && closed >= 0.9);
    }
    report
}
