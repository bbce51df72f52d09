//! Tries a pair as a short job of its own, on a target that has no twins.

use mi_estimator::{Options, Verdict, estimate};
use tpbench_datasets::{Error, Job};

use super::generator::Generator;
use super::oracle::{Hit, Oracle, job_with_room};
use super::steps::Steps;
use crate::kernels::backend::Backend;
use crate::measure::sampler::Sampler;

const SAMPLES: u64 = 400;
/// A false hit costs only time, since each finding is measured afresh.
const ALPHA: f64 = 0.002;

pub struct ByEstimate<'a> {
    backend: &'a Backend,
    job: Job,
}

impl<'a> ByEstimate<'a> {
    pub fn new(backend: &'a Backend, job: &Job, generator: &Generator) -> Self {
        let job = job_with_room(job, generator, SAMPLES);
        Self { backend, job }
    }
}

pub fn cannot_search(reason: String) -> Error {
    let message = format!("this target cannot search that scenario: {reason}");
    Error::usage(
        message,
        "choose another scenario; `tpbench doctor` checks the target",
    )
}

impl Oracle for ByEstimate<'_> {
    fn judge(&self, steps: &Steps, seed: u64, least_bits: f64) -> Result<Option<Hit>, Error> {
        let mut job = Job {
            seed,
            ..self.job.clone()
        };
        for (end, words) in ["probe", "sender"].into_iter().zip(steps.packed()) {
            let keys = (0..).map(|index| format!("{end}_{index}"));
            job.params.extend(keys.zip(words));
        }
        let mut sampler = Sampler::start(self.backend, &job)?.map_err(cannot_search)?;
        sampler.draw_until(SAMPLES, |_| {})?;
        let drawn = sampler.finish();
        if let Some(reason) = drawn.skipped.or(drawn.report.stopped) {
            return Err(cannot_search(reason));
        }
        let options = Options {
            alpha: ALPHA,
            seed,
            paper: false,
            extras: false,
            ..Options::default()
        };
        let found = estimate(&drawn.samples, &options)?;
        // With no causes to go by, findings differ in what their senders mostly do.
        let busiest = steps.sender.iter().max_by_key(|step| step.work());
        let hit = busiest.map(|step| Hit {
            steps: steps.clone(),
            bits: found.mi_bits,
            places: 1,
            cause: step.action.names().1.to_owned(),
        });
        Ok(hit.filter(|hit| found.verdict == Verdict::Leak && hit.bits >= least_bits))
    }
}
