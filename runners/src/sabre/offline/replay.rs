//! A back end whose jobs have already run: each console is a part of a log.

use std::collections::BTreeMap;
use std::slice::Chunks;

use tpbench_datasets::{ControlKind, Target};

use super::boots::Boot;
use super::description::{Description, Planned, SURVEYS};
use crate::records::{Log, Outcome};
use crate::tail::Tail;
use crate::{Backend, Console, Error, Heard, Job, Launch, Role, Schedule, Trial};

pub(super) const ABSENT: &str = "the log holds none of its records";
const CHUNK_BYTES: usize = 4096;

pub(super) struct Replay {
    pub log: Vec<u8>,
    pub boot: Boot,
    pub description: Description,
    /// As the log's survey found it.
    pub target: Target,
    /// The length of a slice in ticks, over what was planned.
    pub stretch: f64,
    /// The channels that cannot be shown closed, and why.
    pub mistimed: BTreeMap<&'static str, String>,
}

struct Recording<'a> {
    chunks: Chunks<'a, u8>,
    ending: String,
    tail: Tail,
}

impl Console for Recording<'_> {
    fn listen(&mut self) -> Result<Heard, Error> {
        Ok(self.tail.watch(match self.chunks.next() {
            Some(bytes) => Heard::Bytes(bytes.to_vec()),
            None => Heard::Stopped(self.ending.clone()),
        }))
    }
}

impl Backend for Replay {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_parallel(&self) -> bool {
        true
    }

    fn resume(&mut self, _: &Target) -> Result<(), Error> {
        Err(Error::usage(
            "an imported run cannot be resumed",
            "import a whole log into a new directory",
        ))
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        // Without its planted control a result may still be a leak, but never closed.
        if let Some(why) = self.mistimed.get(job.channel.name)
            && job.role == Role::Control(ControlKind::Planted)
        {
            return Ok(Launch::Skipped(why.clone()));
        }
        self.replay(job.tag(), |planned| planned.is(job))
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        self.replay(trial.tag(), |planned| planned.tag == trial.tag())
    }
}

impl Replay {
    fn replay(&self, tag: u32, is_it: impl Fn(&Planned) -> bool) -> Result<Launch<'_>, Error> {
        let Description { jobs, declined, .. } = &self.description;
        if let Some((_, reason)) = declined.iter().find(|(other, _)| *other == tag) {
            return Ok(Launch::Skipped(reason.clone()));
        }
        let Some(index) = jobs.iter().position(is_it) else {
            return Ok(Launch::Skipped("the image has no such job".to_owned()));
        };
        let mut bytes = &self.log[self.boot.span_of(SURVEYS + index)];
        let mark = format!("@tp1 {tag:08x} ");
        if !bytes.windows(mark.len()).any(|at| at == mark.as_bytes()) {
            return Ok(Launch::Skipped(ABSENT.to_owned()));
        }
        // A failure would stop a live run. Here it must not cost the jobs that came after it.
        let mut whole = Log::new(tag);
        whole.feed(bytes);
        let mut ending = "its records in the log end early".to_owned();
        if let Some(Outcome::Failed(why)) = whole.outcome {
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
        let console = Recording {
            chunks: bytes.chunks(CHUNK_BYTES),
            ending,
            tail: Tail::default(),
        };
        Ok(Launch::Running(Box::new(console), schedule))
    }
}
