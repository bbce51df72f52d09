//! Judges the blocks of a file together, and gives one answer for the whole.

use mi_estimator::{Error, Estimate, Options, Verdict, Warning};
use serde::Serialize;
use tpbench_datasets::read::Dataset;
use tpbench_reports::Finding;

use crate::output;

/// The estimator accepts no smaller alpha.
const LEAST_ALPHA: f64 = 1e-9;

/// One finding for each block. The blocks share alpha, so that it holds for the file as a whole.
pub fn every_block<'a>(dataset: &'a Dataset, options: &Options) -> Result<Vec<Finding<'a>>, Error> {
    let count = dataset.blocks.len();
    let mut shared = *options;
    shared.alpha = (options.alpha / count as f64).max(LEAST_ALPHA);
    let mut sharing = format!(
        "each of the {count} blocks is tested at alpha {} / {count}, so that false alarms do not add up; --block tests one at the full alpha",
        options.alpha
    );
    if let Err(Error::TooFewShuffles { needed, .. }) = shared.validate() {
        shared.shuffles = Some(needed);
        sharing += &format!("; --shuffles was raised to the {needed} that this takes");
    }

    let mut findings = Vec::new();
    for block in &dataset.blocks {
        let mut estimate = mi_estimator::estimate(&block.samples, &shared)?;
        if !dataset.doubts.is_empty() && estimate.verdict == Verdict::Closed {
            estimate.verdict = Verdict::Inconclusive;
            let doubts = dataset.doubts.join("; and ");
            let message = format!("no leak shows, but the file may have been misread: {doubts}");
            (estimate.warnings).insert(0, Warning::new("layout-in-doubt", message));
        }
        if count > 1 {
            (estimate.warnings).push(Warning::new("several-blocks", &sharing));
        }
        findings.push(Finding { block, estimate });
    }
    Ok(findings)
}

/// The finding that speaks for the file, which is closed only if every block is.
pub fn worst<'a>(findings: &'a [Finding]) -> &'a Finding<'a> {
    let rank = |Finding { estimate, .. }: &Finding| {
        let verdict = estimate.verdict;
        (
            verdict == Verdict::Leak,
            verdict != Verdict::Closed,
            estimate.mi_bits,
        )
    };
    let worse = |worst, next| {
        if rank(next) > rank(worst) {
            next
        } else {
            worst
        }
    };
    findings.iter().fold(&findings[0], worse)
}

/// An estimate as JSON. With several blocks it is that of the worst, and lists them all.
#[derive(Serialize)]
pub struct Document<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<&'a str>,
    #[serde(flatten)]
    estimate: Estimate,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<Document<'a>>,
}

pub fn document<'a>(findings: &'a [Finding], notes: &[String]) -> Document<'a> {
    let alone = |finding: &'a Finding| Document {
        block: finding.block.name.as_deref(),
        estimate: finding.estimate.clone(),
        blocks: Vec::new(),
    };
    let mut document = alone(worst(findings));
    let notes = notes.iter().map(|note| Warning::new("reading", note));
    document.estimate.warnings.extend(notes);
    if findings.len() > 1 {
        document.blocks = findings.iter().map(alone).collect();
    }
    document
}

/// A warning that all of several blocks share is printed once.
pub fn print_warnings(findings: &[Finding]) {
    for (at, Finding { block, estimate }) in findings.iter().enumerate() {
        for warning @ Warning { code, message } in &estimate.warnings {
            let has_it = |other: &Finding| other.estimate.warnings.contains(warning);
            let is_shared = findings.len() > 1 && findings.iter().all(has_it);
            match &block.name {
                Some(name) if !is_shared => output::warn(&format!("{name}: {message} [{code}]")),
                _ if at == 0 => output::warn(&format!("{message} [{code}]")),
                _ => {}
            }
        }
    }
}
