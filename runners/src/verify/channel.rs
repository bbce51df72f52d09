//! One channel's estimate, controls and verdict again, in the order of `Bench::measure`.

use mi_estimator::{Estimate, Samples, Verdict, Warning, estimate};
use tpbench_datasets::{Cell, ChannelResult, Control, ControlKind, Pairing, Transport};

use super::roll::name;
use super::{Audit, Stored};
use crate::board::retried;
use crate::budget::is_settled;
use crate::judge::{doubts, passes, weigh_controls, weigh_lost_control, weigh_pairing};
use crate::sampler::Haul;
use crate::{Error, Job, Role};

/// Stands for a reason, to find where a message holds it.
const HOLE: &str = "\0";

/// A run keeps the reason for a fault only in a warning, which `object` words.
fn reason(warnings: &[Warning], object: impl Fn(&mut Estimate)) -> Option<String> {
    let mut worded = Estimate::default();
    object(&mut worded);
    let Warning { code, message } = worded.warnings.first()?;
    let (before, after) = message.split_once(HOLE)?;
    let mut alike = warnings.iter().filter(|warning| warning.code == *code);
    alike.find_map(|warning| {
        let why = warning.message.strip_prefix(before)?.strip_suffix(after)?;
        Some(why.to_owned())
    })
}

fn why_stopped(stored: &ChannelResult, job: &Job) -> Option<String> {
    let stopped = Haul {
        stopped: Some(HOLE.to_owned()),
        ..Haul::default()
    };
    reason(&stored.estimate.warnings, |worded| {
        weigh_pairing(worded, &stopped, job.channel.symbols);
    })
}

/// `doubts` has the warning even where the verdict is a `leak`, which it does not withdraw.
fn why_lost(stored: &ChannelResult, kind: ControlKind) -> Option<String> {
    let warnings = stored.doubts.as_ref().unwrap_or(&stored.estimate.warnings);
    reason(warnings, |worded| weigh_lost_control(worded, kind, HOLE))
}

impl Stored<'_> {
    pub(super) fn check_channel(&self, stored: &ChannelResult) -> Result<Audit, Error> {
        let (mut audit, cell) = (Audit::default(), stored.cell());
        let (subject, timing) = (&name(&cell), self.results.target.timing);
        let job = self.plan.job(&cell, Role::Measurement)?;
        self.check_trace(stored, &mut audit);
        let Some(samples) = self.samples(subject, &stored.samples_file, &mut audit) else {
            return Ok(audit);
        };
        let claim = &stored.estimate;
        let mut again = self.estimate_again(&job, &samples, |again| {
            let figures =
                |e: &Estimate| (e.mi_bits, e.mi_lower_bits, e.p_value, e.shuffles, e.paper);
            agree(&figures(claim), &figures(again))
        })?;

        let paired = samples.len() as u64;
        audit.compare(subject, "pairing.paired", &stored.pairing.paired, &paired);
        let haul = Haul {
            pairing: Pairing {
                paired,
                // More is named below, and could overflow a sum.
                unpaired: stored.pairing.unpaired.min(job.samples),
                ..stored.pairing
            },
            facts: stored.facts.clone(),
            stopped: why_stopped(stored, &job),
            ..Haul::default()
        };
        weigh_pairing(&mut again, &haul, job.channel.symbols);

        let (mut controls, mut lost) = (Vec::new(), Vec::new());
        let mut planned = Vec::new();
        if haul.stopped.is_none() {
            let limit = self.plan.limit(&cell, stored.samples_per_second);
            // Samples that were cut off at a flattering point would agree in all else.
            let drawn = haul.drawn();
            let at_look = self.plan.looks(&job).0.contains(&drawn);
            if !(at_look && (drawn == job.samples || is_settled(&again, limit.as_ref()))) {
                let message = format!(
                    "the plan would not have stopped after {drawn} of {} slots",
                    job.samples
                );
                audit.differ(subject, "pairing", message);
            }
            planned = self.plan.controls_of(&job, &again, limit.as_ref(), timing);
            for (kind, scenario) in &planned {
                let is_it =
                    |control: &&Control| control.kind == *kind && control.scenario == *scenario;
                if let Some(control) = stored.controls.iter().find(is_it) {
                    let why = why_lost(stored, *kind);
                    controls.push(self.check_control(
                        &cell,
                        control,
                        why.is_some(),
                        &again,
                        &mut audit,
                    )?);
                    lost.extend(why.map(|why| (*kind, why)));
                }
            }
            weigh_controls(&mut again, &controls, timing);
            for (kind, why) in &lost {
                weigh_lost_control(&mut again, *kind, why);
            }
        }
        let taken = stored
            .controls
            .iter()
            .map(|c| format!("{} in {}", c.kind, c.scenario));
        let planned = planned
            .iter()
            .map(|(kind, scenario)| format!("{kind} in {scenario}"));
        audit.compare(
            subject,
            "controls",
            &taken.collect::<Vec<_>>(),
            &planned.collect(),
        );

        audit.compare(subject, "estimate", claim, &again);
        let rate = again.mi_bits * stored.samples_per_second;
        audit.compare(subject, "bits_per_second", &stored.bits_per_second, &rate);
        let doubts = doubts(&again, &haul, job.channel.symbols, &controls, &lost, timing);
        match &stored.doubts {
            Some(stored) => audit.compare(subject, "doubts", stored, &doubts),
            // The format allows that, and the gate then trusts no bound but that of `closed`.
            None => audit
                .notes
                .push(format!("{subject} does not record its doubts.")),
        }
        Ok(audit)
    }

    fn check_control(
        &self,
        cell: &Cell,
        stored: &Control,
        lost: bool,
        measured: &Estimate,
        audit: &mut Audit,
    ) -> Result<Control, Error> {
        let (subject, kind) = (&name(cell), stored.kind);
        let Some(samples) = self.samples(subject, &stored.samples_file, audit) else {
            return Ok(stored.clone());
        };
        let place = Cell {
            channel: cell.channel.clone(),
            scenario: stored.scenario.clone(),
        };
        let job = self.plan.job(&place, Role::Control(kind))?;
        let mut again = self.estimate_again(&job, &samples, |again| {
            agree(
                &(stored.mi_bits, stored.mi_lower_bits, stored.verdict),
                &(again.mi_bits, again.mi_lower_bits, again.verdict),
            )
        })?;
        if lost {
            again.verdict = Verdict::Inconclusive;
        } else if stored.verdict == Verdict::Inconclusive && again.verdict != stored.verdict {
            audit.notes.push(format!(
                "The samples of the {kind} control of {subject} give `{}`, and the run says `inconclusive`. \
                 The control's pairing may have withdrawn that verdict, but a run does not keep it.",
                again.verdict
            ));
            again.verdict = Verdict::Inconclusive;
        }
        let control = Control {
            passed: passes(kind, &again, !lost && again.samples > 0, measured),
            verdict: again.verdict,
            samples: again.samples,
            mi_bits: again.mi_bits,
            mi_lower_bits: again.mi_lower_bits,
            // Unpaired slots widen it, and a run does not keep a control's pairing.
            mi_upper_bits: stored
                .mi_upper_bits
                .map(|bits| bits.max(again.mi_upper_bits)),
            ..stored.clone()
        };
        audit.compare(subject, &format!("controls[{kind}]"), stored, &control);
        Ok(control)
    }

    /// A run does not say which of a board's attempts gave the samples, and each has its own seed.
    /// This is the estimate by the first seed that `fits`, or else by the job's own.
    fn estimate_again(
        &self,
        job: &Job,
        samples: &Samples,
        fits: impl Fn(&Estimate) -> bool,
    ) -> Result<Estimate, Error> {
        let by_attempt = |failures| estimate(samples, &self.plan.looks(&retried(job, failures)).1);
        let first = by_attempt(0)?;
        let settings = &self.plan.settings;
        let retries = match &self.plan.file.board {
            Some(board) if settings.on == Some(Transport::Board) && !settings.image => {
                board.retries
            }
            _ => 0,
        };
        if !fits(&first) {
            for failures in 1..=retries {
                let later = by_attempt(failures)?;
                if fits(&later) {
                    return Ok(later);
                }
            }
        }
        Ok(first)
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

fn agree<T: serde::Serialize>(stored: &T, again: &T) -> bool {
    let mut trial = Audit::default();
    trial.compare("", "", stored, again);
    trial.differences.is_empty()
}
