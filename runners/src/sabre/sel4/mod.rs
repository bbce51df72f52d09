//! The user's seL4, with the loader, root task and program of `ports/sel4`.

mod layout;
mod prefix;
#[cfg(test)]
mod tests;

use sha2::{Digest, Sha256};
use tpbench_datasets::{Kernel, Platform};

use super::firmware::{Firmware, Params, Turns, params};
use super::toolchain::{cross_compiler, flags};
use crate::boot::Image;
use crate::compiler::Compiler;
use crate::job::Work;
use crate::{Error, Placement, Plan, Sources};
use layout::Flat;
use prefix::{INCLUDE, Prefix};

/// The keys that a target file may set for this port.
pub(crate) const PARAMS: &[&str] = &[
    "colour",
    "scrub",
    "alone",
    "colour_percent",
    "one_partition",
];

/// Where `ports/sel4/loader` maps the kernel, and where RAM begins.
const KERNEL_WINDOW: (u32, u32) = (0xe000_0000, 0x1000_0000);
/// As in `ports/sel4/protocol.h`.
const CODE_ADDRESS: u32 = 0x0100_0000;
const QEMU_GPT_HZ: u64 = 66_000_000;
/// Under QEMU a tick lasts five times too long, so let the instructions be slow as well.
const QEMU_SHIFT: u32 = 4;

pub(super) struct Sel4 {
    prefix: Prefix,
    image: Image,
}

fn flat(name: &str, elf: &[u8]) -> Result<Flat, Error> {
    Flat::of(elf).map_err(|why| {
        Error::usage(
            format!("cannot load {name}: {why}"),
            "install the kernel again",
        )
    })
}

/// The boot image that loads this kernel and this root task.
fn link_loader(
    compiler: &Compiler,
    sources: &Sources,
    kernel: &Flat,
    root: &Flat,
) -> Result<Vec<u8>, Error> {
    if (kernel.address, kernel.physical) != KERNEL_WINDOW {
        return Err(Error::usage(
            format!(
                "the kernel is linked at {:#x} and loads at {:#x}",
                kernel.address, kernel.physical
            ),
            "tpbench's loader expects seL4's usual 0xe0000000 and 0x10000000 for the Sabre",
        ));
    }
    compiler.link(
        sources,
        &[
            "ports/sel4/loader",
            "kernels/sabre/caches.S",
            "ports/freestanding",
        ],
        &flags(&["-Wl,-T,ports/sel4/loader/loader.ld"]),
        &[("kernel.part", &kernel.part()), ("root.part", &root.part())],
    )
}

impl Sel4 {
    pub fn build(
        plan: &Plan,
        sources: &Sources,
        plan_bytes: usize,
        hosted: &[u8],
    ) -> Result<Self, Error> {
        let prefix = Prefix::read(plan.settings.kernel.as_deref())?;
        let kernel = flat("bin/kernel.elf", &prefix.kernel)?;
        let compiler = cross_compiler();
        let include = format!("-isystem{}", prefix.path.join(INCLUDE).display());
        let room = format!("-DPLAN_ROOM={plan_bytes}");
        // One thread of each address space uses the IPC buffer, so that needs no thread-local storage.
        let flags = flags(&[
            &include,
            &room,
            "-D__thread=",
            "-D_Thread_local=",
            "-Wl,-T,ports/sel4/program.ld",
        ]);
        let shared = ["arch/arm", "ports/freestanding", "ports/sel4/runtime.c"];
        let program = compiler.build(
            sources,
            &[&shared[..], &["ports/sabre", "ports/sel4/domain"]].concat(),
            &flags,
            &[("hosted.part", hosted)],
        )?;
        let own = [
            "ports/sel4/root",
            if prefix.sets_schedule {
                "ports/sel4/choices/schedule-set.c"
            } else {
                "ports/sel4/choices/schedule-compiled.c"
            },
            if prefix.is_on("ENABLE_BENCHMARKS") {
                "ports/sel4/choices/flush-by-kernel.c"
            } else {
                "ports/sel4/choices/flush-by-filling.c"
            },
        ];
        let program = flat("the domains' program", &program)?.part();
        let root = compiler.link(
            sources,
            &[&shared[..], &own].concat(),
            &flags,
            &[("program.part", &program)],
        )?;
        let bytes = link_loader(&compiler, sources, &kernel, &flat("the root task", &root)?)?;
        let image = Image::new(bytes, plan_bytes, &compiler)?;
        Ok(Self { prefix, image })
    }
}

impl Firmware for Sel4 {
    fn image(&self) -> &Image {
        &self.image
    }

    fn kernel(&self) -> Kernel {
        let sha256 = format!("{:x}", Sha256::digest(&self.prefix.kernel));
        let build = if self.prefix.is_on("DEBUG_BUILD") {
            "debug"
        } else {
            "release"
        };
        let mut config = self.prefix.config.clone();
        config.insert("compiler".to_owned(), self.image.compiler.clone());
        Kernel {
            // An installed seL4 does not say which release it is.
            version: format!("seL4 {build} build {}", &sha256[..8]),
            sha256: Some(sha256),
            config,
            ..Kernel::default()
        }
    }

    fn notes(&self) -> Vec<String> {
        let means = match self.prefix.is_on("ENABLE_BENCHMARKS") {
            true => {
                "calls seL4_BenchmarkFlushCaches, which flushes the L1s and the L2, and then fills the TLBs and the predictors"
            }
            false => {
                "fills the L1s, the TLBs and the predictors with its own entries, and leaves the L2 alone. A benchmarking build would offer a true flush"
            }
        };
        vec![format!(
            "In `full-flush`, a trusted thread begins each slice. It {means}."
        )]
    }

    fn on_qemu(&self) -> (u64, u32) {
        (QEMU_GPT_HZ, QEMU_SHIFT)
    }

    fn code_address(&self) -> u32 {
        CODE_ADDRESS
    }

    fn survey_params(&self, _: u64) -> Params {
        params([("slice_kernel_ticks", 1)])
    }

    fn turns(&self, job: &dyn Work, platform: &Platform) -> Result<Turns, String> {
        if job.placement() != Placement::SameCore {
            return Err("seL4 allows several cores only with one domain".to_owned());
        }
        if job.is_long() && job.is_on("alone") && !self.prefix.sets_schedule {
            return Err(
                "before seL4 15 the schedule is compiled in, so no domain can run alone".to_owned(),
            );
        }
        let shortest = platform
            .geometry
            .get("shortest_slice_ticks")
            .copied()
            .unwrap_or(0)
            .max(1);
        let kernel_ticks = match self.prefix.sets_schedule {
            true => job.slice_ticks(platform.timer.hz).div_ceil(shortest).max(1),
            false => 1,
        };
        // The scrubber takes the start of each slice.
        let quarters = if job.is_on("scrub") { 3 } else { 4 };
        let own = [
            ("slice_kernel_ticks", kernel_ticks),
            ("whole_slice_ticks", kernel_ticks * shortest),
            ("slice_ticks", kernel_ticks * shortest / 4 * quarters),
        ];
        Ok(Turns {
            params: params(own),
            sender_core: 0,
        })
    }
}
