//! A target that prints the records of a channel whose behaviour the test chooses.

// Each test program uses a part of this.
#![allow(dead_code)]

use std::hash::{DefaultHasher, Hash, Hasher};

use tpbench_datasets::{Error, Job, Kernel, Platform, Target, Timer, Timing, Trial, Work, tag_of};
use tpbench_runners::{Backend, Console, ConsoleEvent, Launcher, NotStarted, Running, Schedule};

pub const HZ: u64 = 1_000_000;
pub const PERIOD_TICKS: u64 = 1000;
const SLOTS_PER_LINE: u64 = 20;

/// A probe's output, from the job, the symbol and a random number.
pub type Output = fn(&Job, u64, u64) -> u64;

#[derive(Clone)]
pub struct Mock {
    pub target: Target,
    pub output: Output,
    pub schedule: Schedule,
    /// Whether a job's line is garbled, by its number and its text.
    pub garbles: fn(&Job, u64, &str) -> bool,
    /// What the probe reports after each batch, given how many samples it has taken.
    pub facts: fn(&Job, u64) -> Vec<(&'static str, u64)>,
    /// Why it cannot run a job.
    pub declines: fn(&Job) -> Option<String>,
    /// A benchmark's timing, from its trial and a random number.
    pub cost: fn(&Trial, u64) -> u64,
}

impl Mock {
    pub fn new(output: Output) -> Self {
        let timer = Timer {
            hz: HZ,
            ..Timer::default()
        };
        let target = Target {
            name: "mock".to_owned(),
            timing: Timing::Model,
            label: String::new(),
            kernel: Kernel::default(),
            platform: Platform {
                timer,
                ..Platform::default()
            },
            notes: Vec::new(),
        };
        let schedule = Schedule {
            probe_core: 0,
            sender_core: 0,
            slice_ticks: 500,
            late_ticks: 500,
        };
        Self {
            target,
            output,
            schedule,
            garbles: |_, _, _| false,
            facts: |_, _| Vec::new(),
            declines: |_| None,
            cost: |_, _| 400,
        }
    }
}

impl Launcher for Mock {
    fn start(&self, work: &Work, _: &Target) -> Result<Running<'_>, NotStarted> {
        if let Some(why) = work.job.and_then(self.declines) {
            return Err(NotStarted::Skipped(why));
        }
        let console: Box<dyn Console> = match work.job {
            Some(job) => Box::new(Printer {
                mock: self,
                job: job.clone(),
                batch: 0,
                sequence: 0,
                text: String::new(),
            }),
            None => Box::new(self.time(work.trial.unwrap())),
        };
        Ok(Running {
            console,
            schedule: self.schedule,
        })
    }
}

impl Mock {
    pub fn backend(&self) -> Backend {
        Backend::hosted(self.target.clone(), self.clone())
    }

    fn time(&self, trial: &Trial) -> Once {
        let ticks = (self.cost)(trial, random(trial.seed));
        let timings = slots(0..trial.timings, 0, |_| ticks);
        let bodies = [
            &timings,
            "F timer_ticks=0",
            "F operations=1",
            "F yardstick_ticks=64",
            "Z ",
        ];
        let lines = (0..)
            .zip(bodies)
            .map(|(at, body)| line(tag_of(trial.seed), 'p', at, body, false));
        Once(lines.collect())
    }
}

struct Once(String);

impl Console for Once {
    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        Ok(match std::mem::take(&mut self.0) {
            text if text.is_empty() => ConsoleEvent::Stopped("it has said all".to_owned()),
            text => ConsoleEvent::Bytes(text.into_bytes()),
        })
    }
}

fn line(tag: u32, domain: char, sequence: u64, body: &str, garbled: bool) -> String {
    let line = format!("@tp1 {tag:08x} {domain} {sequence:x} {body}");
    let checksum = crc32fast::hash(line.as_bytes()) ^ u32::from(garbled);
    format!("{line}~{checksum:08x}\r\n[ 12.3] a kernel message\n")
}

struct Printer<'a> {
    mock: &'a Mock,
    job: Job,
    batch: u64,
    sequence: u64,
    text: String,
}

fn random(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

fn packed(mut value: u64) -> String {
    let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let mut text = String::new();
    while value > 31 {
        text.push(alphabet[32 | (value & 31) as usize].into());
        value >>= 5;
    }
    text.push(alphabet[value as usize].into());
    text
}

/// Slots of 100 ticks, `offset` into each period.
fn slots(indices: std::ops::Range<u64>, offset: u64, value: impl Fn(u64) -> u64) -> String {
    let first = indices.start;
    let mut text = [first, 0, first * PERIOD_TICKS + offset]
        .map(packed)
        .concat();
    let mut previous = [0; 3];
    for index in indices {
        let fields = [
            if index == first { 0 } else { PERIOD_TICKS },
            100,
            value(index),
        ];
        for (field, before) in fields.into_iter().zip(previous) {
            let change = field as i64 - before as i64;
            text += &packed((change << 1 ^ change >> 63) as u64);
        }
        previous = fields;
    }
    format!("S {text}")
}

impl Printer<'_> {
    fn print(&mut self, probe: &str, sender: &str) {
        for (domain, body) in [('p', probe), ('s', sender)] {
            let garbled = (self.mock.garbles)(&self.job, self.sequence, body);
            self.text += &line(tag_of(self.job.seed), domain, self.sequence, body, garbled);
        }
        self.sequence += 1;
    }
}

impl Console for Printer<'_> {
    fn listen(&mut self) -> Result<ConsoleEvent, Error> {
        let (job, mock) = (self.job.clone(), self.mock);
        let first = self.batch * (job.batch + 2);
        let end = first + job.batch.min(job.samples - self.batch * job.batch) + 2;
        let symbol = |index| random((job.seed, index)) % u64::from(job.channel.symbols);
        let output = |index| (mock.output)(&job, symbol(index), random((job.seed, index, 1)));
        for start in (first..end).step_by(SLOTS_PER_LINE as usize) {
            let indices = start..end.min(start + SLOTS_PER_LINE);
            self.print(
                &slots(indices.clone(), PERIOD_TICKS / 2, output),
                &slots(indices, 0, symbol),
            );
        }
        for (key, value) in (mock.facts)(&job, (self.batch + 1) * job.batch) {
            let fact = format!("F {key}={value:x}");
            self.print(&fact, &fact);
        }
        let batch_end = format!("B {:x}", self.batch);
        self.print(&batch_end, &batch_end);
        self.batch += 1;
        Ok(ConsoleEvent::Bytes(
            std::mem::take(&mut self.text).into_bytes(),
        ))
    }
}
