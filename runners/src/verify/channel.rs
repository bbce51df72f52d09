//! One channel's estimate, controls and verdict again, in the order of `Bench::measure`.

use mi_estimator::{Estimate, Samples, Verdict, estimate};
use tpbench_datasets::{Cell, ChannelResult, Control, Pairing, StoredSamples, Transport};

use super::roll::name;
use super::{Audit, Stored, earlier};
use crate::board::retried;
use crate::budget::is_settled;
use crate::controls::{Measured, PlannedControl};
use crate::judge::{Evidence, weigh_pairing};
use crate::sampler::Haul;
use crate::{Error, Job, Role};

/// The stored counts, around the samples that are really there.
fn pairing(stored: Pairing, samples: &Samples, job: &Job) -> Pairing {
    Pairing {
        paired: samples.len() as u64,
        // More is named as a difference.
        unpaired: stored.unpaired.min(job.samples),
        ..stored
    }
}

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
        let mut again = self.estimate_again(&job, &samples, |again| {
            let figures =
                |e: &Estimate| (e.mi_bits, e.mi_lower_bits, e.p_value, e.shuffles, e.paper);
            agree(&figures(&stored.estimate), &figures(again))
        })?;
        let haul = Haul {
            pairing: pairing(stored.pairing, &samples, &job),
            facts: stored.facts.clone(),
            stopped: earlier::why_stopped(stored),
            ..Haul::default()
        };
        let of_samples = again.verdict;
        weigh_pairing(&mut again, &haul, job.channel.symbols);

        let is_earlier = earlier::wrote(self.results, stored);
        let (mut controls, mut planned) = (Vec::new(), Vec::new());
        if haul.stopped.is_none() {
            let limit = self.plan.limit(&cell, stored.samples_per_second);
            // Samples that were cut off at a flattering point would agree in all else.
            let drawn = haul.drawn();
            let may_stop = is_earlier || is_settled(&again, limit.as_ref(), timing);
            if !(self.plan.looks(&job).0.contains(&drawn) && (drawn == job.samples || may_stop)) {
                let message = format!(
                    "the plan would not have stopped after {drawn} of {} slots",
                    job.samples
                );
                audit.differ(subject, "pairing", message);
            }
            let measured = Measured {
                estimate: &again,
                haul: &haul,
                limit: limit.as_ref(),
            };
            let extra = match is_earlier {
                true => earlier::extra(stored, measured.extra(timing), again.verdict),
                false => measured.extra(timing),
            };
            for control in self.plan.controls(&job, extra) {
                planned.push(format!("{} in {}", control.kind, control.scenario));
                let mut alike = (stored.controls.iter())
                    .filter(|own| (own.kind, &own.scenario) == (control.kind, &control.scenario));
                let Some(own) = alike.nth(control.round as usize) else {
                    continue;
                };
                let own = earlier::completed(own, stored, is_earlier);
                controls.push(self.control_again(&cell, &control, &own, &measured, audit)?);
                if controls
                    .last()
                    .is_some_and(|last| measured.is_settled_by(&control, last))
                {
                    break;
                }
            }
        }
        let taken = (stored.controls.iter()).map(|c| format!("{} in {}", c.kind, c.scenario));
        audit.compare(subject, "controls", &taken.collect(), &planned);

        let evidence = Evidence {
            haul: &haul,
            symbols: job.channel.symbols,
            controls: &controls,
            timing,
        };
        let doubts = evidence.judge(&mut again);
        let today = ChannelResult {
            bits_per_second: again.mi_bits * stored.samples_per_second,
            estimate: again,
            pairing: haul.pairing,
            controls,
            doubts: Some(doubts),
            ..stored.clone()
        };
        match is_earlier {
            true => compare(
                stored,
                &earlier::as_then(stored, &today, of_samples, audit),
                audit,
            ),
            false => compare(stored, &today, audit),
        }
        Ok(Some(today))
    }

    fn control_again(
        &self,
        cell: &Cell,
        planned: &PlannedControl,
        stored: &Control,
        measured: &Measured,
        audit: &mut Audit,
    ) -> Result<Control, Error> {
        let Some(samples) = self.samples(&name(cell), &stored.samples_file, audit) else {
            return Ok(stored.clone());
        };
        let job = self.plan.control_job(cell, planned)?;
        let mut again = self.estimate_again(&job, &samples, |again| {
            let figures = [stored.mi_bits, stored.mi_lower_bits];
            agree(&figures, &[again.mi_bits, again.mi_lower_bits])
                && [again.verdict, Verdict::Inconclusive].contains(&stored.verdict)
        })?;
        let haul = Haul {
            pairing: pairing(stored.pairing.unwrap_or_default(), &samples, &job),
            facts: stored.facts.clone(),
            stopped: stored.stopped.clone(),
            ..Haul::default()
        };
        weigh_pairing(&mut again, &haul, job.channel.symbols);
        let is_sound = stored.pairing.is_some() || earlier::weigh_control(stored, &mut again);
        let file = StoredSamples {
            file: stored.samples_file.clone(),
            sha256: stored.samples_sha256.clone(),
        };
        let mut control = measured.judge(planned, &again, &haul, file);
        control.passed &= is_sound;
        Ok(control)
    }

    /// A run does not say which attempt gave the samples, and each has its own seed. This is the
    /// estimate by the first seed that `fits`, or else by the job's own.
    fn estimate_again(
        &self,
        job: &Job,
        samples: &Samples,
        fits: impl Fn(&Estimate) -> bool,
    ) -> Result<Estimate, Error> {
        let by_attempt = |failures| estimate(samples, &self.plan.looks(&retried(job, failures)).1);
        let first = by_attempt(0)?;
        let (settings, file) = (&self.plan.settings, &self.plan.file);
        let on_board = settings.on == Some(Transport::Board) && !settings.image;
        let retries = match (&file.board, &file.outside) {
            (Some(board), _) if on_board => board.retries,
            (_, Some(outside)) => outside.retries.unwrap_or(0),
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
    match stored.doubts {
        Some(_) => audit.compare(subject, "doubts", &stored.doubts, &again.doubts),
        None => (audit.notes).push(format!("{subject} does not record its doubts.")),
    }
}

fn agree<T: serde::Serialize>(stored: &T, again: &T) -> bool {
    let mut trial = Audit::default();
    trial.compare("", "", stored, again);
    trial.differences.is_empty()
}
