//! Measures one channel in one scenario, with its controls.

use mi_estimator::{Estimate, Verdict, estimate};
use tpbench_datasets::{Cell, ChannelResult, Control, ControlKind, RunDir, Timing};

use crate::board::persist_with;
use crate::budget::{Limit, is_settled};
use crate::judge::{
    doubts, passes, shows_clearly, weigh_controls, weigh_lost_control, weigh_pairing,
};
use crate::sampler::{Haul, Sampler};
use crate::{Backend, Error, Job, Launch, Observer, Plan, Role};

pub(crate) struct Bench<'a> {
    pub plan: &'a Plan,
    pub backend: &'a dyn Backend,
    pub directory: &'a RunDir,
    pub observer: &'a dyn Observer,
}

/// A value, or the reason why the target cannot give it.
type OrSkipped<T> = Result<T, String>;

impl Plan {
    /// Each control, and the scenario that it runs in.
    pub(crate) fn controls_of(
        &self,
        job: &Job,
        measured: &Estimate,
        limit: Option<&Limit>,
        timing: Timing,
    ) -> Vec<(ControlKind, String)> {
        let here = &job.scenario.name;
        let mut controls = vec![
            (ControlKind::Planted, here.clone()),
            (ControlKind::Silent, here.clone()),
        ];
        if job
            .scenario
            .removes
            .iter()
            .any(|name| name == job.channel.name)
        {
            controls[0].1 = self.file.settings(job.channel).baseline().to_owned();
            controls.push((ControlKind::Timer, here.clone()));
        }
        // A neighbour on shared hardware can wipe the sender's trace for the length of one job.
        let seems_safe = measured.verdict == Verdict::Closed
            || limit.is_some_and(|limit| {
                limit.bits.is_finite() && measured.mi_upper_bits <= limit.bits
            });
        if seems_safe && timing == Timing::Hardware {
            controls.push((ControlKind::Repeat, here.clone()));
        }
        controls
    }
}

impl Bench<'_> {
    pub fn measure(&self, cell: &Cell) -> Result<OrSkipped<ChannelResult>, Error> {
        let job = self.plan.job(cell, Role::Measurement)?;
        let target = self.backend.target();
        let limit_at = |haul: &Haul| {
            self.plan
                .limit(cell, haul.samples_per_second(target.platform.timer.hz))
        };
        let settled =
            |estimate: &Estimate, haul: &Haul| is_settled(estimate, limit_at(haul).as_ref());
        let (haul, mut estimate) = match self.sample(&job, settled)? {
            Ok(sampled) => sampled,
            Err(reason) => return Ok(Err(reason)),
        };
        let stem = format!("{}.{}", cell.channel, cell.scenario);
        let limit = limit_at(&haul);
        let (mut controls, mut lost) = (Vec::new(), Vec::new());
        // After a stall the result is void already, and each control would wait as long again.
        if haul.stopped.is_none() {
            let planned = self
                .plan
                .controls_of(&job, &estimate, limit.as_ref(), target.timing);
            for (kind, scenario) in planned {
                let place = Cell {
                    channel: cell.channel.clone(),
                    scenario,
                };
                let (control, cut_short) = self.control(kind, &place, &stem, &estimate)?;
                controls.push(control);
                lost.extend(cut_short.map(|why| (kind, why)));
            }
            weigh_controls(&mut estimate, &controls, target.timing);
            for (kind, why) in &lost {
                weigh_lost_control(&mut estimate, *kind, why);
            }
        }
        let trace = match self.plan.file.settings(job.channel).trace && haul.stopped.is_none() {
            true => self.trace(cell, &stem)?,
            false => None,
        };
        let stored = self.directory.write_samples(&stem, &haul.samples)?;
        let samples_per_second = haul.samples_per_second(target.platform.timer.hz);
        let doubts = doubts(
            &estimate,
            &haul,
            job.channel.symbols,
            &controls,
            &lost,
            target.timing,
        );
        Ok(Ok(ChannelResult {
            channel: cell.channel.clone(),
            scenario: cell.scenario.clone(),
            samples_file: stored.file,
            samples_sha256: stored.sha256,
            bits_per_second: estimate.mi_bits * samples_per_second,
            samples_per_second,
            estimate,
            pairing: haul.pairing,
            controls,
            facts: haul.facts,
            trace,
            doubts: Some(doubts),
        }))
    }

    /// The control, and why it did not run to its end if it did not.
    fn control(
        &self,
        kind: ControlKind,
        place: &Cell,
        stem: &str,
        measured: &Estimate,
    ) -> Result<(Control, Option<String>), Error> {
        let job = self.plan.job(place, Role::Control(kind))?;
        let shown = |control: &Estimate, _: &Haul| match kind {
            ControlKind::Planted | ControlKind::Timer => shows_clearly(control),
            // Silence has shown its point once it cannot account for the measured leak.
            ControlKind::Silent => {
                shows_clearly(control)
                    || measured.verdict != Verdict::Leak
                    || control.mi_upper_bits < measured.mi_lower_bits
                    || control.samples >= measured.samples
            }
            ControlKind::Repeat => {
                control.verdict == Verdict::Closed
                    || control.samples >= measured.samples
                    || control.verdict == Verdict::Leak && self.plan.limit(place, 1.0).is_none()
            }
        };
        let (haul, estimate) = self.sample(&job, shown)?.unwrap_or_else(|reason| {
            let stopped = Some(reason);
            (
                Haul {
                    stopped,
                    ..Haul::default()
                },
                Estimate::default(),
            )
        });
        let ran = haul.stopped.is_none() && estimate.samples > 0;
        let passed = passes(kind, &estimate, ran, measured);
        let stored = self
            .directory
            .write_samples(&format!("{stem}.{kind}"), &haul.samples)?;
        let control = Control {
            kind,
            scenario: place.scenario.clone(),
            passed,
            verdict: estimate.verdict,
            samples: estimate.samples,
            mi_bits: estimate.mi_bits,
            mi_lower_bits: estimate.mi_lower_bits,
            mi_upper_bits: (estimate.samples > 0).then_some(estimate.mi_upper_bits),
            samples_file: stored.file,
            samples_sha256: stored.sha256,
        };
        Ok((control, haul.stopped))
    }

    /// Runs a job until `enough` holds at one of its looks, or its budget is spent.
    fn sample(
        &self,
        job: &Job,
        enough: impl Fn(&Estimate, &Haul) -> bool,
    ) -> Result<OrSkipped<(Haul, Estimate)>, Error> {
        let mut spent_looks = 0;
        persist_with(self.backend.retries(), job, |job| {
            let mut sampler = match self.backend.start(job)? {
                Launch::Running(console, schedule) => Sampler::new(job, console, schedule),
                Launch::Skipped(reason) => return Ok((Err(reason), None)),
            };
            let estimate = self.look_until(&mut sampler, job, &enough, &mut spent_looks);
            let haul = sampler.finish();
            // The console matters most when the job failed.
            self.directory.append_console(&haul.console)?;
            let (estimate, fault) = (estimate?, haul.stopped.clone());
            Ok((
                haul.skipped.clone().map_or(Ok((haul, estimate)), Err),
                fault,
            ))
        })
    }

    /// A look that an earlier attempt took has spent its share of the error rate, and is left out.
    fn look_until(
        &self,
        sampler: &mut Sampler,
        job: &Job,
        enough: impl Fn(&Estimate, &Haul) -> bool,
        spent_looks: &mut usize,
    ) -> Result<Estimate, Error> {
        let (looks, options) = self.plan.looks(job);
        let mut latest = Estimate::default();
        for look in looks.into_iter().skip(*spent_looks) {
            while sampler.haul.drawn() < look && !sampler.haul.is_over() {
                self.observer.sampling(job, sampler.haul.drawn());
                sampler.draw_batch()?;
            }
            latest = estimate(&sampler.haul.samples, &options)?;
            weigh_pairing(&mut latest, &sampler.haul, job.channel.symbols);
            if sampler.haul.is_over() || enough(&latest, &sampler.haul) {
                break;
            }
            *spent_looks += 1;
        }
        Ok(latest)
    }
}
