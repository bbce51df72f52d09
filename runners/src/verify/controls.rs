//! One result's controls again, in the order in which they were measured.

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, Control, ControlKind, StoredSamples, Timing};

use super::job::{agree, pairing};
use super::roll::name;
use super::{Audit, Stored, earlier, stopped};
use crate::controls::{Extra, Measured, PlannedControl};
use crate::judge::weigh_pairing;
use crate::sampler::Haul;
use crate::{Error, Job};

/// A result's controls as their samples give them.
#[derive(Default)]
pub(super) struct Controls {
    pub taken: Vec<Control>,
    /// The first that today's method asks for, and that an earlier release had no cause to take.
    pub lacking: Option<ControlKind>,
}

impl Stored<'_> {
    pub(super) fn check_controls(
        &self,
        stored: &ChannelResult,
        job: &Job,
        measured: &Measured,
        audit: &mut Audit,
    ) -> Result<Controls, Error> {
        let (timing, is_earlier) = (
            self.results.target.timing,
            earlier::wrote(self.results, stored),
        );
        // The gate counts turns with the baseline, so any that were begun must be finished.
        let is_turn = |own: &Control| own.kind == ControlKind::Baseline;
        let extra = match is_earlier && stored.controls.iter().any(is_turn) {
            true => Extra::Alternation,
            false => measured.extra(timing),
        };
        let wanted = match measured.haul.stopped {
            None => self.plan.controls(job, extra),
            Some(_) => Vec::new(),
        };
        let mut planned = wanted.clone();
        if is_earlier && !wanted.is_empty() {
            // Its own figures said how far to go, and each sequence begins the longest one.
            let least = match (timing, stored.estimate.verdict) {
                (Timing::Hardware, Verdict::Closed) => Extra::Repeat,
                _ => Extra::None,
            };
            let count = self.plan.controls(job, least).len();
            planned = self.plan.controls(job, Extra::Alternation);
            planned.truncate(count.max(stored.controls.len()));
        }

        let (mut taken, mut names, mut is_settled) = (Vec::new(), Vec::new(), false);
        for control in &planned {
            names.push(format!("{} in {}", control.kind, control.scenario));
            let mut alike = (stored.controls.iter())
                .filter(|own| (own.kind, &own.scenario) == (control.kind, &control.scenario));
            let Some(own) = alike.nth(control.round as usize) else {
                continue;
            };
            let again = self.control_again(stored, control, own, measured, audit)?;
            is_settled |= measured.is_settled_by(control, &again);
            taken.push(again);
            if is_settled && !is_earlier {
                break;
            }
        }
        let stored_names =
            (stored.controls.iter()).map(|c| format!("{} in {}", c.kind, c.scenario));
        audit.compare(
            &name(&stored.cell()),
            "controls",
            &stored_names.collect(),
            &names,
        );
        let lacking = wanted.get(planned.len()).filter(|_| !is_settled);
        Ok(Controls {
            taken,
            lacking: lacking.map(|control| control.kind),
        })
    }

    fn control_again(
        &self,
        result: &ChannelResult,
        planned: &PlannedControl,
        stored: &Control,
        measured: &Measured,
        audit: &mut Audit,
    ) -> Result<Control, Error> {
        let (cell, is_earlier) = (result.cell(), earlier::wrote(self.results, result));
        let Some(samples) = self.samples(&name(&cell), &stored.samples_file, audit) else {
            return Ok(stored.clone());
        };
        let job = self.plan.control_job(&cell, planned)?;
        let mut again = self.estimate_again(&job, &samples, |again| {
            let figures = [stored.mi_bits, stored.mi_lower_bits];
            is_earlier
                || agree(&figures, &[again.mi_bits, again.mi_lower_bits])
                    && [again.verdict, Verdict::Inconclusive].contains(&stored.verdict)
        })?;
        let is_unrecorded = is_earlier && stored.pairing.is_none();
        let haul = Haul {
            pairing: pairing(stored.pairing.unwrap_or_default(), &samples, &job),
            facts: stored.facts.clone(),
            stopped: match is_unrecorded {
                true => stopped::control(result, stored.kind),
                false => stored.stopped.clone(),
            },
            ..Haul::default()
        };
        weigh_pairing(&mut again, &haul, job.channel.symbols);
        let is_sound = !is_unrecorded || earlier::weigh_control(stored, &mut again);
        let file = StoredSamples {
            file: stored.samples_file.clone(),
            sha256: stored.samples_sha256.clone(),
        };
        let mut control = measured.judge(planned, &again, &haul, file);
        control.passed &= is_sound;
        if is_unrecorded {
            control.pairing = None;
        }
        Ok(control)
    }
}
