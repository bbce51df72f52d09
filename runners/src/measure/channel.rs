//! Gathers the evidence on one channel in one scenario.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mi_estimator::{Estimate, Samples, Verdict};
use rayon::prelude::*;
use tpbench_datasets::{Cell, ChannelResult, Error, Job, Pair, PairResult, RAW, Role, Twins};

use super::bench::Bench;
use super::budget::{Limit, is_settled};
use super::judge::{Evidence, estimate_job, judge};
use super::sampler::{Drawn, Sampler};
use super::trace::trace;
use super::twins::{is_decoded, may_stop};
use crate::causes::find::main_cause;
use crate::transports::retry::retry;

impl Bench<'_> {
    /// The result, or the reason why the target cannot give it.
    pub fn measure(&self, cell: &Cell) -> Result<Result<ChannelResult, String>, Error> {
        let (file, mut outcome) = (&self.plan.file, self.measure_pairs(cell)?);
        let is_whole =
            |result: &&mut ChannelResult| result.each_pair().all(|one| one.stopped.is_none());
        if let Some(result) = outcome.as_mut().ok().filter(is_whole) {
            if file.table_of(file.channel(&cell.channel)?).trace {
                let stem = format!("{}.{}", cell.channel, cell.scenario);
                result.trace = trace(self, cell, &stem)?;
            }
            let is_leak = result.estimate.verdict == Verdict::Leak;
            if is_leak && self.plan.settings.twins && cell.scenario != RAW {
                let job = self.job_of(cell, &result.pair, Role::Measurement)?;
                result.cause = main_cause(self.backend, &job, is_decoded(&result.estimate))?;
            }
        }
        Ok(outcome)
    }

    pub fn job_of(&self, cell: &Cell, pair: &str, role: Role) -> Result<Job, Error> {
        let pairs = self.plan.pairs(cell)?;
        let found = pairs.iter().find(|one| one.name == pair);
        let names = pairs.iter().map(|one| &*one.name);
        let pair = found.ok_or_else(|| Error::unknown("pair", pair, names))?;
        self.plan.pair_job(cell, pair, role)
    }

    /// The same, with no picture of the sets and no cause.
    pub fn measure_pairs(&self, cell: &Cell) -> Result<Result<ChannelResult, String>, Error> {
        let table = (self.plan.file).table_of(self.plan.file.channel(&cell.channel)?);
        if let Some(reason) = table.skip {
            return Ok(Err(reason));
        }
        let planned = self.plan.pairs(cell)?;
        let has_stalled = AtomicBool::new(false);
        let measure = |&pair: &&Pair| {
            let job = self.plan.pair_job(cell, pair, Role::Measurement)?;
            let own = self.plan.file.channel(&pair.name).ok().filter(|_| pair.own);
            let outcome = match own.and_then(|own| self.plan.file.table_of(own).skip) {
                // Each further pair would wait as long again.
                _ if has_stalled.load(Relaxed) => {
                    Err("an earlier pair's job did not finish".to_owned())
                }
                Some(reason) => Err(reason),
                None => self.measure_pair(&job)?,
            };
            let stalled = outcome.as_ref().is_ok_and(|one| one.stopped.is_some());
            has_stalled.fetch_or(stalled, Relaxed);
            Ok::<_, Error>((pair.name.clone(), outcome))
        };
        // On RTL a pair takes minutes, so one channel alone should use every core.
        let outcomes: Result<Vec<_>, _> = match self.plan.simulator() {
            Some(_) => planned.par_iter().map(measure).collect(),
            None => planned.iter().map(measure).collect(),
        };
        let (mut pairs, mut skipped) = (Vec::new(), BTreeMap::new());
        for (name, outcome) in outcomes? {
            match outcome {
                Ok(result) => pairs.push(PairResult { name, result }),
                Err(reason) => drop(skipped.insert(name, reason)),
            }
        }
        let first_reason = skipped.get(&planned[0].name).cloned();
        Ok(ChannelResult::of_pairs(pairs, skipped).ok_or(first_reason.unwrap_or_default()))
    }

    fn measure_pair(&self, job: &Job) -> Result<Result<ChannelResult, String>, Error> {
        let (plan, target, cell) = (self.plan, &self.backend.target, &job.cell());
        let rate = |drawn: &Drawn| drawn.samples_per_second(target.platform.timer.hz);
        let mut twin = None;
        let (drawn, estimate) = self.sample(job, &mut twin, |estimate, drawn, twins| {
            let limit = (plan.budget(cell)).map(|budget| Limit::of(budget, rate(drawn)));
            let is_settled = is_settled(estimate, limit.as_ref(), target.timing);
            may_stop(plan, job, estimate, twins, is_settled)
        })?;
        if let Some(reason) = drawn.skipped {
            return Ok(Err(reason));
        }
        let stem = format!("{}.{}", job.key(), cell.scenario);
        let compared = |name: &str, twin: &Samples, count| {
            let stored = self
                .directory
                .write_samples(&format!("{stem}.{name}"), twin)?;
            let twins = Twins {
                samples_file: stored.file,
                samples_sha256: stored.sha256,
                ..Twins::default()
            };
            Ok::<_, Error>(twins.compared(&drawn.samples, twin, count))
        };
        let mut evidence = Evidence {
            twins: twin
                .map(|twin| compared("twin", &twin, job.first_look))
                .transpose()?,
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
            let alike = self.draw_twin(&job.twin(true), &drawn.samples, twins.samples)?;
            twins.control = Some(compared("twin-control", &alike, twins.samples)?.into());
        }
        while let Some(planned) = evidence.next_control() {
            let (job, measured) = (plan.control_job(job, &planned)?, evidence.measured());
            let (mut drawn, estimate) = self.sample(&job, &mut None, |control, drawn, _| {
                measured.has_enough(planned.kind, control, &drawn.report)
            })?;
            drawn.report.stopped = drawn.skipped.or(drawn.report.stopped);
            let stem = format!("{stem}.{}", planned.name());
            let stored = self.directory.write_samples(&stem, &drawn.samples)?;
            let control = measured.control(&planned, &estimate, &drawn.report, stored);
            evidence.controls.push(control);
        }
        Ok(Ok(judge(evidence)))
    }

    /// Runs a twin for `count` samples, or until a batch differs from the `first` job's.
    fn draw_twin(&self, job: &Job, first: &Samples, count: u64) -> Result<Samples, Error> {
        let Ok(mut sampler) = Sampler::start(self.backend, job)? else {
            return Ok(Samples::new());
        };
        let outcome = (1..=count.div_ceil(job.batch)).try_for_each(|batches| {
            if Twins::default()
                .compared(first, &sampler.drawn.samples, count)
                .different
                > 0
            {
                return Ok(());
            }
            sampler.draw_until(count.min(batches * job.batch), |drawn| {
                self.observer.sampling(job, drawn)
            })
        });
        let drawn = sampler.finish();
        self.directory.append_console(&drawn.printed)?;
        outcome.map(|()| drawn.samples)
    }

    /// Runs a job until it has `enough` at one of its looks, or its budget is spent. If it has a
    /// `twin`, that runs at the first look.
    fn sample(
        &self,
        job: &Job,
        twin: &mut Option<Samples>,
        enough: impl Fn(&Estimate, &Drawn, Option<&Twins>) -> bool,
    ) -> Result<(Drawn, Estimate), Error> {
        // A look that an earlier attempt took has spent its share of the error rate, and is left out.
        let mut looks = self.plan.looks(job).0.into_iter().peekable();
        retry(self.plan.retries(), &job.to_string(), |attempt| {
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
                    if job.has_twin() && twin.is_none() && drawn.skipped.is_none() {
                        let second = started.twin(false);
                        *twin = Some(self.draw_twin(&second, &drawn.samples, job.first_look)?);
                    }
                    let twins = twin.as_ref().map(|twin| {
                        Twins::default().compared(&drawn.samples, twin, job.first_look)
                    });
                    latest = estimate_job(
                        self.plan,
                        job,
                        &drawn.samples,
                        &drawn.report,
                        twins.as_ref(),
                    )?;
                    if drawn.is_over() || enough(&latest, drawn, twins.as_ref()) {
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
