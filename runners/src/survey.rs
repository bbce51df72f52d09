//! What a target tells of its timer and geometry before any job runs.

use std::collections::BTreeMap;

use tpbench_datasets::{Platform, Target, Timer, Timing};

use crate::board::{Attempt, persist};
use crate::emulator::Emulator;
use crate::records::{Log, Outcome};
use crate::{Console, Error, Heard};

/// Follows the key of a size that the survey found larger than the machine states. The stated one
/// keeps its key, since runs are compared by it and a busy host can hide the difference.
pub(crate) const MEASURED: &str = "_measured";

/// How a survey's job begins. A target that claims `hardware` is checked for it.
pub(crate) fn survey_head(timing: Timing) -> String {
    match timing {
        Timing::Hardware => "role=survey hardware=1".to_owned(),
        _ => "role=survey".to_owned(),
    }
}

pub(crate) struct Survey {
    pub timer: Timer,
    pub geometry: BTreeMap<String, u64>,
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

    /// Listens to a job with `role=survey`. `remedy` is the help if that does not finish.
    pub fn hear(console: &mut dyn Console, remedy: &str) -> Result<Self, Error> {
        match listen(console)? {
            (log, None) => Self::read(log),
            (_, Some(why)) => Err(Error::target(
                format!("cannot survey the target: {why}"),
                remedy,
            )),
        }
    }

    /// As `hear`, but boots again after a fault where there are `retries`.
    pub fn take<'a>(
        retries: Option<u32>,
        boot: impl Fn() -> Result<Box<dyn Console + 'a>, Error>,
        remedy: &str,
    ) -> Result<Self, Error> {
        match retries {
            None => Self::hear(&mut *boot()?, remedy),
            _ => Self::read(persist(retries, "the survey", |_| listen(&mut *boot()?))?),
        }
    }

    fn read(mut log: Log) -> Result<Self, Error> {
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

fn listen(console: &mut dyn Console) -> Result<Attempt<Log>, Error> {
    let mut log = Log::new(0);
    while !log.probe_is_done() {
        if let Some(Outcome::Failed(why) | Outcome::Skipped(why)) = log.outcome.take() {
            return Ok((log, Some(why)));
        }
        match console.listen()? {
            Heard::Stopped(why) => return Ok((log, Some(why))),
            Heard::Bytes(bytes) => log.feed(&bytes),
        }
    }
    // A lost size would skip or misshape every job that is built on it.
    let lost = log.lost_lines;
    let fault = (lost > 0).then(|| format!("{lost} of its lines were lost or garbled"));
    Ok((log, fault))
}

/// What the survey found, as the keys of a job.
pub(crate) fn surveyed_params(platform: &Platform) -> BTreeMap<String, u64> {
    let sizes = platform.geometry.iter();
    // A measured size sorts after the stated one, and so replaces it.
    let mut params = BTreeMap::new();
    params.extend(sizes.map(|(key, &size)| (key.trim_end_matches(MEASURED).to_owned(), size)));
    params.insert("timer_hz".to_owned(), platform.timer.hz);
    params.insert("timer_step_ticks".to_owned(), platform.timer.step_ticks);
    params
}
