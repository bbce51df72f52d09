//! The partitioning kernel of `kernels/riscv/`, the zones' two programs, and the loader that
//! carries them.

mod turns;

use tpbench_datasets::Error;

use super::firmware::{Firmware, Parts};
use crate::toolchain::compiler::Compiler;
use crate::toolchain::elf::Elf;
use crate::toolchain::export::without_fpu;
use crate::toolchain::image::Image;
use turns::{QEMU_CORE_HZ, Zones};

const TARGET: &[&str] = &[
    "--target=riscv64-none-elf",
    "-march=rv64imac",
    "-mcmodel=medany",
    "-mno-relax",
    "-ffreestanding",
    "-fno-stack-protector",
    "-nostdlib",
    "-fuse-ld=lld",
    "-Wl,--build-id=none,--strip-all,--gc-sections",
];
/// With no MMU, the loader moves each program to where its zone lies.
const MOVABLE: &[&str] = &[
    "-fpie",
    "-ffunction-sections",
    "-Wl,-pie,--no-dynamic-linker,-z,norelro,-z,max-page-size=64,--hash-style=gnu",
];
const COPYING: &str = "ports/freestanding/memory.c";
const EMIT: &str = "arch/riscv64/emit.c";

pub fn build(parts: &Parts) -> Result<Firmware, Error> {
    let Parts {
        sources,
        model,
        plan_bytes,
        ..
    } = *parts;
    let compiler = Compiler::clang(TARGET);
    let (sources, stand_in) = without_fpu(sources);
    let link = |folders: &[&str]| compiler.link(&sources, folders, MOVABLE, &[]);
    let kernel = link(&["kernels/riscv", COPYING])?;
    let apps = link(&[
        "ports/zone/apps",
        "workloads/image.c",
        "workloads/trasher.c",
        EMIT,
        COPYING,
    ])?;
    let port = [
        "ports/zone/domain",
        "arch/riscv64/timed.S",
        EMIT,
        COPYING,
        stand_in,
    ];
    let domain = compiler.build(&sources, &port, MOVABLE, &[])?;
    let loader = compiler.link(
        &sources,
        &[
            "ports/zone/loader",
            "harness/job.c",
            "harness/records.c",
            COPYING,
        ],
        &[
            "-Wl,-T,ports/zone/loader/loader.ld",
            &format!("-DPLAN_ROOM={plan_bytes}"),
        ],
        &[
            ("kernel.elf", &kernel),
            ("apps.elf", &apps),
            ("domain.elf", &domain),
        ],
    )?;
    let image = Image::new(loader, plan_bytes, &compiler)?;
    let mut described = image.kernel("partitioning kernel");
    // All the memory that the kernel takes: its code, its data and its stack.
    let kernel_bytes = Elf::parse(&kernel)?.end().to_string();
    (described.config).insert("kernel_bytes".to_owned(), kernel_bytes);
    let placement = "Zones lie in the scratchpad, except for `l2`. The fence leaves the LLC as it \
                     is, so zones that share it are not protected.";
    Ok(Firmware {
        image,
        kernel: described,
        kernel_elf: Vec::new(),
        notes: vec![placement.to_owned()],
        qemu_hz: QEMU_CORE_HZ,
        qemu_shift: 0,
        code_address: None,
        scheduler: Box::new(Zones {
            cycles_per_tick: model.hz / model.number("clocks.timer_hz"),
            scratchpad_bytes: model.number("scratchpad.bytes"),
        }),
    })
}
