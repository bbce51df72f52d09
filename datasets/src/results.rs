//! The contents of `results.json`.

use std::collections::BTreeMap;

use mi_estimator::{Estimate, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Control, Overhead, OverheadSettings, Pairing, Row, Shard, Target};

/// The version of the run directory that this release writes.
pub const FORMAT: u32 = 1;

/// Everything that a run found, and what is needed to repeat or resume it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    pub format: u32,
    pub seed: u64,
    pub tool_version: String,
    /// When the run began, in RFC 3339 and UTC.
    pub started: String,
    /// False until every planned result is in `channels`, `overheads` or `skipped`.
    pub complete: bool,
    pub settings: Settings,
    pub target: Target,
    pub channels: Vec<ChannelResult>,
    pub overheads: Vec<Overhead>,
    pub skipped: Vec<Skipped>,
}

/// What the user asked for. With the seed, it fixes the plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// The value of `--target`: a built-in name or a file.
    pub target: String,
    /// The text of that target's file, so that the run can be resumed or repeated without it.
    pub target_file: String,
    /// Every channel and scenario to measure, in order.
    pub cells: Vec<Cell>,
    /// The budget of samples for each result, where the user set one.
    pub samples: Option<u64>,
    /// Whether to spend the whole budget even after a verdict is settled.
    pub all_samples: bool,
    /// The chance that the whole run reports any false `leak` or `closed`.
    pub alpha: f64,
    pub resolution_bits: f64,
    /// Where a board's image runs, or `qemu` for an emulated `linux-vm`. Absent for other targets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Transport>,
    /// Changes to the model's data file, each as `key=value`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<String>,
    /// The path of the kernel that the user supplied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// The Mastik whose probes ran beside ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mastik: Option<Mastik>,
    /// Whether one image ran the whole plan, with fixed budgets, and its log was imported.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub image: bool,
    #[serde(default, skip_serializing_if = "OverheadSettings::is_empty")]
    pub overheads: OverheadSettings,
    /// From a policy: these cells stop once their budget is decided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<Budget>,
    /// The part of the plan that this run measures. The rest of the settings describe the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// The scenario under which Mastik's results stand. It is `raw` with other probes, and no defence.
pub const MASTIK: &str = "mastik";

/// The user's installed Mastik.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mastik {
    pub prefix: String,
    /// The hash of `lib/libmastik.a` there.
    pub library_sha256: String,
}

impl Settings {
    /// Whether this scenario's results come from Mastik's probes.
    pub fn is_mastik(&self, scenario: &str) -> bool {
        self.mastik.is_some() && scenario == MASTIK
    }
}

/// The most that one cell may leak.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    pub channel: String,
    pub scenario: String,
    pub max_bits: Option<f64>,
    pub max_bits_per_second: Option<f64>,
    /// It is held to a baseline, so a leak is measured until its interval is this narrow.
    pub max_increase_bits: Option<f64>,
    /// It must be `closed`, so it is measured until it has a verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

/// The value of `--on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Model,
    Qemu,
    Board,
}

/// One channel in one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    pub channel: String,
    pub scenario: String,
}

/// The finding for one channel in one scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChannelResult {
    pub channel: String,
    pub scenario: String,
    /// Relative to the run directory.
    pub samples_file: String,
    pub samples_sha256: String,
    /// `mi_bits` times `samples_per_second`.
    pub bits_per_second: f64,
    pub samples_per_second: f64,
    /// Its verdict already allows for the controls and the pairing; its warnings say why.
    pub estimate: Estimate,
    pub pairing: Pairing,
    pub controls: Vec<Control>,
    /// Further figures that the target reported, such as the longest switch.
    pub facts: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// Whatever in the pairing or the controls undermines the upper bound, even that of a `leak`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubts: Option<Vec<Warning>>,
}

/// The time of some cache sets, turn after turn, while the sender uses one of them or rests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// Each sample's input is a set and its output is that set's time. A turn has `sets` samples.
    pub samples_file: String,
    pub samples_sha256: String,
    pub sets: u32,
    /// The set that the sender uses.
    pub sender_set: u32,
    /// For each turn, `1` if the sender had just used its set, and `0` if not.
    pub symbols: String,
}

/// Something that was asked for and that the target cannot do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    /// A channel or a benchmark.
    pub what: String,
    /// Of a benchmark.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    pub scenario: String,
    pub reason: String,
}

impl ChannelResult {
    pub fn cell(&self) -> Cell {
        Cell {
            channel: self.channel.clone(),
            scenario: self.scenario.clone(),
        }
    }

    /// Each of its files of samples, with its hash.
    pub fn sample_files(&self) -> impl Iterator<Item = (&String, &String)> {
        let controls = self
            .controls
            .iter()
            .map(|c| (&c.samples_file, &c.samples_sha256));
        let trace = self
            .trace
            .iter()
            .map(|t| (&t.samples_file, &t.samples_sha256));
        controls
            .chain(trace)
            .chain([(&self.samples_file, &self.samples_sha256)])
    }
}

impl Results {
    pub fn channel(&self, cell: &Cell) -> Option<&ChannelResult> {
        self.channels.iter().find(|result| result.cell() == *cell)
    }

    /// Every file of samples or timings, with its hash.
    pub fn sample_files(&self) -> impl Iterator<Item = (&String, &String)> {
        let timings = self.overheads.iter().flat_map(|overhead| &overhead.timings);
        let channels = self.channels.iter().flat_map(ChannelResult::sample_files);
        channels.chain(timings.map(|t| (&t.samples_file, &t.samples_sha256)))
    }

    /// Whether this cell already has a result, or a reason why it has none.
    pub fn has(&self, cell: &Cell) -> bool {
        let measured = self.channels.iter().map(|c| (&c.channel, &c.scenario));
        let skipped = self.skipped.iter().map(|s| (&s.what, &s.scenario));
        measured
            .chain(skipped)
            .any(|done| done == (&cell.channel, &cell.scenario))
    }

    /// The cells that a resumed run still has to measure, in order.
    pub fn pending(&self) -> impl Iterator<Item = &Cell> {
        self.settings.own_cells().filter(|cell| !self.has(cell))
    }

    /// The rows of the benchmarks that have neither a result nor a reason why not, in order.
    pub fn pending_rows(&self) -> impl Iterator<Item = &Row> {
        let is_done = |row: &Row| {
            let timed = self
                .overheads
                .iter()
                .map(|o| [&o.benchmark, &o.variant, &o.scenario]);
            let skipped = self
                .skipped
                .iter()
                .map(|s| [&s.what, &s.variant, &s.scenario]);
            timed
                .chain(skipped)
                .any(|done| done == [&row.benchmark, &row.variant, &row.scenario])
        };
        self.settings.own_rows().filter(move |row| !is_done(row))
    }

    /// Puts everything in the plan's order, whichever finished first, and sets `complete`.
    pub fn tidy(&mut self) {
        let Settings {
            cells, overheads, ..
        } = &self.settings;
        let cell = |channel: &str, scenario: &str| {
            cells
                .iter()
                .position(|cell| cell.channel == channel && cell.scenario == scenario)
        };
        let benchmark = |name: &str| overheads.rows.iter().position(|row| row.benchmark == name);
        self.channels
            .sort_by_cached_key(|result| cell(&result.channel, &result.scenario));
        self.overheads
            .sort_by_cached_key(|overhead| benchmark(&overhead.benchmark));
        self.skipped.sort_by_cached_key(|skipped| {
            (
                benchmark(&skipped.what),
                cell(&skipped.what, &skipped.scenario),
            )
        });
        self.complete = self.unfinished() == 0;
    }

    /// How many channels' results and benchmarks' rows are still to come.
    pub fn unfinished(&self) -> usize {
        self.pending().count() + self.pending_rows().count()
    }
}
