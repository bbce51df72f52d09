//! A target whose jobs have already run: each console is a part of a log.

use std::collections::BTreeMap;
use std::slice::SplitInclusive;

use tpbench_datasets::{ControlKind, Error, Role, Target, Work, tag_of};

use super::boots::Boot;
use super::description::{Description, Planned, SURVEYS};
use crate::kernels::backend::{Launcher, NotStarted, Running, Schedule, skip};
use crate::records::lines::contains;
use crate::records::log::{Ending, Log};
use crate::transports::console::{Console, ConsoleEvent};

pub const ABSENT: &str = "the log holds none of its records";

pub struct Replay {
    pub log: Vec<u8>,
    pub boot: Boot,
    pub description: Description,
    /// The length of a slice in ticks, over what was planned.
    pub stretch: f64,
    /// The channels that cannot be shown closed, and why.
    pub mistimed: BTreeMap<String, String>,
}

struct Recording<'a> {
    /// One at a time, so that no batch is read with facts of the next.
    lines: SplitInclusive<'a, u8, fn(&u8) -> bool>,
    ending: String,
}

impl Console for Recording<'_> {
    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        Ok(match self.lines.next() {
            Some(bytes) => ConsoleEvent::Bytes(bytes.to_vec()),
            None => ConsoleEvent::Stopped(self.ending.clone()),
        })
    }
}

impl Launcher for Replay {
    fn start(&self, work: &Work, _: &Target) -> Result<Running<'_>, NotStarted> {
        // Without its planted control a result may still be a leak, but never closed.
        if let Some(job) = work
            .job
            .filter(|job| job.role == Role::Control(ControlKind::Planted))
            && let Some(why) = self.mistimed.get(&job.channel.name)
        {
            return skip(why);
        }
        let tag = tag_of(work.seed);
        let is_it = |planned: &Planned| work.job.map_or(planned.tag == tag, |job| planned.is(job));
        let Description { jobs, declined, .. } = &self.description;
        if let Some((_, reason)) = declined.iter().find(|(other, _)| *other == tag) {
            return skip(reason);
        }
        let Some(index) = jobs.iter().position(is_it) else {
            return skip("the image has no such job");
        };
        let mut bytes = &self.log[self.boot.span_of(SURVEYS + index)];
        if !contains(bytes, &format!("@tp1 {tag:08x} ")) {
            return skip(ABSENT);
        }
        // A failure would stop a live run. Here it must not cost the jobs that came after it.
        let mut whole = Log::new(tag);
        whole.feed(bytes);
        let mut ending = "its records in the log end early".to_owned();
        if let Some(Ending::Failed(why)) = whole.ending {
            (bytes, ending) = (&[], format!("it failed: {why}"));
        }

        let planned = &jobs[index];
        let stretched = |ticks: u64| (ticks as f64 * self.stretch) as u64;
        let schedule = Schedule {
            probe_core: 0,
            sender_core: planned.sender_core,
            slice_ticks: stretched(planned.slice_ticks),
            late_ticks: stretched(planned.late_ticks),
        };
        let console = Box::new(Recording {
            lines: bytes.split_inclusive(|byte| b"\r\n".contains(byte)),
            ending,
        });
        Ok(Running { console, schedule })
    }
}
