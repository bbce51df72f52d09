//! A first policy, which the run that it is made from meets.

use std::fmt::Write;

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, GEOMETRIC_MEAN, Results, Timing};

use crate::leakage::doubt;

/// Room above today's upper bound, for the variation between runs.
const HEADROOM: f64 = 1.5;
const USUAL_REGRESSION: f64 = 0.1;

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// On one line, so that it stays a comment.
fn comment(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

/// Rounded up to two significant digits.
fn rounded(value: f64) -> f64 {
    let places = 1 - value.max(1e-9).log10().floor() as i32;
    (value * 10_f64.powi(places)).ceil() / 10_f64.powi(places)
}

/// The budget, or why the result gives none.
fn budget_bits(result: &ChannelResult, timing: Timing) -> Result<f64, String> {
    let estimate = &result.estimate;
    if let Some(doubt) = doubt(result) {
        return Err(doubt);
    }
    let bits = match estimate.verdict {
        Verdict::Closed => estimate.resolution_bits,
        // A budget from one run would fail at random.
        Verdict::Leak if timing == Timing::Hardware => {
            return Err(format!(
                "it leaks {:.2} bits, and on hardware that varies many times over between runs",
                estimate.mi_bits
            ));
        }
        _ => rounded(HEADROOM * estimate.mi_upper_bits),
    };
    match bits < (estimate.inputs as f64).log2() {
        true => Ok(bits),
        false => Err(format!(
            "it may carry {:.2} bits, so any budget that it met would allow everything",
            estimate.mi_upper_bits
        )),
    }
}

/// The text of a policy, or why this run gives none.
pub fn first_policy(run: &Results) -> Result<String, &'static str> {
    if run.target.timing == Timing::Untimed {
        return Err("an untimed run shows nothing that a policy could keep");
    }
    let (mut rules, mut left_out) = (String::new(), String::new());
    for result in run
        .channels
        .iter()
        .filter(|result| result.scenario != "silent" && !run.settings.is_mastik(&result.scenario))
    {
        let (name, scenario, estimate) = (&result.channel, &result.scenario, &result.estimate);
        let _ = match budget_bits(result, run.target.timing) {
            Ok(bits) => writeln!(
                rules,
                "\n[[channel]]\nname = {}\nscenario = {}\nmax_bits = {bits:?} # now {}, at most {:.4}",
                quoted(name),
                quoted(scenario),
                estimate.verdict,
                estimate.mi_upper_bits
            ),
            Err(why) => writeln!(
                left_out,
                "#   {}",
                comment(&format!("{name} in {scenario}: {why}"))
            ),
        };
    }
    let mut benchmarks: Vec<_> = run
        .overheads
        .iter()
        .map(|overhead| &overhead.benchmark)
        .collect();
    benchmarks.dedup();
    for benchmark in benchmarks {
        let timed = run
            .overheads
            .iter()
            .filter(|overhead| overhead.benchmark == *benchmark);
        // A rule for the whole benchmark would also cover rows that this target can never give.
        let narrowings: Vec<_> = match run.skipped.iter().any(|skipped| skipped.what == *benchmark)
        {
            false => vec![String::new()],
            true => timed
                .filter(|overhead| overhead.variant != GEOMETRIC_MEAN)
                .map(|overhead| {
                    format!(
                        "variant = {}\nscenario = {}\n",
                        quoted(&overhead.variant),
                        quoted(&overhead.scenario)
                    )
                })
                .collect(),
        };
        for narrowing in narrowings {
            let _ = writeln!(
                rules,
                "\n[[overhead]]\nbenchmark = {}\n{narrowing}max_regression = {USUAL_REGRESSION}",
                quoted(benchmark)
            );
        }
    }
    if rules.is_empty() {
        return Err(
            "the run has no sound result that a rule could keep: every channel leaks or is in doubt",
        );
    }
    if !left_out.is_empty() {
        left_out.insert_str(0, "\n# These have no rule:\n");
    }
    let origin = comment(&format!("{} at {}", run.target.name, run.started));
    Ok(format!(
        "# From the run of {origin}. It allows what that run showed.\n\
         # [[overhead]] rules need --baseline.\nrequire_timing = [\"{}\"]\n{left_out}{rules}",
        run.target.timing
    ))
}
