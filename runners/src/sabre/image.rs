//! A boot image for the Sabre, and the plan that is written into it.

use std::env;

use sha2::{Digest, Sha256};

use crate::Error;
use crate::compiler::{Compiler, named_in};

/// What stands in the room for the plan until one is written there.
const PLAN_MARK: &[u8] = b"tpbench: no plan has been written here";
/// Room for one job.
pub(crate) const JOB_BYTES: usize = 2048;

const FLAGS: [&str; 10] = [
    "-mcpu=cortex-a9",
    "-marm",
    "-mfloat-abi=soft",
    // The kernel starts with the MMU off, where those fault.
    "-mno-unaligned-access",
    "-ffreestanding",
    "-fno-pie",
    "-fno-stack-protector",
    "-nostdlib",
    "-static",
    "-Wl,-z,max-page-size=4096,--build-id=none,--strip-all",
];

const FLOATING: &[&str] = &["-mfloat-abi=softfp", "-mfpu=vfpv3"];

pub(crate) struct Image {
    bytes: Vec<u8>,
    plan_at: usize,
    plan_bytes: usize,
    /// The first line of the compiler's `--version`.
    pub compiler: String,
}

pub(super) fn cross_compiler() -> Compiler {
    match env::var("CROSS_COMPILE")
        .ok()
        .filter(|prefix| !prefix.is_empty())
    {
        Some(prefix) => Compiler {
            command: vec![format!("{prefix}gcc")],
            extra: &[],
            floating: FLOATING,
            remedy: "CROSS_COMPILE must be the prefix of a gcc for 32-bit Arm, such as \
                     arm-none-eabi- (on Debian, `apt install gcc-arm-none-eabi`); unset it to use clang",
        },
        None => {
            let command = named_in("CLANG").unwrap_or_else(|| vec!["clang".to_owned()]);
            Compiler {
                command,
                extra: &["--target=armv7a-none-eabi", "-fuse-ld=lld"],
                floating: FLOATING,
                remedy: "install clang and lld (on Debian, `apt install clang lld`), or \
                         gcc-arm-none-eabi and set CROSS_COMPILE=arm-none-eabi-",
            }
        }
    }
}

/// The cross compiler's flags, with these.
pub(super) fn flags<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&FLAGS, more].concat()
}

impl Image {
    /// Takes a linked image, whose room for the plan is `plan_bytes` long.
    pub fn new(bytes: Vec<u8>, plan_bytes: usize, compiler: &Compiler) -> Result<Self, Error> {
        let plan_at = bytes
            .windows(plan_bytes)
            .position(|room| room.starts_with(PLAN_MARK))
            .ok_or_else(|| {
                Error::target("the linker left no room for the plan", compiler.remedy)
            })?;
        Ok(Self {
            bytes,
            plan_at,
            plan_bytes,
            compiler: compiler.version()?,
        })
    }

    /// Of the image with no plan in it.
    pub fn sha256(&self) -> String {
        format!("{:x}", Sha256::digest(&self.bytes))
    }

    pub fn with_plan(&self, job: &str) -> Result<Vec<u8>, Error> {
        if job.len() >= self.plan_bytes {
            let message = format!("a job of {} bytes does not fit in the image", job.len());
            return Err(Error::usage(
                message,
                "give fewer `params` in the target file",
            ));
        }
        let mut bytes = self.bytes.clone();
        let room = &mut bytes[self.plan_at..][..self.plan_bytes];
        room.fill(0);
        room[..job.len()].copy_from_slice(job.as_bytes());
        Ok(bytes)
    }
}
