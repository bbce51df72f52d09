//! The checks of records, the timer, memory and capabilities.

use std::time::Instant;

use tpbench_datasets::{Timing, median};

use super::checker::{Checker, Fault, Judged, State, fault};
use crate::kernels::outside::{EXPORT_AGAIN, STALE};
use crate::records::record::MARK;

/// `~` and eight hex digits.
const CHECKSUM_BYTES: usize = 9;
/// As in `ports/outside/conformance.c`.
pub const SLOTS: usize = 64;
const RATE_TOLERANCE: f64 = 0.1;
/// A busy host can misjudge the rate once, but hardly always.
const RATE_TRIES: usize = 3;
/// What the target reports of `port_capabilities`, from the lowest bit.
const CAPABILITIES: [&str; 5] = ["execute", "syscall", "interrupt", "yield", "page"];

const WHOLE_LINES: &str = "port_write must write all `length` bytes unchanged, up to 256 with the \
    line feed, and let nothing of the other domain or the kernel into the middle";

pub const TIMER_FAULTS: &[[&str; 3]] = &[
    [
        "stands_still",
        "the counter does not advance",
        "start the counter, and let both domains read it in port_now",
    ],
    [
        "goes_back",
        "the counter went back",
        "port_now must widen a narrow counter to 64 bits, and read its halves at one moment",
    ],
];

const MEMORY_FAULTS: &[[&str; 3]] = &[
    [
        "none",
        "port_memory refused a few pages",
        "give each domain at least a few times its largest cache",
    ],
    [
        "unaligned",
        "port_memory gave memory that is not page-aligned",
        "start each buffer at a multiple of `page_bytes`",
    ],
    [
        "overlaps",
        "two buffers of port_memory overlap",
        "round each size up to whole pages, and never hand a page out twice",
    ],
    [
        "not_zeroed",
        "port_memory gave memory that is not zeroed",
        "write zeros to all of it, which also makes it resident",
    ],
    [
        "shared",
        "the domains share the memory of port_memory",
        "give each domain pages of its own",
    ],
    [
        "granted",
        "port_memory granted more than the address space",
        "return NULL for a size that is too large, before rounding it up or narrowing its type",
    ],
    [
        "spent",
        "port_memory gave nothing more after it had refused a size",
        "a refusal must use nothing up, since the survey then asks for less",
    ],
];

fn is_one_record(line: &str) -> bool {
    let checksum = line.trim_end_matches('\r').rfind('~').map(|at| &line[at..]);
    line.matches(MARK).count() == 1
        && checksum.is_some_and(|text| text.trim_end_matches('\r').len() == CHECKSUM_BYTES)
}

/// Ticks per second, as the median over every two marks, so that a late line does not count.
fn rate(marks: &[(Instant, u64)]) -> Option<f64> {
    let mut slopes = Vec::new();
    for (at, (then, first)) in marks.iter().enumerate() {
        for (now, second) in marks[at..].iter().filter(|(now, _)| now > then) {
            slopes.push(second.wrapping_sub(*first) as f64 / (*now - *then).as_secs_f64());
        }
    }
    (!slopes.is_empty()).then(|| median(&slopes))
}

impl Checker<'_> {
    pub fn records(&mut self) -> Judged {
        let mut report = self.part("records")?;
        if report.announced {
            report.finished("")?;
        }
        let text = String::from_utf8_lossy(&report.printed).into_owned();
        if !text.contains(MARK) {
            report.finished(
                "the commands must start the program and hand it the job, and port_write must \
                 reach this console",
            )?;
        }
        // The last line may still have been on its way.
        let ended = text.rsplit_once('\n').map_or(&*text, |(ended, _)| ended);
        let lines = ended.lines().filter(|line| line.contains(MARK));
        let broken = lines.filter(|line| !is_one_record(line)).count() as u64;
        if broken > 0 {
            return fault(
                format!("{broken} lines are not one whole record"),
                WHOLE_LINES,
            );
        }
        if let lost @ 1.. = report.log.lost_lines {
            return fault(format!("{lost} lines were lost or garbled"), WHOLE_LINES);
        }
        let [probe, sender] = report.log.take_slots(u64::MAX);
        if probe.is_empty() && sender.is_empty() && text.contains(" S ") {
            return fault("every line was garbled", WHOLE_LINES);
        }
        if probe.is_empty() || sender.is_empty() {
            let silent = if probe.is_empty() { "probe" } else { "sender" };
            return fault(
                format!("the {silent} printed nothing"),
                "start both domains, each with its own copy of all static data, and let the other \
                 one run while port_rendezvous waits",
            );
        }
        report.finished(WHOLE_LINES)?;
        if report.log.fact("export") != self.port.stamp {
            return fault(STALE, EXPORT_AGAIN);
        }
        self.timer_hz = report.log.fact("timer_hz");
        if self.timer_hz == 0 || !report.log.fact("page_bytes").is_power_of_two() {
            return fault(
                "the port states no `timer_hz`, or no `page_bytes` that is a power of two",
                "set both in port_geometry, or under [outside.sizes] in the target file",
            );
        }
        let finding = "both domains print whole, intact lines, from this release's sources";
        Ok((State::Ok, finding.to_owned()))
    }

    fn measure_rate(&self) -> Result<Option<f64>, Fault> {
        let mut marks = Vec::<(Instant, u64)>::new();
        let report = self.watch("timer", self.file.slice_us.unwrap_or(0), |log, now| {
            let new = |mark: &&u64| marks.last().is_none_or(|last| last.1 != **mark);
            if let Some(&mark) = log.facts.get("mark").filter(new) {
                marks.push((now, mark));
            }
        })?;
        report.flags(TIMER_FAULTS)?;
        report.finished(
            "a domain must be allowed to read the counter in port_now, and `timer_hz` must not be \
             far above its rate",
        )?;
        Ok(rate(&marks))
    }

    pub fn timer(&self) -> Judged {
        let stated = self.timer_hz;
        let mut measured = None;
        for _ in 0..RATE_TRIES {
            measured = self.measure_rate()?;
            if measured.is_some_and(|hz| (hz / stated as f64 - 1.0).abs() <= RATE_TOLERANCE) {
                let finding = format!("advances at the stated {stated} Hz, and never goes back");
                return Ok((State::Ok, finding));
            }
            if self.file.timing != Some(Timing::Hardware) {
                let finding = "advances and never goes back; only on hardware must its rate agree \
                               with the host's clock";
                return Ok((State::Limited, finding.to_owned()));
            }
        }
        let finding = match measured {
            Some(hz) => format!("the stated rate is {stated} Hz, but the host counts {hz:.0} Hz"),
            None => format!("half a second at the stated rate of {stated} Hz passed at once"),
        };
        fault(
            finding,
            "correct `timer_hz`, and let port_write keep no line back",
        )
    }

    pub fn memory(&self) -> Judged {
        for (part, remedy) in [
            ("memory", "port_memory must give memory that can be written"),
            (
                "too-much",
                "port_memory must return NULL for a size that is too large",
            ),
        ] {
            let report = self.part(part)?;
            report.flags(MEMORY_FAULTS)?;
            report.finished(remedy)?;
        }
        let finding = "zeroed, aligned, distinct and private, and NULL when too large";
        Ok((State::Ok, finding.to_owned()))
    }

    pub fn capabilities(&self) -> Judged {
        let report = self.part("capabilities")?;
        report.finished("mend the functions of each capability, or claim fewer")?;
        let claimed = CAPABILITIES.iter().enumerate();
        let claimed = claimed.filter(|(bit, _)| report.log.fact("claimed") >> bit & 1 == 1);
        let names: Vec<_> = claimed.map(|(_, name)| *name).collect();
        Ok(match &*names {
            [] => (
                State::Limited,
                "none is claimed, so the channels that need one are skipped".to_owned(),
            ),
            _ if report.log.fact("probe_code") != report.log.fact("sender_code") => (
                State::Limited,
                "the first port_code differs between the domains, which may hide `bhb`".to_owned(),
            ),
            names => (State::Ok, names.join(", ")),
        })
    }
}
