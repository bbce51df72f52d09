//! One channel's estimate, controls and verdict again, in the order of `Bench::measure`.

use mi_estimator::{Estimate, Verdict, Warning};
use tpbench_datasets::{ChannelResult, Control};

use super::job::{agree, pairing};
use super::roll::name;
use super::{Audit, Stored, earlier, stopped};
use crate::budget::is_settled;
use crate::controls::Measured;
use crate::judge::{Evidence, NOT_REPEATED, weigh_pairing};
use crate::sampler::Haul;
use crate::{Error, Role};

impl Stored<'_> {
    /// The result that its samples give, unless they cannot be read.
    pub(super) fn check_channel(
        &self,
        stored: &ChannelResult,
        audit: &mut Audit,
    ) -> Result<Option<ChannelResult>, Error> {
        let cell = stored.cell();
        let (subject, timing) = (&name(&cell), self.results.target.timing);
        let job = self.plan.job(&cell, Role::Measurement)?;
        self.check_trace(stored, audit);
        let Some(samples) = self.samples(subject, &stored.samples_file, audit) else {
            return Ok(None);
        };
        let is_earlier = earlier::wrote(self.results, stored);
        let mut again = self.estimate_again(&job, &samples, |again| {
            let figures =
                |e: &Estimate| (e.mi_bits, e.mi_lower_bits, e.p_value, e.shuffles, e.paper);
            is_earlier || agree(&figures(&stored.estimate), &figures(again))
        })?;
        let haul = Haul {
            pairing: pairing(stored.pairing, &samples, &job),
            facts: stored.facts.clone(),
            stopped: stopped::measurement(stored),
            ..Haul::default()
        };
        weigh_pairing(&mut again, &haul, job.channel.symbols);

        let limit = self.plan.limit(&cell, stored.samples_per_second);
        if haul.stopped.is_none() {
            // Samples that were cut off at a flattering point would agree in all else.
            let drawn = haul.drawn();
            let goes_on = drawn != job.samples && !is_settled(&again, limit.as_ref(), timing);
            if !self.plan.looks(&job).0.contains(&drawn) || goes_on && !is_earlier {
                let message = format!(
                    "the plan would not have stopped after {drawn} of {} slots",
                    job.samples
                );
                audit.differ(subject, "pairing", message);
            } else if goes_on {
                // Another method chose this look, so only the bound that holds at every look counts.
                again.mi_upper_bits = again.mi_upper_bits.max(again.closing_bits);
            }
        }
        let measured = Measured {
            estimate: &again,
            haul: &haul,
            limit: limit.as_ref(),
        };
        let controls = self.check_controls(stored, &job, &measured, audit)?;
        let evidence = Evidence {
            haul: &haul,
            symbols: job.channel.symbols,
            controls: &controls.taken,
            timing,
        };
        let mut doubts = evidence.judge(&mut again);
        if let Some(kind) = controls.lacking {
            let message = format!(
                "today's method asks for a {kind} control that the run lacks. Measure it again"
            );
            doubts.push(Warning::new(NOT_REPEATED, message));
            if again.verdict == Verdict::Closed {
                again.verdict = Verdict::Inconclusive;
                again.warnings.splice(..0, doubts.last().cloned());
            }
        }
        let today = ChannelResult {
            bits_per_second: again.mi_bits * stored.samples_per_second,
            estimate: again,
            pairing: haul.pairing,
            controls: controls.taken,
            doubts: Some(doubts),
            ..stored.clone()
        };
        match is_earlier {
            true => earlier::check(stored, &today, job.channel.symbols, audit),
            false => compare(stored, &today, audit),
        }
        Ok(Some(today))
    }

    fn check_trace(&self, stored: &ChannelResult, audit: &mut Audit) {
        let (subject, Some(trace)) = (&name(&stored.cell()), &stored.trace) else {
            return;
        };
        if let Some(samples) = self.samples(subject, &trace.samples_file, audit) {
            let sets = samples.input_count();
            audit.compare(subject, "trace.sets", &(trace.sets as usize), &sets);
            audit.compare(
                subject,
                "trace.turns",
                &trace.symbols.len(),
                &(samples.len() / sets.max(1)),
            );
        }
    }
}

fn compare(stored: &ChannelResult, again: &ChannelResult, audit: &mut Audit) {
    let subject = &name(&stored.cell());
    audit.compare(subject, "pairing", &stored.pairing, &again.pairing);
    for control in &again.controls {
        let is_it = |own: &&Control| own.samples_file == control.samples_file;
        if let Some(own) = stored.controls.iter().find(is_it) {
            audit.compare(subject, &format!("controls[{}]", own.kind), own, control);
        }
    }
    audit.compare(subject, "estimate", &stored.estimate, &again.estimate);
    let rates = [stored, again].map(|result| result.bits_per_second);
    audit.compare(subject, "bits_per_second", &rates[0], &rates[1]);
    audit.compare(subject, "doubts", &stored.doubts, &again.doubts);
}
