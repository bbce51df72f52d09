//! What the user asked for.

use std::path::PathBuf;

use super::rtl;
use crate::{ON_RTL, Only, Selection, Shard};

/// What the user asked for. An empty list leaves the choice to the target.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The value of `--target`.
    pub target: String,
    pub channels: Vec<String>,
    pub scenarios: Vec<String>,
    pub scope: Scope,
    pub samples: Option<u64>,
    pub all_samples: bool,
    pub alpha: f64,
    pub resolution_bits: Option<f64>,
    pub seed: u64,
    pub on: Option<String>,
    /// Changes to the model's data file, each as `key=value`.
    pub model: Vec<String>,
    /// Whether to add every scenario that leaves one mechanism out.
    pub ablate: bool,
    /// The value of `--kernel`.
    pub kernel: Option<PathBuf>,
    /// The value of `--mastik`.
    pub mastik: Option<PathBuf>,
    /// With `None`, naming channels or benchmarks leaves the other half out.
    pub only: Option<Only>,
    pub benchmarks: Vec<String>,
    /// How many independent runs or boots each overhead gets.
    pub runs: Option<u64>,
    /// Whether the workloads have the paper's sizes.
    pub full_size: bool,
    /// The user's own programs, for `splash`.
    pub programs: Option<PathBuf>,
    pub shard: Option<Shard>,
}

/// How far a plan reaches where the choices name nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The target's defaults alone, so that a policy's `*` does not grow with the target file.
    Defaults,
    /// Those, and the channels and benchmark entries that go with what is named.
    Usual,
    /// Every channel and benchmark entry, with no defence and with each one that is compared.
    Defences,
}

impl Default for Choices {
    fn default() -> Self {
        let options = mi_estimator::Options::default();
        Self {
            target: "linux".to_owned(),
            channels: Vec::new(),
            scenarios: Vec::new(),
            scope: Scope::Usual,
            samples: None,
            all_samples: false,
            alpha: options.alpha,
            resolution_bits: None,
            seed: 1,
            on: None,
            model: Vec::new(),
            ablate: false,
            kernel: None,
            mastik: None,
            only: None,
            benchmarks: Vec::new(),
            runs: None,
            full_size: false,
            programs: None,
            shard: None,
        }
    }
}

/// The resolution of a run on this transport, unless the user gives one.
pub fn usual_resolution_bits(on: Option<&str>) -> f64 {
    match on {
        Some(ON_RTL) => rtl::RESOLUTION_BITS,
        _ => mi_estimator::Options::default().resolution_bits,
    }
}

impl Choices {
    pub fn selection(&self) -> Selection {
        Selection {
            channels: self.channels.clone(),
            scenarios: self.scenarios.clone(),
            benchmarks: self.benchmarks.clone(),
            only: self.only,
            ablate: self.ablate,
            defences: self.scope == Scope::Defences,
        }
    }

    pub fn selecting(self, flags: Selection) -> Self {
        Self {
            channels: flags.channels,
            scenarios: flags.scenarios,
            benchmarks: flags.benchmarks,
            only: flags.only,
            ablate: flags.ablate,
            scope: match flags.defences {
                true => Scope::Defences,
                false => Scope::Usual,
            },
            ..self
        }
    }
}
