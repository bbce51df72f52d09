//! The reference kernel of `kernels/sabre/`, with the `ref` port as its program.

use std::ops::RangeInclusive;

use tpbench_datasets::{Kernel, Platform};

use super::firmware::{Firmware, Params, Turns, params};
use super::toolchain::{cross_compiler, flags};
use crate::boot::Image;
use crate::job::Work;
use crate::{Error, Placement, Sources};

/// The keys that a target file may set for this port.
pub(crate) const PARAMS: &[&str] = &[
    "colour",
    "clone",
    "flush",
    "full_flush",
    "prefetch",
    "pad_ns",
    "partition_irqs",
    "reclone",
    "window_us",
    "alone",
    "clone_ready",
    "colour_percent",
    "one_partition",
    "domains",
    "large_pages",
    "pager",
    "alloc_pages",
    "bystander",
    "dkmm",
    "dkmm_flush",
    "switch_flush",
    "stealth",
    "stealth_pages",
    "alerts",
    "trust_lru",
    "open_pages",
    "hide_tables",
    "map_eagerly",
    "batch_frames",
    "shielded_ways",
];

/// A dedicated space maps the boot kernel, and the shield's stock of frames knows no alerts.
const CONFLICTS: [(&str, &str); 2] = [("dkmm", "clone"), ("alerts", "batch_frames")];

/// The kernel's own pages take the first colours, and the cores' come after them.
const LEAST_STEALTH_COLOURS: u64 = 16;

const SURVEY_SLICES_PER_SECOND: u64 = 100;
/// A slice must outlast a switch, and times are compared by their difference in 32 bits.
const SLICE_TICKS: RangeInclusive<u64> = 1 << 13..=1 << 29;
/// As in `kernels/sabre/abi.h`.
const USER_HEAP: u32 = 0x3100_0000;
const QEMU_GLOBAL_TIMER_HZ: u64 = 100_000_000;

pub(super) struct Reference(Image);

impl Reference {
    pub fn build(sources: &Sources, plan_bytes: usize, hosted: &[u8]) -> Result<Self, Error> {
        let compiler = cross_compiler();
        let program = compiler.build(
            sources,
            &["arch/arm", "ports/ref", "ports/sabre", "ports/freestanding"],
            &flags(&["-Wl,-T,ports/ref/program.ld"]),
            &[("hosted.part", hosted)],
        )?;
        let bytes = compiler.link(
            sources,
            &["kernels/sabre", "ports/freestanding"],
            &flags(&[
                "-Wl,-T,kernels/sabre/kernel.ld",
                &format!("-DPLAN_ROOM={plan_bytes}"),
            ]),
            &[("program.elf", &program)],
        )?;
        Ok(Self(Image::new(bytes, plan_bytes, &compiler)?))
    }
}

impl Firmware for Reference {
    fn image(&self) -> &Image {
        &self.0
    }

    fn kernel(&self) -> Kernel {
        Kernel {
            version: format!("reference kernel {}", env!("CARGO_PKG_VERSION")),
            sha256: Some(self.0.sha256()),
            config: [("compiler".to_owned(), self.0.compiler.clone())].into(),
            ..Kernel::default()
        }
    }

    fn on_qemu(&self) -> (u64, u32) {
        (QEMU_GLOBAL_TIMER_HZ, 0)
    }

    fn code_address(&self) -> u32 {
        USER_HEAP
    }

    fn survey_params(&self, timer_hz: u64) -> Params {
        params([("slice_ticks", timer_hz / SURVEY_SLICES_PER_SECOND)])
    }

    fn turns(&self, job: &dyn Work, platform: &Platform) -> Result<Turns, String> {
        let sender_core = match job.placement() {
            Placement::SameCore => 0,
            Placement::SeparateCores if platform.cores.len() > 1 => 1,
            Placement::SeparateCores => return Err("the model has one core".to_owned()),
            Placement::SiblingThreads => return Err("a Cortex-A9 core has one thread".to_owned()),
        };
        check_defences(job, platform)?;
        let slice_ticks = job.slice_ticks(platform.timer.hz);
        let pad_ticks = job.pad_ticks(platform.timer.hz);
        if !SLICE_TICKS.contains(&slice_ticks) || pad_ticks > slice_ticks / 2 {
            return Err(
                "it needs a `slice_us` of 2^13 to 2^29 cycles, and at least twice the pad"
                    .to_owned(),
            );
        }
        let own = [
            ("slice_ticks", slice_ticks),
            ("whole_slice_ticks", slice_ticks),
            ("pad_ticks", pad_ticks),
            ("sender_core", sender_core.into()),
        ];
        Ok(Turns {
            params: params(own),
            sender_core,
        })
    }
}

/// Why the kernel cannot give this job's defences on this L2. QEMU's is far smaller than a Sabre's.
fn check_defences(job: &dyn Work, platform: &Platform) -> Result<(), String> {
    if let Some((first, second)) = CONFLICTS.iter().find(|(a, b)| job.is_on(a) && job.is_on(b)) {
        return Err(format!(
            "the kernel cannot have both `{first}` and `{second}`"
        ));
    }
    let size = |key: &str| platform.geometry.get(key).map_or(1, |&size| size.max(1));
    let param = |key: &str| job.params().get(key).copied().unwrap_or(0);
    let ways = size("l2_ways");
    let colours = size("l2_bytes") / ways / size("page_bytes");
    let domains_on_core = if job.placement() == Placement::SameCore {
        2
    } else {
        1
    };
    let stealth_ways = param("stealth_pages")
        .max(1)
        .saturating_mul(domains_on_core);
    if job.is_on("stealth") && colours < LEAST_STEALTH_COLOURS {
        Err(format!(
            "stealth memory needs an L2 of {LEAST_STEALTH_COLOURS} colours, and this has {colours}"
        ))
    } else if job.is_on("stealth") && stealth_ways > ways - u64::from(job.is_on("alerts")) {
        Err(format!(
            "the L2's {ways} ways cannot hold so many `stealth_pages`"
        ))
    } else if param("shielded_ways") >= ways {
        Err(format!(
            "`shielded_ways` must leave one of the L2's {ways} ways to the rest"
        ))
    } else {
        Ok(())
    }
}
