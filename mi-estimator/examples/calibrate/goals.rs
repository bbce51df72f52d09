//! The statistical goals: one table each.

use mi_estimator::{Estimate, Verdict};

use crate::report::{Report, mean, millibits, percent, share};
use crate::rivals::{histogram_bits, neighbours_bits};
use crate::source::{Random, Source};
use crate::trials::{Trials, judge};

pub const SAMPLES: usize = 100_000;

pub fn share_of(estimates: &[Estimate], verdict: Verdict) -> f64 {
    share(estimates, |estimate| estimate.verdict == verdict)
}

pub fn accuracy(sources: &[Source], trials: &mut Trials) -> Report {
    const SEEDS: usize = 20;
    let method = format!(
        "Mean absolute error in mb over {} seeds. Goal: ours is within 1.5 mb or 2%.",
        trials.count(SEEDS)
    );
    let headings = ["channel", "true MI", "ours", "paper", "histogram", "k-NN"];
    let mut report = Report::new("1. Accuracy", &method, &headings);
    for source in sources {
        let found = trials.each(0, SEEDS, |seed| {
            let samples = source.sample(SAMPLES, seed);
            let ours = judge(&samples, seed, true);
            let mut pairs: Vec<_> = samples.iter().collect();
            let histogram = histogram_bits(&pairs);
            // Spreading each whole number over its unit breaks ties and keeps the MI.
            let mut random = Random::new(seed);
            pairs.iter_mut().for_each(|pair| pair.1 += random.unit());
            let paper = ours.paper.map_or(f64::NAN, |paper| paper.m_bits);
            [ours.mi_bits, paper, histogram, neighbours_bits(&pairs)]
        });
        let error = |index: usize| {
            mean(
                found
                    .iter()
                    .map(|bits| (bits[index] - source.mi_bits).abs()),
            )
        };
        let cells = [source.mi_bits, error(0), error(1), error(2), error(3)];
        let met = error(0) <= f64::max(0.0015, 0.02 * source.mi_bits);
        report.row(source.name(), &cells.map(millibits), met);
    }
    report
}

pub fn no_false_closed(sources: &[Source], trials: &mut Trials) -> Report {
    const FEW_SAMPLES: [usize; 5] = [1000, 2000, 5000, 10_000, 20_000];
    let method = format!(
        "The share of {} seeds that is `leak` at 100,000 samples, and of {} that is `closed` with \
         fewer.\nGoal: all are `leak`, and above 10 mb at most 5% are `closed`.",
        trials.count(20),
        trials.count(100)
    );
    let headings = [
        "channel",
        "`leak`",
        "`closed` at 1,000",
        "2,000",
        "5,000",
        "10,000",
        "20,000",
    ];
    let mut report = Report::new("2. No false `closed`", &method, &headings);
    for source in sources.iter().filter(|source| source.leaks()) {
        let found = share_of(trials.estimates(source, SAMPLES, 20), Verdict::Leak);
        let (mut cells, mut met) = (vec![percent(found)], found == 1.0);
        for samples in FEW_SAMPLES {
            if source.mi_bits <= 0.01 {
                cells.push("–".into());
                continue;
            }
            let closed = share_of(trials.estimates(source, samples, 100), Verdict::Closed);
            met &= closed <= 0.05;
            cells.push(percent(closed));
        }
        report.row(source.name(), &cells, met);
    }
    report
}

pub fn false_alarms(sources: &[Source], trials: &mut Trials) -> Report {
    const SEEDS: usize = 1000;
    const MUST_CLOSE: [&str; 3] = ["null", "null-tail", "null-drift"];
    let method = format!(
        "Verdicts over {} seeds. Goal: at most 2% are `leak`, and at least 95% are `closed` on\n`{}`.",
        trials.count(SEEDS),
        MUST_CLOSE.join("`, `")
    );
    let mut report = Report::new(
        "3. False alarms",
        &method,
        &["channel", "`leak`", "`closed`"],
    );
    for source in sources.iter().filter(|source| !source.leaks()) {
        let estimates = trials.estimates(source, SAMPLES, SEEDS);
        let [leak, closed] = [Verdict::Leak, Verdict::Closed].map(|v| share_of(estimates, v));
        let met = leak <= 0.02 && (closed >= 0.95 || !MUST_CLOSE.contains(&source.name()));
        report.row(source.name(), &[leak, closed].map(percent), met);
    }
    report
}

pub fn intervals(sources: &[Source], trials: &mut Trials) -> Report {
    const SEEDS: usize = 200;
    const ROUNDING_BITS: f64 = 1e-9;
    let method = format!(
        "Over {} seeds, with widths in mb. Goal: at least 90% cover the true MI, and the median \
         width is\nwithin 10 mb or 15% (25 mb on `null-many`).",
        trials.count(SEEDS)
    );
    let headings = ["channel", "covered", "median width", "allowed"];
    let mut report = Report::new("4. Intervals", &method, &headings);
    for source in sources {
        let estimates = trials.estimates(source, SAMPLES, SEEDS);
        let covered = share(estimates, |e| {
            (e.mi_lower_bits - ROUNDING_BITS..=e.mi_upper_bits + ROUNDING_BITS)
                .contains(&source.mi_bits)
        });
        let mut widths: Vec<f64> = estimates
            .iter()
            .map(|e| e.mi_upper_bits - e.mi_lower_bits)
            .collect();
        widths.sort_by(f64::total_cmp);
        let width = widths[widths.len() / 2];
        let allowed = match source.name() {
            "null-many" => 0.025,
            _ => f64::max(0.01, 0.15 * source.mi_bits),
        };
        let cells = [percent(covered), millibits(width), millibits(allowed)];
        report.row(source.name(), &cells, covered >= 0.9 && width <= allowed);
    }
    report
}

pub fn power(sources: &[Source], trials: &mut Trials) -> Report {
    const SEEDS: usize = 1000;
    let method = format!(
        "The share of {} seeds that is `leak`. Goal: 90% with 12,000 samples.",
        trials.count(SEEDS)
    );
    let mut report = Report::new("5. Power", &method, &["channel", "6,000 samples", "12,000"]);
    for source in sources.iter().filter(|source| source.name() == "faint") {
        let found = [6000, 12_000]
            .map(|samples| share_of(trials.estimates(source, samples, SEEDS), Verdict::Leak));
        report.row(source.name(), &found.map(percent), found[1] >= 0.9);
    }
    report
}
