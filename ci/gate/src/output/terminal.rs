//! The summary in a terminal or a job's log.

use tpbench_reports::text::printable;

use super::{
    CLOSED, LET_THROUGH, caveat, heading, leak_text, notes, tally, timing_source, with_outcome,
    word,
};
use crate::decision::{Decision, Outcome};

fn painted(text: &str, outcome: Outcome, colour: bool) -> String {
    let code = match outcome {
        Outcome::Failed => 31,
        Outcome::Undecided | Outcome::Waived => 33,
        Outcome::Passed => 32,
    };
    match colour {
        true => format!("\x1b[1;{code}m{text}\x1b[0m"),
        false => text.to_owned(),
    }
}

/// Lines are not wrapped, so that a search of a log finds a subject with its finding.
pub fn summary(decision: &Decision, colour: bool) -> String {
    let outcome = word(decision.outcome).to_uppercase();
    let outcome = painted(&outcome, decision.outcome, colour);
    let mut origin = format!("{}: {}", decision.target, timing_source(decision.timing));
    if !decision.label.is_empty() {
        origin += &format!(" ({})", decision.label);
    }
    let mut lines = vec![
        format!("Gate {outcome}: {}", tally(decision)),
        format!("Target {}", printable(&origin)),
    ];
    lines.extend(caveat(decision).map(str::to_owned));

    let section = |outcome| {
        let mut lines = Vec::new();
        for check in with_outcome(decision, outcome) {
            let line = format!("- {} ({}): {}", check.subject, check.rule, check.finding);
            lines.push(printable(&line));
            lines.extend(
                notes(check).map(|(label, text)| format!("    {label}: {}", printable(text))),
            );
        }
        (painted(&heading(outcome), outcome, colour), lines)
    };
    let warnings = decision.warnings.iter();
    let warnings = warnings.map(|text| format!("- {}", printable(text)));
    let leaks = decision.let_through.iter();
    let leaks = leaks.map(|leak| printable(&format!("- {}: {}", leak.subject, leak_text(leak))));
    let coverage = decision.coverage.iter().map(|text| printable(text));
    for (title, body) in [
        section(Outcome::Failed),
        section(Outcome::Undecided),
        (LET_THROUGH.to_owned(), leaks.collect()),
        section(Outcome::Waived),
        ("Warnings".to_owned(), warnings.collect()),
        section(Outcome::Passed),
        (CLOSED.to_owned(), coverage.collect()),
    ] {
        if !body.is_empty() {
            lines.push(format!("\n{title}"));
            lines.extend(body);
        }
    }
    lines.join("\n") + "\n"
}
