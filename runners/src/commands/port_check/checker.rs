//! Runs the parts of `ports/outside/conformance.c`, and keeps what each printed.

use std::time::Instant;

use serde::Serialize;

use tpbench_datasets::{Error, Scenario, TargetFile, job_text};

use crate::kernels::outside::{OutsidePort, ticks};
use crate::records::log::{Ending, Log};
use crate::records::tail::with_last_words;
use crate::transports::console::ConsoleEvent;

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

/// What is wrong, and how to mend it.
pub struct Fault(pub String, pub String);

/// The state is `Ok` or `Limited`.
pub type Judged = Result<(State, String), Fault>;

pub fn fault<T>(finding: impl Into<String>, remedy: impl Into<String>) -> Result<T, Fault> {
    Err(Fault(finding.into(), remedy.into()))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error.to_string(), error.help())
    }
}

/// What one part's job printed.
pub struct Report {
    pub log: Log,
    pub printed: Vec<u8>,
    /// Why it did not reach its end.
    pub stopped: Option<String>,
    /// Whether the port or the harness gave that reason, with `tp_fail` or `tp_skip`.
    pub announced: bool,
}

impl Report {
    /// The first fault in the table that the target flagged. Each row is a key, a finding and a remedy.
    pub fn flags(&self, table: &[[&str; 3]]) -> Result<(), Fault> {
        let found = table.iter().find(|row| self.log.facts.contains_key(row[0]));
        found.map_or(Ok(()), |row| fault(row[1], row[2]))
    }

    pub fn finished(&self, remedy: &str) -> Result<(), Fault> {
        match &self.stopped {
            Some(why) if self.announced => fault(why, ""),
            Some(why) => fault(format!("the job did not finish: {why}"), remedy),
            None => Ok(()),
        }
    }
}

pub struct Checker<'a> {
    pub port: &'a OutsidePort,
    pub file: &'a TargetFile,
    pub scenario: &'a Scenario,
    /// As the port states it, once the records have come.
    pub timer_hz: u64,
}

impl Checker<'_> {
    pub fn part(&self, part: &str) -> Result<Report, Fault> {
        self.watch(part, self.file.slice_us.unwrap_or(0), |_, _| {})
    }

    /// Calls `each_line` with the log so far, and the time at which that line came.
    pub fn watch(
        &self,
        part: &str,
        slice_us: u64,
        mut each_line: impl FnMut(&Log, Instant),
    ) -> Result<Report, Fault> {
        let core = self.port.commands.settings.probe_core;
        let mut params = self.port.params(core, ticks(slice_us, self.timer_hz));
        params.insert("timer_hz".to_owned(), self.timer_hz);
        params.extend(self.scenario.params.clone());
        let job = job_text(&format!("role=conformance part={part}"), &params);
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
                ConsoleEvent::Stopped(why) => {
                    report.stopped = Some(with_last_words(why, &report.printed))
                }
                ConsoleEvent::Bytes(bytes) => {
                    let now = Instant::now();
                    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                        report.log.feed(line);
                        each_line(&report.log, now);
                    }
                    report.printed.extend(bytes);
                }
            }
            if let Some(why) = report.log.ending.take().map(Ending::reason) {
                (report.stopped, report.announced) = (Some(why), true);
            } else if report.printed.len() > MAX_PRINTED_BYTES {
                report.stopped = Some("it printed without end".to_owned());
            }
        }
        Ok(report)
    }
}
