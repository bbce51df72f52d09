//! Waivers: which checks they cover, and when they need attention.

use crate::case::{Case, Findings};
use crate::decision::{Check, Outcome, Subject};
use crate::policy::{Waiver, fits};

/// Long enough to mend the cause or renew the waiver.
const NOTICE_DAYS: u64 = 14;

impl Waiver {
    fn text(&self) -> String {
        format!("{} (until {})", self.reason, self.expires)
    }

    fn name(&self) -> &str {
        self.channel
            .as_deref()
            .or(self.benchmark.as_deref())
            .unwrap_or_default()
    }
}

impl Case<'_> {
    pub(crate) fn waived(&self, subject: &Subject, mut check: Check) -> Check {
        let [name, variant, scenario] = subject.key;
        let covers = |waiver: &&Waiver| {
            waiver.channel.is_some() == (subject.kind == "channel")
                && fits(&waiver.variant, variant)
                && waiver.name() == name
                && fits(&waiver.scenario, scenario)
                && self.today <= waiver.expires
        };
        if check.outcome != Outcome::Passed
            && let Some(waiver) = self.policy.waivers.iter().find(covers)
        {
            (check.outcome, check.waiver) = (Outcome::Waived, Some(waiver.text()));
        }
        check
    }
}

pub(crate) fn warn(case: &Case, findings: &mut Findings) {
    for waiver in &case.policy.waivers {
        let (name, expires) = (waiver.name(), waiver.expires);
        let used = findings
            .checks
            .iter()
            .any(|check| check.waiver == Some(waiver.text()) && check.subject.starts_with(name));
        findings.warnings.extend(if expires < case.today {
            Some(format!("the waiver for {name} expired on {expires}, and no longer counts; renew it or remove it"))
        } else if !used {
            Some(format!("the waiver for {name} covers nothing that failed; remove it"))
        } else {
            (expires <= case.today.after(NOTICE_DAYS)).then(|| format!("the waiver for {name} expires on {expires}"))
        });
    }
}
