//! The leaks that a gate lets through, so that "passed" is never read as "closed".

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, has_unknown_size};

use crate::case::Case;
use crate::decision::{Check, Leak, Outcome};

/// `checks` has the worst first.
pub(crate) fn leaks(case: &Case, checks: &[Check]) -> Vec<Leak> {
    let let_through = |result: &ChannelResult| {
        let subject = result.cell().to_string();
        let worst = checks.iter().find(|check| check.subject == subject);
        let reason = match worst.map(|check| (check.outcome, &check.waiver)) {
            Some((_, Some(waiver))) => format!("it is waived: {waiver}"),
            Some((Outcome::Passed, _)) => "it is within its limit".to_owned(),
            Some(_) if case.policy.advisory => "the gate is advisory".to_owned(),
            Some(_) => return None,
            None if case.policy.budget(&result.cell()).is_some() => {
                "its rule was not applied".to_owned()
            }
            None => "no rule covers it".to_owned(),
        };
        Some(Leak {
            subject,
            mi_bits: (!has_unknown_size(&result.estimate)).then_some(result.estimate.mi_bits),
            view: result.estimate.view.clone(),
            view_description: result.estimate.view_description.clone(),
            reason,
        })
    };
    let results = case.run.channels.iter();
    let leaking = results.filter(|result| result.estimate.verdict == Verdict::Leak);
    leaking.filter_map(let_through).collect()
}
