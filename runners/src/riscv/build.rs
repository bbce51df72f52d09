//! Builds the kernel, the zones' two programs, and the loader that carries them.

use object::LittleEndian;
use object::read::elf::ElfFile64;
use object::{Object, ObjectSegment};

use crate::boot::{Image, JOB_BYTES};
use crate::compiler::{CLANG_REMEDY, Compiler};
use crate::outside::without_fpu;
use crate::{Error, Sources};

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

pub(super) struct Built {
    pub image: Image,
    /// All the memory that the kernel takes: its code, its data and its stack.
    pub kernel_bytes: u64,
}

pub(super) fn build(sources: &Sources) -> Result<Built, Error> {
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
            &format!("-DPLAN_ROOM={JOB_BYTES}"),
        ],
        &[
            ("kernel.elf", &kernel),
            ("apps.elf", &apps),
            ("domain.elf", &domain),
        ],
    )?;
    let elf = ElfFile64::<LittleEndian>::parse(&*kernel).map_err(|error| {
        Error::target(format!("the linker wrote no kernel: {error}"), CLANG_REMEDY)
    })?;
    let ends = elf
        .segments()
        .map(|segment| segment.address() + segment.size());
    Ok(Built {
        kernel_bytes: ends.max().unwrap_or(0),
        image: Image::new(loader, JOB_BYTES, &compiler)?,
    })
}
