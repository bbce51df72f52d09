//! A job, and the text in which a port receives it.

use std::collections::BTreeMap;
use std::fmt;

use tpbench_datasets::ControlKind;

use crate::{Channel, Placement, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Measurement,
    Control(ControlKind),
    /// The picture of cache sets over time.
    Trace,
}

/// One sender and one probe, run until they have shown enough or spent their budget.
#[derive(Clone, Debug)]
pub struct Job {
    pub channel: &'static Channel,
    pub scenario: Scenario,
    pub role: Role,
    pub seed: u64,
    /// The budget.
    pub samples: u64,
    /// The samples between two printings of the logs.
    pub batch: u64,
    /// The length of a turn, where turns have one.
    pub slice_us: Option<u64>,
    /// What the target file says of the channel, overridden by what it says of the scenario.
    pub params: BTreeMap<String, u64>,
    /// This job's share of the run's error rate.
    pub alpha: f64,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Measurement => f.pad("measure"),
            Self::Trace => f.pad("trace"),
            Self::Control(kind) => kind.fmt(f),
        }
    }
}

impl Job {
    /// Marks this job's records among others on a console.
    pub fn tag(&self) -> u32 {
        (self.seed >> 32) as u32
    }

    pub fn placement(&self) -> Placement {
        match self.channel.across_cores {
            true => Placement::SeparateCores,
            false => self.scenario.placement,
        }
    }
}

/// What a back end must know of a job or a trial.
pub(crate) trait Work {
    fn placement(&self) -> Placement;

    fn slice_us(&self) -> Option<u64>;

    fn params(&self) -> &BTreeMap<String, u64>;

    /// As `tp_load_job` reads it. Its own parameters override the target's.
    fn text(&self, target: &BTreeMap<String, u64>) -> String;

    fn slice_ticks(&self, timer_hz: u64) -> u64 {
        self.slice_us().unwrap_or(0).saturating_mul(timer_hz) / 1_000_000
    }

    /// What its `pad_ns` comes to.
    fn pad_ticks(&self, timer_hz: u64) -> u64 {
        let pad_ns = self.params().get("pad_ns").copied().unwrap_or(0);
        pad_ns.saturating_mul(timer_hz) / 1_000_000_000
    }

    /// Whether one timing may outlast a slice.
    fn is_long(&self) -> bool {
        false
    }

    /// Whether its two cores must share the last-level cache.
    fn needs_shared_cache(&self) -> bool {
        false
    }

    fn is_on(&self, key: &str) -> bool {
        self.params().get(key).is_some_and(|&value| value > 0)
    }
}

/// The first of two equal keys counts, so no parameter can override one in `head`.
pub(crate) fn job_text(
    head: String,
    own: &BTreeMap<String, u64>,
    target: &BTreeMap<String, u64>,
) -> String {
    let params: BTreeMap<_, _> = target.iter().chain(own).collect();
    params
        .iter()
        .fold(head, |text, (key, value)| format!("{text} {key}={value}"))
}

impl Work for Job {
    fn placement(&self) -> Placement {
        self.placement()
    }

    fn needs_shared_cache(&self) -> bool {
        self.channel.across_cores
    }

    fn slice_us(&self) -> Option<u64> {
        self.slice_us
    }

    fn params(&self) -> &BTreeMap<String, u64> {
        &self.params
    }

    fn text(&self, target: &BTreeMap<String, u64>) -> String {
        let role = match self.role {
            Role::Measurement | Role::Control(ControlKind::Repeat | ControlKind::Baseline) => {
                match self.scenario.silent {
                    true => Role::Control(ControlKind::Silent),
                    false => Role::Measurement,
                }
            }
            role => role,
        };
        let head = format!(
            "channel={} role={role} tag={} seed={} symbols={} samples={} batch={}",
            self.channel.name,
            self.tag(),
            self.seed,
            self.channel.symbols,
            self.samples,
            self.batch
        );
        job_text(head, &self.params, target)
    }
}
