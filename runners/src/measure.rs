//! Measures one channel in one scenario, with its controls.

use mi_estimator::{Estimate, estimate};
use tpbench_datasets::{Cell, ChannelResult, Control, RunDir};

use crate::board::persist_with;
use crate::budget::is_settled;
use crate::controls::{Measured, PlannedControl};
use crate::judge::{Evidence, weigh_pairing};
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

impl Bench<'_> {
    pub fn measure(&self, cell: &Cell) -> Result<OrSkipped<ChannelResult>, Error> {
        let job = self.plan.job(cell, Role::Measurement)?;
        let target = self.backend.target();
        let limit_at = |haul: &Haul| {
            self.plan
                .limit(cell, haul.samples_per_second(target.platform.timer.hz))
        };
        let settled = |estimate: &Estimate, haul: &Haul| {
            is_settled(estimate, limit_at(haul).as_ref(), target.timing)
        };
        let (haul, mut estimate) = match self.sample(&job, settled)? {
            Ok(sampled) => sampled,
            Err(reason) => return Ok(Err(reason)),
        };
        let stem = format!("{}.{}", cell.channel, cell.scenario);
        let limit = limit_at(&haul);
        let mut controls = Vec::new();
        // After a stall the result is void already, and each control would wait as long again.
        if haul.stopped.is_none() {
            let measured = Measured {
                estimate: &estimate,
                haul: &haul,
                limit: limit.as_ref(),
            };
            for planned in self.plan.controls(&job, measured.extra(target.timing)) {
                controls.push(self.control(cell, &planned, &stem, &measured)?);
                if controls
                    .last()
                    .is_some_and(|last| measured.is_settled_by(&planned, last))
                {
                    break;
                }
            }
        }
        let evidence = Evidence {
            haul: &haul,
            symbols: job.channel.symbols,
            controls: &controls,
            timing: target.timing,
        };
        let doubts = evidence.judge(&mut estimate);
        let trace = match self.plan.file.settings(job.channel).trace && haul.stopped.is_none() {
            true => self.trace(cell, &stem)?,
            false => None,
        };
        let stored = self.directory.write_samples(&stem, &haul.samples)?;
        let samples_per_second = haul.samples_per_second(target.platform.timer.hz);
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

    fn control(
        &self,
        cell: &Cell,
        planned: &PlannedControl,
        stem: &str,
        measured: &Measured,
    ) -> Result<Control, Error> {
        let job = self.plan.control_job(cell, planned)?;
        let shown =
            |control: &Estimate, haul: &Haul| measured.has_enough(planned.kind, control, haul);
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
        let stored = self
            .directory
            .write_samples(&format!("{stem}.{}", planned.name()), &haul.samples)?;
        Ok(measured.judge(planned, &estimate, &haul, stored))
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
            let timer = &self.backend.target().platform.timer;
            sampler.hosted = self.backend.is_hosted().then_some(timer);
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
