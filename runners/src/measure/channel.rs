//! Gathers the evidence on one channel in one scenario.

use mi_estimator::{Estimate, Samples};
use tpbench_datasets::{Cell, ChannelResult, Error, Job, Role, Twins};

use super::bench::Bench;
use super::budget::{Limit, is_settled};
use super::judge::{Evidence, estimate_job, judge};
use super::sampler::{Drawn, Sampler};
use super::trace::trace;
use super::twins::lacks_a_size;
use crate::transports::retry::retry;

impl Bench<'_> {
    /// The result, or the reason why the target cannot give it.
    pub fn measure(&self, cell: &Cell) -> Result<Result<ChannelResult, String>, Error> {
        let (plan, target) = (self.plan, &self.backend.target);
        let job = &plan.job(cell, Role::Measurement)?;
        let rate = |drawn: &Drawn| drawn.samples_per_second(target.platform.timer.hz);
        let twin = plan
            .settings
            .twins
            .then(|| self.first_samples(&job.twin(false)))
            .transpose()?;
        let (drawn, estimate) = self.sample(job, twin.as_ref(), |estimate, drawn| {
            let limit = (plan.budget(cell)).map(|budget| Limit::of(budget, rate(drawn)));
            is_settled(estimate, limit.as_ref(), target.timing)
        })?;
        if let Some(reason) = drawn.skipped {
            return Ok(Err(reason));
        }
        let stem = format!("{}.{}", cell.channel, cell.scenario);
        let compared = |name: &str, twin: &Samples| {
            let stored = self
                .directory
                .write_samples(&format!("{stem}.{name}"), twin)?;
            let twins = Twins {
                samples_file: stored.file,
                samples_sha256: stored.sha256,
                ..Twins::default()
            };
            Ok::<_, Error>(twins.compared(&drawn.samples, twin, job.first_look))
        };
        let mut evidence = Evidence {
            twins: twin.map(|twin| compared("twin", &twin)).transpose()?,
            plan,
            timing: target.timing,
            job,
            estimate,
            samples: self.directory.write_samples(&stem, &drawn.samples)?,
            samples_per_second: rate(&drawn),
            report: drawn.report,
            controls: Vec::new(),
        };
        if evidence.needs_twins_control()
            && let Some(twins) = &mut evidence.twins
        {
            let alike = self.first_samples(&job.twin(true))?;
            twins.control = Some(compared("twin-control", &alike)?.into());
        }
        while let Some(planned) = evidence.next_control() {
            let (job, measured) = (plan.control_job(cell, &planned)?, evidence.measured());
            let (mut drawn, estimate) = self.sample(&job, None, |control, drawn| {
                measured.has_enough(planned.kind, control, &drawn.report)
            })?;
            drawn.report.stopped = drawn.skipped.or(drawn.report.stopped);
            let stem = format!("{stem}.{}", planned.name());
            let stored = self.directory.write_samples(&stem, &drawn.samples)?;
            let control = measured.control(&planned, &estimate, &drawn.report, stored);
            evidence.controls.push(control);
        }
        let mut result = judge(evidence);
        if plan.file.table_of(&job.channel).trace && result.stopped.is_none() {
            result.trace = trace(self, cell, &stem)?;
        }
        Ok(Ok(result))
    }

    fn first_samples(&self, job: &Job) -> Result<Samples, Error> {
        let Ok(mut sampler) = Sampler::start(self.backend, job)? else {
            return Ok(Samples::new());
        };
        let outcome =
            sampler.draw_until(job.first_look, |drawn| self.observer.sampling(job, drawn));
        let drawn = sampler.finish();
        self.directory.append_console(&drawn.printed)?;
        outcome.map(|()| drawn.samples)
    }

    /// Runs a job until it has `enough` at one of its looks, or its budget is spent.
    fn sample(
        &self,
        job: &Job,
        twin: Option<&Samples>,
        enough: impl Fn(&Estimate, &Drawn) -> bool,
    ) -> Result<(Drawn, Estimate), Error> {
        // A look that an earlier attempt took has spent its share of the error rate, and is left out.
        let mut looks = self.plan.looks(job).0.into_iter().peekable();
        retry(self.plan.retries(), &job.cell().to_string(), |attempt| {
            let started = job.attempt(attempt);
            let declined = |reason| Ok(((Drawn::skipped(reason), Estimate::default()), None));
            let mut sampler = match Sampler::start(self.backend, &started)? {
                Ok(sampler) => sampler,
                Err(reason) => return declined(reason),
            };
            sampler.drawn.report.attempt = attempt;
            let mut look_until_enough = || {
                let mut latest = Estimate::default();
                while let Some(&look) = looks.peek() {
                    sampler.draw_until(look, |drawn| self.observer.sampling(&started, drawn))?;
                    let drawn = &sampler.drawn;
                    let twins = twin.map(|twin| {
                        Twins::default().compared(&drawn.samples, twin, job.first_look)
                    });
                    latest = estimate_job(
                        self.plan,
                        job,
                        &drawn.samples,
                        &drawn.report,
                        twins.as_ref(),
                    )?;
                    let goes_on = lacks_a_size(&latest, twins.as_ref());
                    if drawn.is_over() || enough(&latest, drawn) && !goes_on {
                        break;
                    }
                    looks.next();
                }
                Ok::<_, Error>(latest)
            };
            let (estimate, drawn) = (look_until_enough(), sampler.finish());
            // The console matters most when the job failed.
            self.directory.append_console(&drawn.printed)?;
            let (estimate, fault) = (estimate?, drawn.report.stopped.clone());
            (drawn.skipped.clone()).map_or(Ok(((drawn, estimate), fault)), declined)
        })
    }
}
