//! What a kind of target must provide: a way to start a job, and its console.

use tpbench_datasets::Target;

use crate::guests::{self, Guests};
use crate::linux::{self, Linux};
use crate::mastik::Beside;
use crate::neighbours::Others;
use crate::outside::{self, Outside};
use crate::port::Port;
use crate::riscv::{self, Riscv};
use crate::sabre::{self, Sabre};
use crate::survey::{MEASURED, surveyed_params};
use crate::vm::{self, Vm};
use crate::{Check, Error, Job, Plan, Sources, Trial};

/// A target that is ready to run jobs.
pub trait Backend: Sync {
    fn target(&self) -> &Target;

    /// Whether jobs may run side by side without changing each other's timing.
    fn is_parallel(&self) -> bool {
        false
    }

    /// Whether programs other than the two domains may run on their cores.
    fn is_hosted(&self) -> bool {
        false
    }

    /// How often a job that stops early is started again, before the run fails. With `None` its
    /// result is marked as stalled, and the run goes on.
    fn retries(&self) -> Option<u32> {
        None
    }

    /// Takes over the geometry that an earlier part of the run used, or refuses if the target is
    /// no longer the same.
    fn resume(&mut self, earlier: &Target) -> Result<(), Error>;

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error>;

    /// As `start`, for one run of an overhead benchmark.
    fn start_trial(&self, _trial: &Trial) -> Result<Launch<'_>, Error> {
        Ok(Launch::Skipped("this target runs no benchmarks".to_owned()))
    }
}

pub enum Launch<'a> {
    /// Dropping the console ends the job.
    Running(Box<dyn Console + 'a>, Schedule),
    /// The target cannot run this job, for this reason.
    Skipped(String),
}

/// Where and when a job's slots should lie.
#[derive(Clone, Copy, Debug, Default)]
pub struct Schedule {
    pub probe_core: u32,
    pub sender_core: u32,
    /// Zero where a turn ends with its work.
    pub slice_ticks: u64,
    /// A longer gap between two turns leaves room for a third party.
    pub late_ticks: u64,
}

pub trait Console {
    /// Lets the job take its next batch, on a target that waits to be told.
    fn proceed(&mut self) {}

    /// By how much the two domains' clocks may differ. Work that lies closer than this is not paired.
    fn guard_ticks(&self) -> u64 {
        0
    }

    /// What the host has seen of other programs on the domains' cores during the batches so far.
    fn others(&self) -> Others {
        Others::default()
    }

    /// Waits for more output.
    fn listen(&mut self) -> Result<Heard, Error>;
}

pub enum Heard {
    /// Any amount, which need not end at a line's end.
    Bytes(Vec<u8>),
    /// No more will come. The text says why, as in "the probe was killed by signal 9".
    Stopped(String),
}

/// Builds what the plan's target needs, and surveys it.
pub fn open_target(plan: &Plan, sources: &Sources) -> Result<Box<dyn Backend>, Error> {
    let sources = &plan.file.with_own_channels(sources);
    if let Some(mastik) = &plan.settings.mastik {
        return Ok(Box::new(Beside::open(plan, mastik, sources)?));
    }
    match plan.file.port {
        Port::Linux => Ok(Box::new(Linux::open(&plan.file, sources)?)),
        Port::Guests => Ok(Box::new(Guests::open(&plan.file, sources)?)),
        Port::Outside => Ok(Box::new(Outside::open(&plan.file, sources)?)),
        Port::LinuxVm => Ok(Box::new(Vm::open(plan, sources)?)),
        Port::Zone => Ok(Box::new(Riscv::open(plan, sources)?)),
        Port::Ref | Port::Sel4 => Ok(Box::new(Sabre::open(plan, sources)?)),
    }
}

/// What would limit a run of this plan's target. An error means that nothing can run.
pub fn check_target(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    let sources = &plan.file.with_own_channels(sources);
    match plan.file.port {
        Port::Linux => linux::check(&plan.file, sources),
        Port::Guests => guests::check(plan, sources),
        Port::Outside => outside::doctor(plan, sources),
        Port::LinuxVm => vm::check(plan, sources),
        Port::Zone => riscv::check(plan, sources),
        Port::Ref | Port::Sel4 => sabre::check(plan, sources),
    }
}

/// The sizes of `now` for which probes of the stored sizes would be too small, and so might miss a
/// leak.
fn outgrown<'a>(now: &'a Target, then: &Target) -> Vec<(&'a str, u64)> {
    let stored = surveyed_params(&then.platform);
    let sizes = now.platform.geometry.iter().filter_map(|(key, &size)| {
        let slack = match key.rsplit('_').next()? {
            "bytes" | "ways" => 1,
            // These may be measured, each time to within a factor of two.
            "entries" => 4,
            _ => return None,
        };
        let stored = *stored.get(key)?;
        (stored > 0 && size > stored.saturating_mul(slack)).then_some((&**key, size))
    });
    sizes.collect()
}

/// The target with which a run goes on, or an error if this is another machine. A count of entries
/// may be measured, and two surveys of one machine can disagree on it, so it is raised instead.
/// `reopen_outgrown` then removes the results that were built on the smaller one.
pub(crate) fn resumed(now: &Target, then: &Target) -> Result<Target, Error> {
    let (entries, caches): (Vec<_>, Vec<_>) =
        (outgrown(now, then).into_iter()).partition(|(key, _)| key.ends_with("_entries"));
    let changes = [
        ("timing source", now.timing != then.timing),
        ("CPU", now.platform.cpu != then.platform.cpu),
        ("set of cores", now.platform.cores != then.platform.cores),
        ("size of a cache or a page", !caches.is_empty()),
        ("model", now.platform.model != then.platform.model),
        ("kernel or its settings", now.kernel != then.kernel),
    ];
    if let Some((what, _)) = changes.iter().find(|(_, changed)| *changed) {
        return Err(Error::usage(
            format!("the {what} changed since this run began"),
            "start a new run with another --out, so that no table mixes two machines",
        ));
    }
    let mut target = then.clone();
    for (key, size) in entries {
        (target.platform.geometry).insert(format!("{key}{MEASURED}"), size);
    }
    Ok(target)
}
