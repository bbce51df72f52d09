//! Compiles the probe program, for this machine or as one static file for another.

use std::env;

use tpbench_datasets::{Architecture, Error, Sources};

use super::compiler::{Compiler, integer_only, named_in};

const FLAGS: [&str; 3] = ["-D_GNU_SOURCE", "-pthread", "-Wl,-z,noexecstack"];
/// It may have to cross a serial line, so it is kept small.
const STATIC_FLAGS: [&str; 3] = ["-static", "-Wl,--gc-sections", "-Wl,--strip-all"];

pub struct Toolchain {
    pub name: &'static str,
    folders: &'static [&'static str],
    /// Debian's name for the cross compiler.
    compiler: &'static str,
    remedy: &'static str,
}

macro_rules! remedy {
    ($packages:literal) => {
        concat!(
            "install gcc and a static C library for the device (on Debian, `apt install ",
            $packages,
            "`), or name yours in CROSS_COMPILE or in `compiler` under [device]"
        )
    };
}

pub fn host_architecture() -> Result<Architecture, Error> {
    match env::consts::ARCH {
        "aarch64" => Ok(Architecture::Aarch64),
        "arm" => Ok(Architecture::Armv7),
        "riscv64" => Ok(Architecture::Riscv64),
        "x86_64" => Ok(Architecture::X86_64),
        other => Err(Error::target(
            format!("there are no timed sections for {other}"),
            "run the `linux` target on x86-64, AArch64, ARMv7 or RISC-V 64",
        )),
    }
}

impl Toolchain {
    pub fn of(architecture: Architecture) -> Self {
        match architecture {
            Architecture::Aarch64 => Self {
                name: "aarch64",
                folders: &["arch/aarch64", "ports/linux"],
                compiler: "aarch64-linux-gnu-gcc",
                remedy: remedy!("gcc-aarch64-linux-gnu libc6-dev-arm64-cross"),
            },
            Architecture::Armv7 => Self {
                name: "armv7",
                folders: &["arch/arm", "arch/arm-linux", "ports/linux"],
                compiler: "arm-linux-gnueabihf-gcc",
                remedy: remedy!("gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"),
            },
            Architecture::Riscv64 => Self {
                name: "riscv64",
                folders: &["arch/riscv64", "ports/linux"],
                compiler: "riscv64-linux-gnu-gcc",
                remedy: remedy!("gcc-riscv64-linux-gnu libc6-dev-riscv64-cross"),
            },
            Architecture::X86_64 => Self {
                name: "x86_64",
                folders: &["arch/x86_64", "ports/linux"],
                compiler: "x86_64-linux-gnu-gcc",
                remedy: remedy!("gcc-x86-64-linux-gnu libc6-dev-amd64-cross"),
            },
        }
    }

    pub fn is_hosts(&self) -> bool {
        host_architecture().is_ok_and(|host| Self::of(host).name == self.name)
    }

    /// The `chosen` one, or gcc by CROSS_COMPILE, or the host's own if that fits, or Debian's.
    pub fn compiler(&self, chosen: Option<&[String]>) -> Compiler {
        let by_prefix = named_in("CROSS_COMPILE").map(|mut words| {
            words.last_mut().into_iter().for_each(|last| *last += "gcc");
            words
        });
        match chosen.map(<[_]>::to_vec).or(by_prefix) {
            None if self.is_hosts() => native_compiler(),
            command => Compiler {
                command: command.unwrap_or_else(|| vec![self.compiler.to_owned()]),
                remedy: self.remedy,
                integer_only: integer_only(self.name),
                ..native_compiler()
            },
        }
    }

    /// The probe program, for this machine's C library.
    pub fn build(&self, compiler: &Compiler, sources: &Sources) -> Result<Vec<u8>, Error> {
        compiler.build(sources, self.folders, &FLAGS, &[])
    }

    /// The probe program as one file that needs only a kernel.
    pub fn build_static(&self, compiler: &Compiler, sources: &Sources) -> Result<Vec<u8>, Error> {
        let flags = [&FLAGS[..], &STATIC_FLAGS].concat();
        compiler.build(sources, self.folders, &flags, &[])
    }
}

pub fn native_compiler() -> Compiler {
    Compiler {
        command: named_in("CC").unwrap_or_else(|| vec!["cc".to_owned()]),
        remedy: "install gcc or clang with the C library's headers (on Debian, `apt install \
                 build-essential`), or name one in CC",
        integer_only: integer_only(env::consts::ARCH),
        ..Compiler::default()
    }
}
