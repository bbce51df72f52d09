//! What differs between the kernels that run on a Sabre.

use std::collections::BTreeMap;

use tpbench_datasets::{Kernel, Platform};

use super::reference::Reference;
use super::sel4::Sel4;
use crate::boot::Image;
use crate::job::Work;
use crate::port::Port;
use crate::{Error, Plan, Sources};

pub(super) type Params = BTreeMap<String, u64>;

/// How a kernel runs one job.
pub(super) struct Turns {
    /// The port's own keys, with `slice_ticks`.
    pub params: Params,
    pub sender_core: u32,
}

pub(super) trait Firmware: Sync {
    fn image(&self) -> &Image;

    fn kernel(&self) -> Kernel;

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// QEMU has no cycle counter. The rate of the timer that stands in for it, and the power of
    /// two of nanoseconds that an instruction should count as.
    fn on_qemu(&self) -> (u64, u32);

    /// What the first call of `port_code` returns.
    fn code_address(&self) -> u32;

    /// The port's own keys for the survey.
    fn survey_params(&self, timer_hz: u64) -> Params;

    /// How the job runs, or why it cannot.
    fn turns(&self, job: &dyn Work, platform: &Platform) -> Result<Turns, String>;
}

/// Builds an image with room for a plan of `plan_bytes`, and with any `hosted` program of the user's.
pub(super) fn build(
    plan: &Plan,
    sources: &Sources,
    plan_bytes: usize,
    hosted: &[u8],
) -> Result<Box<dyn Firmware>, Error> {
    Ok(match plan.file.port {
        Port::Sel4 => Box::new(Sel4::build(plan, sources, plan_bytes, hosted)?),
        _ => Box::new(Reference::build(sources, plan_bytes, hosted)?),
    })
}

pub(super) fn params<const N: usize>(pairs: [(&str, u64); N]) -> Params {
    pairs.map(|(key, value)| (key.to_owned(), value)).into()
}
