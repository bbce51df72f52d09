//! The conformance check of a port. `ports/outside/conformance.c` is its other half.

mod basics;
mod planted;
mod switching;

use std::time::Instant;

use serde::Serialize;

use super::{Built, Outside};
use crate::job::job_text;
use crate::records::{Log, Outcome};
use crate::{Console, Error, Heard, Scenario, Sources, TargetFile};

/// Far more than any part prints.
const MAX_PRINTED_BYTES: usize = 4 << 20;
/// As many as any part's rendezvous, for a port that waits for the host in each.
const PACES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Ok,
    /// It could not be checked in full, which is no fault of the port.
    Limited,
    Failed,
}

/// One line of `tpbench port check`.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub what: String,
    pub state: State,
    pub finding: String,
    pub remedy: String,
}

/// What is wrong, and how to mend it.
struct Fault(String, String);

/// The state is `Ok` or `Limited`.
type Judged = Result<(State, String), Fault>;

fn fault<T>(finding: impl Into<String>, remedy: impl Into<String>) -> Result<T, Fault> {
    Err(Fault(finding.into(), remedy.into()))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Usage { message, help } | Error::Target { message, help } => Self(message, help),
            other => Self(other.to_string(), String::new()),
        }
    }
}

/// What one part's job printed.
struct Report {
    log: Log,
    printed: Vec<u8>,
    /// Why it did not reach its end.
    stopped: Option<String>,
    /// Whether the port or the harness gave that reason, with `tp_fail` or `tp_skip`.
    announced: bool,
}

impl Report {
    /// The first fault in the table that the target flagged. Each row is a key, a finding and a remedy.
    fn flags(&self, table: &[[&str; 3]]) -> Result<(), Fault> {
        let found = table.iter().find(|row| self.log.facts.contains_key(row[0]));
        found.map_or(Ok(()), |row| fault(row[1], row[2]))
    }

    fn finished(&self, remedy: &str) -> Result<(), Fault> {
        match &self.stopped {
            Some(why) if self.announced => fault(why, ""),
            Some(why) => fault(format!("the job did not finish: {why}"), remedy),
            None => Ok(()),
        }
    }

    fn fact(&self, key: &str) -> u64 {
        self.log.facts.get(key).copied().unwrap_or(0)
    }
}

struct Checker<'a> {
    port: &'a Built,
    file: &'a TargetFile,
    scenario: &'a Scenario,
    /// As the port states it, once the records have come.
    timer_hz: u64,
}

impl Checker<'_> {
    fn part(&self, part: &str) -> Result<Report, Fault> {
        self.watch(part, self.file.slice_us.unwrap_or(0), |_, _| {})
    }

    /// Calls `each_line` with the log so far, and the time at which that line came.
    fn watch(
        &self,
        part: &str,
        slice_us: u64,
        mut each_line: impl FnMut(&Log, Instant),
    ) -> Result<Report, Fault> {
        let core = self.port.commands.settings.probe_core;
        let mut params = self
            .port
            .params(core, super::ticks(slice_us, self.timer_hz));
        params.insert("timer_hz".to_owned(), self.timer_hz);
        let head = format!("role=conformance part={part}");
        let job = job_text(head, &self.scenario.params, &params);
        let mut console = self.port.commands.start(&job, self.port.stall_seconds)?;
        (0..PACES).for_each(|_| console.proceed());
        let mut report = Report {
            log: Log::new(0),
            printed: Vec::new(),
            stopped: None,
            announced: false,
        };
        while report.stopped.is_none() && !report.log.has_batches(1) {
            match console.listen()? {
                Heard::Stopped(why) => report.stopped = Some(why),
                Heard::Bytes(bytes) => {
                    let now = Instant::now();
                    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                        report.log.feed(line);
                        each_line(&report.log, now);
                    }
                    report.printed.extend(bytes);
                }
            }
            if let Some(Outcome::Failed(why) | Outcome::Skipped(why)) = report.log.outcome.take() {
                (report.stopped, report.announced) = (Some(why), true);
            } else if report.printed.len() > MAX_PRINTED_BYTES {
                report.stopped = Some("it printed without end".to_owned());
            }
        }
        Ok(report)
    }
}

/// Builds the port and checks it, in the named scenario or else the first default one. A check is
/// left out where it would only repeat the fault of one that it builds on.
pub fn check_port(
    file: &TargetFile,
    sources: &Sources,
    scenario: Option<&str>,
    channels: &[String],
    mut found: impl FnMut(Finding),
) -> Result<(), Error> {
    let usual = file.scenarios.iter().find(|scenario| scenario.default);
    let scenario = file.scenario(scenario.or(usual.map(|s| &*s.name)).unwrap_or_default())?;
    let plan = planted::plan(file, scenario, channels)?;
    let port = Built::new(file, sources)?;
    let mut passes = |what: &str, judged: Judged| {
        let (state, finding, remedy) = match judged {
            Ok((state, finding)) => (state, finding, String::new()),
            Err(Fault(finding, remedy)) => (State::Failed, finding, remedy),
        };
        found(Finding {
            what: what.to_owned(),
            state,
            finding,
            remedy,
        });
        state != State::Failed
    };
    let mut checker = Checker {
        port: &port,
        file,
        scenario,
        timer_hz: (port.commands.settings.sizes.get("timer_hz").copied()).unwrap_or(0),
    };
    let sound = passes("records", checker.records())
        && passes("timer", checker.timer())
        && passes("rendezvous", checker.rendezvous())
        && passes("turns", checker.turns()) & passes("memory", checker.memory())
        && passes("slices", checker.slices()) & passes("capabilities", checker.capabilities());
    if !sound {
        return Ok(());
    }
    match Outside::surveyed(port, file) {
        Ok(backend) => {
            passes("survey", Ok(planted::survey(&backend)));
            for cell in &plan.settings.cells {
                let what = format!("planted {}", cell.channel);
                passes(&what, planted::control(&plan, &backend, cell));
            }
        }
        Err(error) => drop(passes("survey", Err(error.into()))),
    }
    Ok(())
}
