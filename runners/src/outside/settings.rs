//! The `[outside]` table of a target file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::TargetFile;
use crate::board::{Hook, Line};
use crate::defaults::yes;
use crate::port::Port;
use crate::target_file::within;

/// An argument, or a typed line, that stands for the job.
pub(super) const JOB: &str = "{job}";
/// Longer than any word of a job.
const LEAST_LINE_BYTES: usize = 64;
const SIZES: &str = "timer_hz line_bytes page_bytes l1d_bytes l1d_ways l1i_bytes l1i_ways l2_bytes \
                     l2_ways llc_bytes llc_ways tlb_entries btb_entries memory_bytes record_bytes";
/// The host judges by its own values of these, so a file may not set them.
const HOST_KEYS: &str = "sum part channel role tag seed symbols samples batch slice_ticks \
                         whole_slice_ticks probe_core sender_core timer_hz timer_step_ticks";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// The kernel's name and release, for the results.
    pub(super) kernel: String,
    pub(super) isa: String,
    pub(super) cpu: Option<String>,
    pub(super) virtualisation: Option<String>,
    /// Where commands run and paths start, from the target file's folder.
    #[serde(default = "here")]
    pub(super) directory: PathBuf,
    /// Where to export the sources before each build.
    pub(super) export: Option<PathBuf>,
    /// Whether that export has what needs an FPU.
    #[serde(default = "yes")]
    pub(super) fpu: bool,
    /// The kernel's image, whose hash the results record.
    pub(super) image: Option<PathBuf>,
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    /// Once for a run.
    pub(super) build: Option<Hook>,
    /// For each job, before the console is opened.
    pub(super) prepare: Option<Hook>,
    pub(super) console: Line,
    /// For each job, once the console is open.
    pub(super) start: Option<Hook>,
    #[serde(default)]
    pub(super) dialogue: Vec<Step>,
    /// After each job.
    pub(super) stop: Option<Hook>,
    /// Written with each job before any of its commands runs.
    pub(super) job_file: Option<PathBuf>,
    /// Whether the probe waits for a line feed from the host in each rendezvous.
    #[serde(default)]
    pub(super) paced: bool,
    /// Whether the kernel ends a turn when its slice is over.
    #[serde(default)]
    pub(super) preemptive: bool,
    #[serde(default)]
    pub(super) probe_core: u32,
    pub(super) other_core: Option<u32>,
    pub(super) sibling_core: Option<u32>,
    /// How often a job that meets a fault is started again.
    pub retries: Option<u32>,
    /// The job keys that the port reads, which `params` may then set.
    #[serde(default)]
    reads: Vec<String>,
    /// What `port_geometry` does not tell.
    #[serde(default)]
    pub(super) sizes: BTreeMap<String, u64>,
}

/// Waits for some text on the console, and then types a line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub expect: String,
    #[serde(rename = "type")]
    pub line: String,
    /// Types the job in lines of at most this length, each after `expect`, and then an empty one.
    pub line_bytes: Option<usize>,
}

fn here() -> PathBuf {
    ".".into()
}

pub(super) fn check_reads(keys: &[String]) -> Result<(), String> {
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

impl Step {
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

impl Settings {
    fn check(&self) -> Result<(), String> {
        for (name, value) in &self.env {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(format!("{name:?} in `env` cannot be put in an environment"));
            }
        }
        let mut commands = Vec::new();
        for (name, hook) in [
            ("build", &self.build),
            ("prepare", &self.prepare),
            ("start", &self.start),
            ("stop", &self.stop),
        ] {
            let Some(hook) = hook else { continue };
            within("timeout_seconds", Some(hook.timeout_seconds.into()), 86_400)?;
            commands.push((name, &hook.run));
        }
        match &self.console {
            Line::Command(arguments) => commands.push(("console", arguments)),
            Line::Serial { baud, .. } => within("baud", Some((*baud).into()), 12_000_000)?,
            Line::Tcp(_) | Line::Telnet(_) => {}
        }
        let mut handed_over = self.job_file.is_some();
        for (name, arguments) in commands {
            if arguments.first().is_none_or(|a| a.is_empty() || a == JOB) {
                return Err(format!("`{name}` names no program"));
            }
            if arguments.iter().any(|a| a != JOB && a.contains(JOB)) {
                return Err(format!("in `{name}`, {JOB} must be a whole argument"));
            }
            let has_job = arguments.iter().any(|argument| argument == JOB);
            if has_job && name == "build" {
                return Err(format!(
                    "`build` runs once, so it has no {JOB}; `prepare` runs for each job"
                ));
            }
            handed_over |= has_job && name != "stop";
        }
        self.dialogue.iter().try_for_each(Step::check)?;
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
        let is_size = |key: &&String| SIZES.split(' ').any(|size| size == *key);
        if let Some(key) = self.sizes.keys().find(|key| !is_size(key)) {
            let known = SIZES.replace(' ', ", ");
            return Err(format!("`sizes` has no `{key}`, only {known}"));
        }
        check_reads(&self.reads)
    }
}

impl TargetFile {
    pub(crate) fn check_outside(&self) -> Result<(), String> {
        match (&self.outside, matches!(self.port, Port::Outside)) {
            (None, false) => Ok(()),
            (None, true) => Err("the outside port needs an [outside] table".to_owned()),
            (Some(_), false) => Err("only `port = \"outside\"` takes [outside]".to_owned()),
            (Some(_), true) if self.timing.is_none() => Err(
                "an outside port needs `timing`: `hardware`, `model`, `rtl` or `untimed`"
                    .to_owned(),
            ),
            (Some(port), true) if port.preemptive && self.slice_us.is_none() => {
                Err("a `preemptive` port needs `slice_us`".to_owned())
            }
            // Its first job needs a slice too, and comes before the port has told its rate.
            (Some(port), true) if port.preemptive && !port.sizes.contains_key("timer_hz") => {
                Err("a `preemptive` port needs `timer_hz` under [outside.sizes]".to_owned())
            }
            (Some(port), true) => port.check(),
        }
    }

    /// As the port's own check, but also allows the keys that the user's code reads.
    pub(crate) fn check_params(&self, params: &BTreeMap<String, u64>) -> Result<(), String> {
        let own = self.own_channels.iter().flat_map(|own| &own.reads);
        let mut others = params.clone();
        for key in own.chain(self.outside.iter().flat_map(|port| &port.reads)) {
            others.remove(key);
        }
        self.port.check_params(&others)
    }
}
