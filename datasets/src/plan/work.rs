//! What a kernel must know of a job or a trial, and the text in which its port receives that.

use super::job::{Job, Role, Trial, tag_of};
use crate::{ControlKind, Params, Placement, Program, SPLASH, Scenario};

#[derive(Clone, Debug)]
pub struct Work<'a> {
    /// Whichever of the two it is.
    pub job: Option<&'a Job>,
    pub trial: Option<&'a Trial>,
    pub scenario: &'a Scenario,
    pub seed: u64,
    pub slice_us: Option<u64>,
    pub params: &'a Params,
    /// How long it may print nothing, where that can be longer than a stall.
    pub limit_seconds: u32,
    head: String,
}

impl<'a> From<&'a Job> for Work<'a> {
    fn from(job: &'a Job) -> Self {
        let role = match job.role {
            Role::Measurement | Role::Control(ControlKind::Repeat | ControlKind::Baseline) => {
                match job.scenario.silent {
                    true => Role::Control(ControlKind::Silent),
                    false => Role::Measurement,
                }
            }
            role => role,
        };
        let (channel, seed, tag) = (&job.channel, job.seed, tag_of(job.seed));
        let name = match job.pair.own {
            true => job.pair.name.clone(),
            false => job.key(),
        };
        Self {
            job: Some(job),
            trial: None,
            scenario: &job.scenario,
            seed,
            slice_us: job.slice_us,
            params: &job.params,
            limit_seconds: 0,
            head: format!(
                "channel={} role={role} tag={tag} seed={seed} symbols={} samples={} batch={}",
                name, channel.symbols, job.samples, job.batch
            ),
        }
    }
}

impl<'a> From<&'a Trial> for Work<'a> {
    fn from(trial: &'a Trial) -> Self {
        let tag = tag_of(trial.seed);
        Self {
            job: None,
            trial: Some(trial),
            scenario: &trial.scenario,
            seed: trial.seed,
            slice_us: trial.slice_us,
            params: &trial.params,
            limit_seconds: trial.limit_seconds,
            head: format!(
                "role=workload workload={} variant={} operation={} tag={tag} samples={}",
                trial.workload, trial.row.variant, trial.operation, trial.timings
            ),
        }
    }
}

impl Work<'_> {
    /// As `tp_load_job` reads it. Its own parameters override the target's.
    pub fn text(&self, target: &Params) -> String {
        let mut params = target.clone();
        params.extend(self.params.clone());
        job_text(&self.head, &params)
    }

    /// Whether it needs two cores that share the last-level cache.
    pub fn is_across_cores(&self) -> bool {
        self.job.is_some_and(|job| job.channel.across_cores)
    }

    pub fn needs_slice(&self) -> bool {
        self.job.is_some_and(|job| job.channel.needs_slice)
    }

    pub fn placement(&self) -> Placement {
        match self.is_across_cores() {
            true => Placement::SeparateCores,
            false => self.scenario.placement,
        }
    }

    pub fn slice_ticks(&self, timer_hz: u64) -> u64 {
        self.slice_us.unwrap_or(0).saturating_mul(timer_hz) / 1_000_000
    }

    /// Whether one timing may outlast a slice.
    pub fn is_long(&self) -> bool {
        self.trial.is_some_and(|one| one.row.benchmark == SPLASH)
    }

    pub fn program(&self) -> Option<&Program> {
        self.trial?.program.as_ref()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.params.get(key).is_some_and(|&value| value > 0)
    }
}

/// What a `pad_ns` among these comes to.
pub fn pad_ticks(params: &Params, timer_hz: u64) -> u64 {
    let pad_ns = params.get("pad_ns").copied().unwrap_or(0);
    pad_ns.saturating_mul(timer_hz) / 1_000_000_000
}

pub fn params<const N: usize>(pairs: [(&str, u64); N]) -> Params {
    pairs.map(|(key, value)| (key.to_owned(), value)).into()
}

/// The first of two equal keys counts, so no parameter can override one in `head`.
pub fn job_text(head: &str, params: &Params) -> String {
    let words = params.iter().map(|(key, value)| format!(" {key}={value}"));
    head.to_owned() + &words.collect::<String>()
}
