//! The guest's image for one load address, and the job that is written into it.

use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, elf::PT_LOAD};

use super::settings::Isa;
use crate::boot::{Image, JOB_BYTES};
use crate::compiler::{CLANG_REMEDY, Compiler};
use crate::{Error, Sources};

const FLAGS: [&str; 7] = [
    "-ffreestanding",
    "-fno-pie",
    "-fno-stack-protector",
    "-nostdlib",
    "-static",
    "-fuse-ld=lld",
    "-Wl,-z,max-page-size=4096,--build-id=none",
];
impl Isa {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
            Self::Riscv64 => "riscv64",
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::X86_64 => &["--target=x86_64-none-elf", "-mno-red-zone"],
            Self::Aarch64 => &["--target=aarch64-none-elf"],
            Self::Riscv64 => &[
                "--target=riscv64-none-elf",
                "-march=rv64gc",
                "-mcmodel=medany",
                "-mno-relax",
            ],
        }
    }
}

pub(super) struct GuestImage {
    pub image: Image,
    load_address: u64,
    /// Where another image on the same core starts this one.
    pub warm_start_address: u64,
}

fn parse(elf: &[u8]) -> Result<ElfFile64<'_, LittleEndian>, Error> {
    ElfFile64::parse(elf)
        .map_err(|error| Error::target(format!("the linker wrote no guest: {error}"), CLANG_REMEDY))
}

impl GuestImage {
    pub fn build(isa: Isa, load_address: u64, sources: &Sources) -> Result<Self, Error> {
        let compiler = Compiler::clang(isa.flags());
        let (arch, machine) = (
            format!("arch/{}", isa.name()),
            format!("ports/guest/{}", isa.name()),
        );
        let folders = [
            &*arch,
            &machine,
            "ports/guest/common",
            "ports/guest/uart",
            "ports/freestanding/memory.c",
        ];
        let linking = format!("-Wl,-T,{machine}/guest.ld,--defsym=LOAD_ADDRESS={load_address:#x}");
        let elf = compiler.build(sources, &folders, &[&FLAGS[..], &[&linking]].concat(), &[])?;
        let warm_start = parse(&elf)?
            .symbol_by_name("guest_warm_start")
            .map(|symbol| symbol.address());
        Ok(Self {
            warm_start_address: warm_start.unwrap_or(0),
            image: Image::new(elf, JOB_BYTES, &compiler)?,
            load_address,
        })
    }

    /// As an ELF file, and as the bytes that lie at the load address.
    pub fn with_job(&self, job: &str) -> Result<[Vec<u8>; 2], Error> {
        let elf = self.image.with_plan(job)?;
        let mut flat = Vec::new();
        for segment in parse(&elf)?.elf_program_headers() {
            let bytes = segment.data(LittleEndian, &*elf).unwrap_or_default();
            if segment.p_type(LittleEndian) == PT_LOAD && !bytes.is_empty() {
                flat.resize(
                    segment
                        .p_paddr(LittleEndian)
                        .saturating_sub(self.load_address) as usize,
                    0,
                );
                flat.extend(bytes);
            }
        }
        Ok([elf, flat])
    }
}
