//! What a target tells of its timer and geometry before any job runs.

use tpbench_datasets::{Error, Params, Platform, Target, Timer, Timing, job_text};

use super::emulator::Emulator;
use crate::records::log::{Ending, Log};
use crate::transports::console::{Console, Started, read_until};
use crate::transports::retry::retry;

/// Follows the key of a size that the survey found larger than the machine states. The stated one
/// keeps its key, since runs are compared by it and a busy host can hide the difference.
pub const MEASURED: &str = "_measured";

/// A target that claims `hardware` is checked for it.
pub fn survey_job(timing: Timing, params: &Params) -> String {
    match timing {
        Timing::Hardware => job_text("role=survey hardware=1", params),
        _ => job_text("role=survey", params),
    }
}

pub struct Survey {
    pub timer: Timer,
    pub geometry: Params,
    pub emulator: Option<Emulator>,
}

impl Survey {
    /// Gives the target its timer and geometry, and the timing that it has earned.
    pub fn describe(self, target: &mut Target) {
        for (key, measured) in &self.geometry {
            let stated =
                (key.strip_suffix(MEASURED)).and_then(|key| self.geometry.get_key_value(key));
            target.notes.extend(stated.map(|(key, stated)| {
                format!(
                    "The machine states {key}={stated}, but holds {measured}. The probes are built \
                     for the larger size."
                )
            }));
        }
        target.platform.timer = self.timer;
        target.platform.geometry.extend(self.geometry);
        if let Some(emulator) = self.emulator {
            emulator.demote(target);
        }
    }

    /// Starts a survey's job, and again after a fault where there are `retries`. `remedy` is the
    /// help if it does not finish.
    pub fn take<'a>(
        retries: Option<u32>,
        start: impl Fn() -> Started<'a>,
        remedy: &str,
    ) -> Result<Self, Error> {
        let attempt = |_| {
            let log = listen(&mut *start()?)?;
            let fault = log.as_ref().err().cloned();
            Ok((log, fault))
        };
        Self::read(retry(retries, "the survey", attempt)?, remedy)
    }

    /// As `take`, from a job that has been started.
    pub fn from_console(console: &mut dyn Console, remedy: &str) -> Result<Self, Error> {
        Self::read(listen(console)?, remedy)
    }

    fn read(log: Result<Log, String>, remedy: &str) -> Result<Self, Error> {
        let mut log =
            log.map_err(|why| Error::target(format!("cannot survey the target: {why}"), remedy))?;
        let timer = Timer {
            name: log.words.remove("timer").unwrap_or_default(),
            hz: log.facts.remove("timer_hz").unwrap_or(0),
            step_ticks: log.facts.remove("timer_step_ticks").unwrap_or(0),
        };
        if timer.hz == 0 || timer.step_ticks == 0 {
            return Err(Error::target(
                format!("the counter `{}` does not advance", timer.name),
                "run on a machine or hypervisor that lets programs read the cycle counter",
            ));
        }
        Ok(Self {
            timer,
            emulator: Emulator::in_survey(&log),
            geometry: log.facts,
        })
    }
}

fn listen(console: &mut dyn Console) -> Result<Result<Log, String>, Error> {
    let mut log = Log::new(0);
    let ending = read_until(console, &mut log, &mut Vec::new(), Log::probe_is_done)?;
    Ok(match (ending.map(Ending::reason), log.lost_lines) {
        (Some(why), _) => Err(why),
        // A lost size would skip or misshape every job that is built on it.
        (None, lost @ 1..) => Err(format!("{lost} of its lines were lost or garbled")),
        (None, 0) => Ok(log),
    })
}

/// What the survey found, as the keys of a job.
pub fn surveyed_params(platform: &Platform) -> Params {
    let sizes = platform.geometry.iter();
    // A measured size sorts after the stated one, and so replaces it.
    let mut params = Params::new();
    params.extend(sizes.map(|(key, &size)| (key.trim_end_matches(MEASURED).to_owned(), size)));
    params.insert("timer_hz".to_owned(), platform.timer.hz);
    params.insert("timer_step_ticks".to_owned(), platform.timer.step_ticks);
    params
}
