//! What differs between the kernels that are one boot image.

use tpbench_datasets::{Error, Kernel, Params, Plan, Sources, Target, Timing, Work};

use super::backend::{NotStarted, Schedule};
use crate::boards::board::ModelSettings;
use crate::toolchain::image::Image;

/// Turns that a batch takes beyond its samples, to meet and to warm up.
pub const SPARE_TURNS: u64 = 16;

/// What an image is built from.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub plan: &'a Plan,
    pub sources: &'a Sources,
    pub model: &'a ModelSettings,
    /// The room to leave for jobs.
    pub plan_bytes: usize,
    /// Any program of the user's.
    pub hosted: &'a [u8],
}

pub type BuildFirmware = fn(&Parts) -> Result<Firmware, Error>;

pub struct Firmware {
    pub image: Image,
    pub kernel: Kernel,
    /// Where that names the kernel's code and data by the addresses at which it runs.
    pub kernel_elf: Vec<u8>,
    pub notes: Vec<String>,
    /// The rate of what it reads for a counter on QEMU.
    pub qemu_hz: u64,
    /// There, an instruction should count as 2 to this power of nanoseconds.
    pub qemu_shift: u32,
    /// What the first call of `port_code` returns, if it can host a program of the user's.
    pub code_address: Option<u32>,
    pub scheduler: Box<dyn Scheduler>,
}

/// How a kernel's domains take turns.
pub trait Scheduler: Sync {
    /// The port's own keys for the survey.
    fn survey_params(&self, timing: Timing, timer_hz: u64) -> Params;

    fn turns(&self, work: &Work, target: &Target) -> Result<Turns, NotStarted>;
}

pub struct Turns {
    /// The port's own keys.
    pub params: Params,
    pub schedule: Schedule,
    /// The longest that one round of the schedule should take.
    pub round_ticks: u64,
}

impl Turns {
    /// Two domains, with the `slice_ticks` among these keys each.
    pub fn of_two(params: Params, sender_core: u32) -> Self {
        let slice_ticks = params["slice_ticks"];
        let late_ticks = slice_ticks + slice_ticks / 2;
        Self {
            params,
            schedule: Schedule {
                probe_core: 0,
                sender_core,
                slice_ticks,
                late_ticks,
            },
            round_ticks: 2 * late_ticks,
        }
    }
}
