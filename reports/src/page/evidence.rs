//! The controls, the pairing and the other measures behind one result, in words.

use mi_estimator::Estimate;
use tpbench_datasets::{ChannelResult, Control, Pairing};

use crate::figures::{self, bits, count};

pub(super) fn facts(result: &ChannelResult) -> Vec<(String, String)> {
    let cause = result
        .cause
        .clone()
        .map(|one| ("main cause".to_owned(), one));
    let mut facts = Vec::from_iter(cause);
    for pair in result.pairs.iter().filter(|_| result.pairs.len() > 1) {
        facts.push((
            format!("pair {}", figures::pair(result, &pair.name)),
            finding(&pair.result),
        ));
    }
    for control in &result.controls {
        let name = format!("{} control", control.kind);
        facts.push((name, outcome(control, &result.scenario)));
    }
    facts.extend(
        result
            .twins
            .iter()
            .map(|twins| ("twins".to_owned(), figures::twins(twins))),
    );
    facts.push(("pairing".to_owned(), pairing(&result.pairing)));
    for (name, value) in measures(&result.estimate) {
        facts.push((name.to_owned(), value));
    }
    for (name, &value) in &result.facts {
        facts.push((name.clone(), count(value)));
    }
    facts.push(("samples".to_owned(), result.samples_file.clone()));
    facts
}

fn finding(pair: &ChannelResult) -> String {
    let (estimate, size) = (&pair.estimate, figures::mi_with_interval(&pair.estimate));
    format!("{}, {size}, {} symbols", estimate.verdict, estimate.inputs)
}

pub(super) fn measures(estimate: &Estimate) -> Vec<(&'static str, String)> {
    let in_bits = figures::measures(estimate).map(|(name, value)| (name, format!("{value} bits")));
    let paper = estimate.paper.map(|paper| {
        let view = if estimate.is_plain() {
            ""
        } else {
            ", of the plain view"
        };
        let (m, m0) = (bits(paper.m_bits), bits(paper.m0_bits));
        ("paper's method", format!("M {m}, M0 {m0} bits{view}"))
    });
    let plain = (estimate.paired_mi_bits.filter(|_| !estimate.is_plain()))
        .map(|plain_bits| ("plain view", format!("{} bits", bits(plain_bits))));
    // A result that was stored without these measures has zeros, which would read as safety.
    let known = in_bits
        .into_iter()
        .filter(|_| estimate.detectable_bits + estimate.capacity_bits > 0.0);
    known.chain(plain).chain(paper).collect()
}

fn outcome(control: &Control, scenario: &str) -> String {
    let passed = if control.passed { "passed" } else { "FAILED" };
    let elsewhere = match control.scenario == scenario {
        true => String::new(),
        false => format!(" in {}", control.scenario),
    };
    format!(
        "{passed}{elsewhere}: {} bits, {} samples",
        bits(control.mi_bits),
        count(control.samples)
    )
}

fn pairing(pairing: &Pairing) -> String {
    let mut text = format!(
        "{} paired, {} unpaired",
        count(pairing.paired),
        count(pairing.unpaired)
    );
    let faults = [
        (pairing.late, "late"),
        (pairing.disturbed, "disturbed"),
        (pairing.overruns, "overran"),
        (pairing.lost_lines, "lines lost"),
    ];
    for (number, fault) in faults {
        if number > 0 {
            text += &format!(", {} {fault}", count(number));
        }
    }
    text
}
