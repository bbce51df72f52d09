//! The `[outside]` table of a target file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::commands::{Connection, Hook, check_env, check_hooks};
use super::port::SIZES;
use super::values::{Params, only_keys, yes};

/// An argument, or a typed line, that stands for the job.
pub const JOB: &str = "{job}";
/// Longer than any word of a job.
const LEAST_LINE_BYTES: usize = 64;
/// The host judges by its own values of these, so a file may not set them.
const HOST_KEYS: &str = "sum part channel role tag seed symbols samples batch slice_ticks \
                         whole_slice_ticks probe_core sender_core timer_hz timer_step_ticks twin";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutsideTable {
    /// The kernel's name and release, for the results.
    pub kernel: String,
    pub isa: String,
    pub cpu: Option<String>,
    pub virtualisation: Option<String>,
    /// Where commands run and paths start, from the target file's folder.
    #[serde(default = "here")]
    pub directory: PathBuf,
    /// Where to export the sources before each build.
    pub export: Option<PathBuf>,
    /// Whether that export has what needs an FPU.
    #[serde(default = "yes")]
    pub fpu: bool,
    /// The kernel's image, whose hash the results record.
    pub image: Option<PathBuf>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Once for a run.
    pub build: Option<Hook>,
    /// For each job, before the console is opened.
    pub prepare: Option<Hook>,
    pub console: Connection,
    /// For each job, once the console is open.
    pub start: Option<Hook>,
    #[serde(default)]
    pub dialogue: Vec<DialogueStep>,
    /// After each job.
    pub stop: Option<Hook>,
    /// Written with each job before any of its commands runs.
    pub job_file: Option<PathBuf>,
    /// Whether the probe waits for a line feed from the host in each rendezvous.
    #[serde(default)]
    pub paced: bool,
    /// Whether the kernel ends a turn when its slice is over.
    #[serde(default)]
    pub preemptive: bool,
    #[serde(default)]
    pub probe_core: u32,
    pub other_core: Option<u32>,
    pub sibling_core: Option<u32>,
    /// How often a job that meets a fault is started again.
    pub retries: Option<u32>,
    /// The job keys that the port reads, which `params` may then set.
    #[serde(default)]
    pub reads: Vec<String>,
    /// What `port_geometry` does not tell.
    #[serde(default)]
    pub sizes: Params,
}

/// Waits for some text on the console, and then types a line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DialogueStep {
    pub expect: String,
    #[serde(rename = "type")]
    pub line: String,
    /// Types the job in lines of at most this length, each after `expect`, and then an empty one.
    pub line_bytes: Option<usize>,
}

fn here() -> PathBuf {
    ".".into()
}

pub fn check_reads(keys: &[String]) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    for key in keys {
        if !(1..=32).contains(&key.len()) || !key.chars().all(allowed) {
            return Err(format!(
                "{key:?} in `reads` must be 1 to 32 small letters, digits or `_`"
            ));
        }
        if HOST_KEYS.split(' ').any(|own| own == key) {
            return Err(format!("`{key}` in `reads` is a key that tpbench sets"));
        }
    }
    Ok(())
}

impl DialogueStep {
    fn check(&self) -> Result<(), String> {
        match self.line_bytes {
            _ if self.expect.is_empty() => Err("a step of `dialogue` expects nothing".to_owned()),
            Some(bytes) if bytes < LEAST_LINE_BYTES || self.line != JOB => Err(format!(
                "`line_bytes` must be at least {LEAST_LINE_BYTES}, in a step that types only {JOB}"
            )),
            _ => Ok(()),
        }
    }
}

impl OutsideTable {
    pub(super) fn check(&self) -> Result<(), String> {
        check_env(&self.env)?;
        let hooks = [
            ("build", &self.build),
            ("prepare", &self.prepare),
            ("start", &self.start),
            ("stop", &self.stop),
        ];
        check_hooks(&hooks, JOB)?;
        self.console.check(JOB)?;
        let takes_job = |arguments: &[String]| arguments.iter().any(|argument| argument == JOB);
        let is_told = |hook: &Option<Hook>| hook.as_ref().is_some_and(|hook| takes_job(&hook.run));
        if is_told(&self.build) {
            return Err(format!(
                "`build` runs once, so it has no {JOB}; `prepare` runs for each job"
            ));
        }
        let handed_over = self.job_file.is_some()
            || takes_job(self.console.arguments())
            || is_told(&self.prepare)
            || is_told(&self.start);
        self.dialogue.iter().try_for_each(DialogueStep::check)?;
        if !handed_over && !self.dialogue.iter().any(|step| step.line.contains(JOB)) {
            return Err(format!(
                "nothing hands the job over: put {JOB} in a command or in `dialogue`, or name a \
                 `job_file`"
            ));
        }
        if self.retries.is_some_and(|retries| retries > 10) {
            return Err("`retries` is more than 10".to_owned());
        }
        if [self.other_core, self.sibling_core].contains(&Some(self.probe_core)) {
            return Err("`other_core` and `sibling_core` must differ from `probe_core`".to_owned());
        }
        let sizes = format!("timer_hz page_bytes {SIZES} memory_bytes record_bytes");
        only_keys("`sizes` has no", &self.sizes, &sizes)?;
        check_reads(&self.reads)
    }
}
