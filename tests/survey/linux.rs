//! The Linux port on kernels that are set up otherwise than this one.

use std::fs;
use std::process::Command;

use crate::common::host::{BINARY, Needs, has, skip};
use crate::common::{changed, sources, sources_with};
use crate::{evaluated, probing};

#[test]
fn ibpb_is_skipped_where_the_request_turns_on_only_stibp() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("spectre_v2");
    let granting = changed(
        include_str!("../../ports/linux/mitigations.c"),
        "#include <sys/prctl.h>",
        "static int prctl(int option, ...) { (void)option; return 1 | 1 << 2; }",
    );
    let text = granting.replace(
        "/sys/devices/system/cpu/vulnerabilities/spectre_v2",
        state.to_str().unwrap(),
    );
    for (line, runs) in [
        ("Mitigation: Retpolines; STIBP: conditional", false),
        ("Vulnerable, IBPB: disabled, STIBP: forced", false),
        ("Mitigation: Retpolines; IBPB: conditional; IBRS_FW", true),
        ("Mitigation: IBRS, IBPB: always-on, STIBP: forced", true),
    ] {
        fs::write(&state, line).unwrap();
        let results = probing(
            "ibpb",
            "",
            sources().with("ports/linux/mitigations.c", &text),
        );
        assert_eq!(results.skipped.is_empty(), runs, "{line}");
    }
}

#[test]
fn a_buffer_starts_at_a_huge_page_of_the_kernels_size() {
    let folder = tempfile::tempdir().unwrap();
    let size = folder.path().join("hpage_pmd_size");
    fs::write(&size, "33554432\n").unwrap();
    let sources = sources_with(
        "ports/linux/memory.c",
        "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size",
        size.to_str().unwrap(),
    );
    let statements = "uintptr_t bits = 0;
        for (int buffer = 0; buffer < 4; buffer++) bits |= (uintptr_t)tp_memory(4096, TP_CONTIGUOUS)";
    assert_eq!(evaluated(statements, "bits % 33554432", sources), 0);
}

/// The setting belongs to a namespace of process ids, so this changes no other process's.
#[test]
fn the_probes_run_where_a_memfd_is_not_executable_by_default() {
    if !has("unshare") {
        return;
    }
    let confined = |command: &str| {
        let script = format!("echo 1 >/proc/sys/vm/memfd_noexec && {command}");
        let mut unshare = Command::new("unshare");
        unshare.args([
            "--pid",
            "--fork",
            "--mount-proc",
            "sh",
            "-c",
            &script,
            BINARY,
        ]);
        unshare.output()
    };
    if !confined("true").is_ok_and(|output| output.status.success()) {
        return skip(
            Needs::Host,
            "setting vm.memfd_noexec needs root, a namespace and Linux 6.3",
        );
    }
    let output = confined("\"$0\" doctor").unwrap();
    assert!(output.status.success(), "{output:?}");
}
