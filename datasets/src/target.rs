//! The system under test, as a run records it.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where the timing behind a figure came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Timing {
    Hardware,
    Model,
    Rtl,
    Untimed,
}

/// The system under test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    pub name: String,
    pub timing: Timing,
    pub label: String,
    pub kernel: Kernel,
    pub platform: Platform,
    /// What a reader must know to interpret every figure from this target.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Kernel {
    /// The kernel's name and release.
    pub version: String,
    /// The hash of the kernel image, where it can be read.
    pub sha256: Option<String>,
    pub config: BTreeMap<String, String>,
    /// The kernel's own account of each hardware vulnerability.
    pub mitigations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Platform {
    pub cpu: String,
    pub architecture: String,
    /// The hypervisor underneath, or `none`.
    pub virtualisation: String,
    /// The cores that were used; the probe ran on the first.
    pub cores: Vec<u32>,
    pub timer: Timer,
    /// Sizes that the probes were built around, such as `l1d_bytes` and `tlb_entries`.
    pub geometry: BTreeMap<String, u64>,
    /// The board that is used or modelled, such as `sabre`. Empty for the host.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub board: String,
    /// Every value of the model's data file, where the timing is a model's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub model: BTreeMap<String, String>,
    /// Each scenario's boot, where the scenarios are kernel command lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boots: Vec<Boot>,
}

/// How the kernel was started for one scenario, and what it made of that on this CPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Boot {
    pub scenario: String,
    pub command_line: String,
    /// The kernel's own account of each hardware vulnerability.
    pub mitigations: BTreeMap<String, String>,
}

/// The counter whose ticks are the outputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timer {
    pub name: String,
    pub hz: u64,
    /// The smallest difference that it can show.
    pub step_ticks: u64,
}

impl Target {
    /// Before anything else is known of it.
    pub fn new(name: &str, timing: Timing, kernel: Kernel) -> Self {
        Self {
            name: name.to_owned(),
            timing,
            label: String::new(),
            kernel,
            platform: Platform::default(),
            notes: Vec::new(),
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hardware => "hardware",
            Self::Model => "model",
            Self::Rtl => "rtl",
            Self::Untimed => "untimed",
        })
    }
}
