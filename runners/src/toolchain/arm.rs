//! The compiler for the Sabre, and its flags.

use std::env;

use super::compiler::Compiler;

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
    "-Wl,-z,max-page-size=4096,--build-id=none",
];

const FLOATING: &[&str] = &["-mfloat-abi=softfp", "-mfpu=vfpv3"];

pub fn cross_prefix() -> Option<String> {
    env::var("CROSS_COMPILE").ok().filter(|own| !own.is_empty())
}

pub fn cross_compiler() -> Compiler {
    match cross_prefix() {
        Some(prefix) => Compiler {
            command: vec![format!("{prefix}gcc")],
            floating: FLOATING,
            remedy: "CROSS_COMPILE must be the prefix of a gcc for 32-bit Arm, such as \
                     arm-none-eabi- (on Debian, `apt install gcc-arm-none-eabi`); unset it to use clang",
            ..Compiler::default()
        },
        None => Compiler {
            floating: FLOATING,
            remedy: "install clang and lld (on Debian, `apt install clang lld`), or \
                         gcc-arm-none-eabi and set CROSS_COMPILE=arm-none-eabi-",
            ..Compiler::clang(&["--target=armv7a-none-eabi", "-fuse-ld=lld"])
        },
    }
}

/// The cross compiler's flags, with these.
pub fn flags<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&FLAGS, &["-Wl,--strip-all"][..], more].concat()
}

pub fn flags_with_symbols<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&FLAGS, more].concat()
}
