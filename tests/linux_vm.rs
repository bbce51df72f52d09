//! `linux-vm`. The tests that boot take their kernels from `TPBENCH_TEST_KERNEL` and
//! `TPBENCH_TEST_KERNEL_ARM64`, and say when they cannot.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use common::host::{Needs, eventually, has, path_from, tpbench_in};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

const QEMU: &str = "qemu-system-x86_64";
const RUN: &str = "run --target vm.toml --kernel vmlinuz --out run";

/// The header of an x86-64 kernel, with nothing behind it that could boot.
fn hollow_kernel() -> Vec<u8> {
    let mut image = vec![0; 4096];
    image[0x202..0x206].copy_from_slice(b"HdrS");
    image[0x236] = 1;
    image
}

/// A folder with a kernel, and a target file that adds `text` to `linux-vm`.
struct Desk(TempDir);

impl Desk {
    fn new(kernel: &[u8], text: &str) -> Self {
        let desk = Self(tempdir().unwrap());
        fs::write(desk.path("vmlinuz"), kernel).unwrap();
        let text = format!("extends = 'linux-vm'\nname = 'vm'\n{text}");
        fs::write(desk.path("vm.toml"), text).unwrap();
        desk
    }

    fn with_real_kernel(text: &str) -> Option<Self> {
        let path = path_from(
            "TPBENCH_TEST_KERNEL",
            Needs::Package,
            "an x86-64 Linux kernel",
        )?;
        has(QEMU).then(|| Self::new(&fs::read(path).unwrap(), text))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes `./qemu`, which notes each of its processes and their accelerator, then runs `script`.
    fn stand_in(self, script: &str) -> Self {
        let text = format!(
            "#!/bin/bash\n[ $1 = --version ] && exec echo QEMU\necho $$ $2 >> started\n{script}\n"
        );
        // A file that this process wrote could still be open in another test's child, and so busy.
        fs::write(self.path("script"), text).unwrap();
        fs::set_permissions(self.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut copy = Command::new("cp");
        assert!(
            (copy
                .args(["script", "qemu"])
                .current_dir(self.0.path())
                .status())
            .unwrap()
            .success()
        );
        self
    }

    /// Each process of `./qemu`, and its accelerator.
    fn started(&self) -> Vec<(String, String)> {
        let text = fs::read_to_string(self.path("started")).unwrap_or_default();
        let pairs = text.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(id, how)| (id.into(), how.into())).collect()
    }

    fn accelerators(&self) -> Vec<String> {
        self.started().into_iter().map(|(_, how)| how).collect()
    }

    fn no_qemu_runs(&self) -> bool {
        self.started().iter().all(|(id, _)| {
            let status = fs::read_to_string(Path::new("/proc").join(id).join("status"));
            status.ok().is_none_or(|status| status.contains("(zombie)"))
        })
    }

    fn tpbench(&self, command: &str) -> Command {
        let mut tpbench = tpbench_in(&self.0, command);
        tpbench.env("CC", "cc -Werror");
        tpbench
    }

    /// What a command that ends with this code printed as errors and warnings.
    fn ends(&self, code: i32, command: &str) -> String {
        let output = self.tpbench(command).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(code), "{command}: {said}");
        assert!(self.no_qemu_runs());
        said.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn refuses(&self, code: i32, command: &str, cause: &str) {
        let said = self.ends(code, command);
        assert!(said.contains(cause), "{said}");
        assert!(!self.path("run").exists());
    }

    fn results(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("run/results.json")).unwrap()).unwrap()
    }
}

#[test]
fn the_probes_are_tuned_as_on_the_host() {
    let tuning = |text: &'static str| text.split_once("\n[channel.").unwrap().1;
    assert!(
        tuning(include_str!("../targets/linux-vm.toml"))
            == tuning(include_str!("../targets/linux.toml")),
        "copy the channels and benchmarks of targets/linux.toml to targets/linux-vm.toml"
    );
}

#[test]
fn a_missing_or_bad_kernel_is_refused() {
    let changed = |at: usize, byte: u8| {
        let mut image = hollow_kernel();
        image[at] = byte;
        image
    };
    for (image, cause) in [
        (Vec::new(), "no header of a Linux kernel"),
        (b"\x1f\x8b\x08".to_vec(), "decompress it"),
        (b"\x7fELF".to_vec(), "an ELF file"),
        (hollow_kernel()[..0x210].to_vec(), "shorter than its header"),
        (changed(0x1f6, 1), "shorter than its header"),
        (changed(0x236, 0), "32-bit"),
    ] {
        Desk::new(&image, "").refuses(2, RUN, cause);
    }
    let desk = Desk::new(&[], "");
    desk.refuses(2, "run --target linux-vm", "needs a kernel");
    desk.refuses(
        2,
        "run --target linux-vm --kernel none",
        "cannot read the kernel",
    );
    desk.refuses(
        2,
        "run --target linux-vm --kernel .",
        "not an ordinary file",
    );
}

#[test]
fn settings_that_would_be_ignored_are_refused() {
    let scenario = |line: &str| format!("[[scenario]]\nname = 'own'\ncommand_line = {line}");
    for (text, cause) in [
        (scenario("'quiet -- pti=on'"), "has `--`"),
        (scenario("\"quiet\\npti=on\""), "one line"),
        (scenario("'a=\"b pti=on'"), "not closed"),
        (scenario(&format!("'{}'", "a".repeat(901))), "longer than"),
        ("port = 'linux'".to_owned(), "only the linux-vm port"),
        ("timing = 'hardware'".to_owned(), "`accelerator`"),
    ] {
        Desk::new(&hollow_kernel(), &text).refuses(2, RUN, cause);
    }
    let desk = Desk::new(&hollow_kernel(), "[vm]\naccelerator = 'kvm'");
    desk.refuses(2, &format!("{RUN} --on qemu"), "software emulation");
    desk.refuses(2, &format!("{RUN} --on model"), "only under QEMU");
}

#[test]
fn a_qemu_that_is_missing_or_fails_is_named() {
    let desk = Desk::new(&hollow_kernel(), "[vm]\nqemu = './qemu'");
    desk.refuses(4, RUN, "apt install qemu-system-x86");
    let desk = desk.stand_in("echo no such machine >&2");
    desk.refuses(4, RUN, "QEMU said \"no such machine\"");
    assert_eq!(desk.accelerators(), ["kvm", "tcg"]);

    let desk = Desk::new(
        &hollow_kernel(),
        "[vm]\nqemu = './qemu'\naccelerator = 'kvm'",
    );
    let desk = desk.stand_in("exit 1");
    desk.refuses(4, RUN, "under KVM");
    assert_eq!(desk.accelerators(), ["kvm"]);
}

#[test]
fn a_kernel_that_never_prints_is_given_up() {
    if has(QEMU) {
        let text = "[vm]\nqemu = './qemu'\naccelerator = 'tcg'\nboot_seconds = 2";
        let desk = Desk::new(&hollow_kernel(), text).stand_in(&format!("exec {QEMU} \"$@\""));
        desk.refuses(4, RUN, "cannot boot `raw`");
        assert_eq!(desk.accelerators(), ["tcg"]);
    }
}

#[test]
fn a_kernel_that_chatters_does_not_hide_a_stall() {
    let text = "stall_seconds = 1\n[vm]\nqemu = './qemu'\naccelerator = 'tcg'";
    for chatter in ["echo '[ 1.0] serial@0: ~'", "echo", "printf ."] {
        let desk = Desk::new(&hollow_kernel(), text).stand_in(&format!(
            r#"[[ $* =~ monitor,fd=([0-9]+) ]] && monitor=${{BASH_REMATCH[1]}}
            while read -r -u $monitor; do echo '{{"return": []}}' >&$monitor; done >&- &
            echo '@tpa ready'
            for i in {{1..300}}; do {chatter}; sleep 0.1; done"#
        ));
        desk.refuses(4, RUN, "no answer came in 1 s");
    }
}

#[test]
fn qemu_ends_when_tpbench_is_killed() {
    let text = "[vm]\nqemu = './qemu'\nboot_seconds = 600";
    let desk = Desk::new(&hollow_kernel(), text).stand_in("exec sleep 100");
    let mut tpbench = desk.tpbench(RUN).stderr(Stdio::null()).spawn().unwrap();
    let runs = eventually(|| !desk.no_qemu_runs());
    tpbench.kill().unwrap();
    tpbench.wait().unwrap();
    assert!(runs && eventually(|| desk.no_qemu_runs()));
}

#[test]
fn a_panic_is_quoted() {
    // It then unpacks no initramfs, and finds no root.
    let text = "[vm]\naccelerator = 'tcg'\nboot_seconds = 120\n\
                [[scenario]]\nname = 'raw'\ndefault = true\ncommand_line = 'initcall_blacklist=populate_rootfs'";
    if let Some(desk) = Desk::with_real_kernel(text) {
        desk.refuses(4, RUN, "the kernel panicked (");
    }
}

#[test]
fn an_arm64_kernel_runs_cross_built_probes() {
    let Some(path) = path_from(
        "TPBENCH_TEST_KERNEL_ARM64",
        Needs::Package,
        "an arm64 Linux kernel",
    ) else {
        return;
    };
    if !has("qemu-system-aarch64") || !has("aarch64-linux-gnu-gcc") {
        return;
    }
    let text = "stall_seconds = 600\n[vm]\naccelerator = 'tcg'\nboot_seconds = 300";
    let desk = Desk::new(&fs::read(path).unwrap(), text);
    desk.ends(0, &format!("{RUN} --channel l1d --scenario raw"));
    let results = desk.results();
    assert_eq!(results["target"]["platform"]["architecture"], "aarch64");
    assert_eq!(results["target"]["timing"], "untimed");
    assert_eq!(results["channels"][0]["pairing"]["paired"], 32);
    desk.ends(0, "verify run");
}

#[test]
fn two_command_lines_come_out_side_by_side_after_a_fallback() {
    let text = "[vm]\nqemu = './qemu'\nboot_seconds = 120\n\
                [[scenario]]\nname = 'mitigated'\ndefault = true\n\
                command_line = 'mistyped=<b> ignore_loglevel tp_printk trace_event=sched_process_fork'";
    let Some(desk) = Desk::with_real_kernel(text) else {
        return;
    };
    let desk = desk.stand_in(&format!("[ $2 = kvm ] && exit 1\nexec {QEMU} \"$@\""));
    let said = desk.ends(0, &format!("{RUN} --channel l1d --benchmark ipc --runs 2"));
    assert!(said.contains("fell back to software emulation"), "{said}");
    // One boot of each command line serves every job, although their trials alternate.
    assert_eq!(desk.accelerators(), ["kvm", "tcg", "tcg"]);

    let results = desk.results();
    assert_eq!(results["target"]["timing"], "untimed");
    assert_eq!(results["overheads"].as_array().unwrap().len(), 4);
    for at in 0..2 {
        assert_eq!(results["channels"][at]["pairing"]["paired"], 32);
        assert_eq!(
            results["channels"][at]["estimate"]["verdict"],
            "inconclusive"
        );
    }
    let boots = &results["target"]["platform"]["boots"];
    let spectre = |at: usize| boots[at]["mitigations"]["spectre_v1"].as_str().unwrap();
    assert!(spectre(0).starts_with("Vulnerable") && spectre(1).starts_with("Mitigation"));
    let page = fs::read_to_string(desk.path("run/report.html")).unwrap();
    assert!(page.contains("<td>mitigations=off</td><td>mistyped=&lt;b&gt; ignore_loglevel "));
    assert!(page.contains(&format!("<td>{}</td><td>{}</td>", spectre(0), spectre(1))));
    assert!(
        results["target"]["notes"]
            .to_string()
            .contains("`mistyped=<b>`")
    );
    // That command line has the kernel print at every fork, unless init silences it.
    let console = fs::read_to_string(desk.path("run/console.log")).unwrap();
    assert!(console.contains("@tp1 ") && !console.contains("sched_process_fork"));
    desk.ends(0, "verify run");

    // The choice was stored, so KVM is not tried again.
    fs::remove_file(desk.path("started")).unwrap();
    fs::remove_file(
        desk.path("run")
            .join(results["channels"][0]["samples_file"].as_str().unwrap()),
    )
    .unwrap();
    desk.ends(0, "run --resume --out run");
    assert_eq!(desk.accelerators(), ["tcg", "tcg"]);
    assert_eq!(desk.results()["target"], results["target"]);
    desk.ends(0, "verify run");
}

/// An emulator stands in for KVM, so this shows the pinning and the batches. The survey sees it.
#[test]
fn where_the_trial_boot_works_the_run_is_pinned() {
    let text = "batch = 50\nsamples = 200\nstall_seconds = 600\n\
                [vm]\nqemu = './qemu'\nboot_seconds = 120\ntrial_seconds = 120";
    let Some(desk) = Desk::with_real_kernel(text) else {
        return;
    };
    let desk = desk.stand_in(&format!(
        "shift 4\nexec {QEMU} -accel tcg -cpu max,model-id=mock -name debug-threads=on \"$@\""
    ));
    let command = format!("{RUN} --channel l1d --scenario raw --samples 200 --all-samples");
    let mut tpbench = desk
        .tpbench(&command)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let pins = || {
        let (id, _) = desk.started().into_iter().nth(1)?;
        let threads = fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
        let states =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        let pin = |status: String| {
            let cores = status
                .lines()
                .find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
            cores?.trim().parse::<u64>().ok()
        };
        let pins: Option<Vec<_>> = states
            .filter(|status| status.contains("\tCPU "))
            .map(pin)
            .collect();
        pins.filter(|pins| !pins.is_empty())
    };
    let pinned = eventually(|| pins().is_some()).then(pins).flatten();
    assert!(tpbench.wait().unwrap().success() && desk.no_qemu_runs());

    let results = desk.results();
    assert_eq!(results["target"]["timing"], "untimed");
    assert_eq!(
        results["target"]["platform"]["cores"][0],
        *pinned.unwrap().last().unwrap()
    );
    assert_eq!(results["channels"][0]["pairing"]["paired"], 200);
    desk.ends(0, "verify run");
}
