//! `tpbench port new` and `tpbench port export`.

use std::fs;
use std::process::Command;

use crate::common::host::has;
use crate::lab::{Lab, PORT, edited};

const EXPORT: &str = "port export out --isa riscv64";

#[test]
fn a_skeleton_compiles_and_says_what_to_write() {
    let lab = Lab::empty();
    lab.run("port new mine", 0);
    let quick = [["\"../port.c\"", "\"../port.c\", \"-O0\""]];
    let target = edited(&lab.read("mine/target.toml"), &quick);
    lab.write("mine/target.toml", &target);
    let said = lab.run("port check --target mine/target.toml", 4);
    assert!(
        said.out.contains("port.c is still a skeleton"),
        "{}",
        said.out
    );

    lab.write("mine/port.c", "mine");
    assert!(lab.run("port new mine", 2).err.contains("exists"));
    assert_eq!(lab.read("mine/port.c"), "mine");
}

#[test]
fn an_export_replaces_only_its_own_files() {
    let lab = Lab::empty();
    lab.run(EXPORT, 0);
    let time = || lab.path("out/harness/job.c").metadata().unwrap().modified();
    let written = time().unwrap();
    lab.write("out/mine.c", "mine");
    lab.run("port export out --isa aarch64 --no-fpu", 0);
    assert_eq!(time().unwrap(), written);
    assert_eq!(lab.read("out/mine.c"), "mine");
    assert!(!lab.path("out/arch/riscv64/timed.S").exists());
    assert!(!lab.read("out/sources.txt").contains("fft"));

    lab.write("out/harness/job.c", "changed");
    assert!(lab.run(EXPORT, 2).err.contains("harness/job.c"));
    assert_eq!(lab.read("out/harness/job.c"), "changed");
    assert!(!lab.path("out/arch/riscv64/timed.S").exists());

    fs::create_dir(lab.path("theirs")).unwrap();
    lab.write("theirs/flags.txt", "mine");
    lab.run("port export theirs --isa arm", 2);
    assert_eq!(lab.read("theirs/flags.txt"), "mine");
}

/// The compiler refuses any floating-point type under `-mgeneral-regs-only`.
#[test]
fn an_export_without_an_fpu_runs_what_it_can() {
    let lab = Lab::empty();
    lab.write("port.c", PORT);
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
    let edits = [
        ["\"hardware\"", "\"untimed\""],
        [
            "probe_core = 0",
            &format!("probe_core = {core}\nfpu = false"),
        ],
        ["\"x86_64\"", &format!("{:?}", std::env::consts::ARCH)],
        [
            "\"../port.c\"",
            "\"../port.c\", \"-O0\", \"-mgeneral-regs-only\"",
        ],
    ];
    let target = include_str!("../../examples/ports/posix/target.toml");
    lab.write("t.toml", &edited(target, &edits));
    lab.run("run --target t.toml --benchmark splash --out run", 0);
    let results = lab.results("run");
    assert_eq!(results["overheads"][0]["variant"], "radix");
    let skipped = results["skipped"].to_string();
    assert_eq!(skipped.matches("needs an FPU").count(), 5, "{skipped}");
}

#[test]
fn an_export_needs_no_c_library_and_no_fpu() {
    if !has("clang") {
        return;
    }
    let lab = Lab::empty();
    for (isa, target) in [
        ("riscv64", "--target=riscv64-none-elf -march=rv64imac"),
        ("aarch64", "--target=aarch64-none-elf -march=armv8-a+nofp"),
        ("arm", "--target=armv7a-none-eabi -mfloat-abi=soft"),
    ] {
        lab.run(&format!("port export {isa} --isa {isa} --no-fpu"), 0);
        let flags = "@flags.txt @sources.txt -O0 -ffreestanding -nostdlibinc -w -c";
        let mut clang = Command::new("clang");
        clang.args(target.split(' ')).args(flags.split(' '));
        let status = clang.current_dir(lab.path(isa)).status().unwrap();
        assert!(status.success(), "{isa}");
    }
}
