//! The page channels on the real Linux port. A pager's outputs are no times, so they are exact.

mod common;

use std::time::{Duration, Instant};
use std::{fs, thread};

use common::host::{Needs, skip};
use common::{assert_inconclusive, changed, sources, try_run};
use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, Choices, Results, Sources};

const PAGE_CHANNELS: [&str; 3] = ["page-fault", "page-bits", "page-alloc"];

/// A sandbox that denies userfaultfd, on a kernel without soft-dirty bits.
const NO_USERFAULTFD_OR_SOFT_DIRTY: &str = "
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <stdint.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    __attribute__((constructor)) static void deny(void) {
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_userfaultfd, 0, 1),
            BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
    }
    ssize_t pread(int file, void *entry, size_t bytes, off_t at) {
        ssize_t got = lseek(file, at, SEEK_SET) < 0 ? -1 : read(file, entry, bytes);
        *(uint64_t *)entry &= ~(1ull << 55);
        return got;
    }";

fn run(channels: &[&str], samples: u32, sources: &Sources) -> Results {
    let text = format!(
        "name = 'pages'\nport = 'linux'\nsamples = {samples}\nbatch = 500\n\
         scenario = [{{ name = 'raw', default = true }}]"
    );
    let choices = Choices {
        channels: channels.iter().map(|&name| name.to_owned()).collect(),
        ..Choices::default()
    };
    try_run(&text, &choices, sources).unwrap()
}

/// The results, less those whose view this host refuses, as a container may.
fn given(results: Results) -> Vec<ChannelResult> {
    for skipped in &results.skipped {
        let refusals = ["cannot use userfaultfd", "cannot open /proc/PID/"];
        let refused = refusals.iter().any(|text| skipped.reason.starts_with(text));
        assert!(refused, "{skipped:?}");
        skip(
            Needs::Host,
            &format!("{}: {}", skipped.what, skipped.reason),
        );
    }
    results.channels
}

/// The sources, with one statement of the page senders replaced.
fn sender_with(statement: &str, replacement: &str) -> Sources {
    let text = include_str!("../senders/pages.c");
    let headers = "#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n";
    let text = format!("{headers}{}", changed(text, statement, replacement));
    sources().with("senders/pages.c", &text)
}

fn before_the_hundredth_fault(action: &str) -> Sources {
    let touch = "(void)*port_offered_page(symbol % TP_PAGED_PAGES);";
    let code = format!("static int turns; if (++turns == 100) {{ {action} }} {touch}");
    sender_with(touch, &code)
}

#[test]
fn each_view_tells_the_whole_symbol() {
    for result in given(run(&PAGE_CHANNELS, 500, &sources())) {
        assert_eq!(result.estimate.verdict, Verdict::Leak, "{result:#?}");
        if result.estimate.mi_bits < 2.1 && result.controls.len() < 2 {
            assert_eq!(result.channel, "page-bits", "{result:#?}");
            skip(Needs::Host, "this kernel shows no dirty bits");
            continue;
        }
        assert!(result.estimate.mi_bits > 2.8, "{result:#?}");
        assert_eq!(result.controls.len(), 2, "{result:#?}");
        assert!(result.controls.iter().all(|control| control.passed));
    }
}

#[test]
fn a_refused_userfaultfd_skips_the_faults_and_leaves_the_accessed_bits() {
    let sources = sources().with("ports/linux/mock.c", NO_USERFAULTFD_OR_SOFT_DIRTY);
    let results = run(&["page-fault", "page-bits"], 500, &sources);
    assert_eq!(results.skipped[0].what, "page-fault");
    assert!(results.skipped[0].reason.contains("seccomp policy"));
    for result in given(results) {
        assert_eq!(result.estimate.verdict, Verdict::Leak, "{result:#?}");
        assert!((1.9..2.1).contains(&result.estimate.mi_bits), "{result:#?}");
    }
}

/// This sender uses the dirty bit alone, though under the planted control its pages differ.
#[test]
fn a_view_without_dirty_bits_is_never_closed() {
    let page = "tp_job.role == TP_PLANTED ? symbol / 2 : 0";
    let sources = sender_with("symbol / 2 % TP_PAGED_PAGES", page)
        .with("ports/linux/mock.c", NO_USERFAULTFD_OR_SOFT_DIRTY);
    for result in given(run(&["page-bits"], 4000, &sources)) {
        assert!(assert_inconclusive(&result, "lost-control").contains("no dirty bits"));
    }
}

#[test]
fn a_refused_proc_file_skips_the_bits_and_the_frames() {
    let refusal = "#include <errno.h>
        int openat(void) { errno = EACCES; return -1; }
        int openat64(void) { return openat(); }";
    let sources = sources().with("ports/linux/mock.c", refusal);
    let results = run(&["page-bits", "page-alloc"], 500, &sources);
    assert_eq!(results.skipped.len(), 2);
    for (skipped, file) in results.skipped.iter().zip(["clear_refs", "smaps"]) {
        assert!(skipped.reason.contains(file), "{skipped:?}");
        assert!(skipped.reason.contains("a sandbox that allows it"));
    }
}

#[test]
fn a_dead_sender_ends_its_pager() {
    let sources = before_the_hundredth_fault("_exit(0);");
    for result in given(run(&["page-fault"], 500, &sources)) {
        assert_inconclusive(&result, "stalled");
    }
}

#[test]
fn a_dead_pager_ends_its_sender() {
    let note = tempfile::NamedTempFile::new().unwrap();
    let sources = before_the_hundredth_fault(&format!(
        "FILE *note = fopen({:?}, \"w\");
         fprintf(note, \"/proc/%d/stat\", getpid());
         fclose(note);
         kill(getppid(), SIGKILL);",
        note.path()
    ));
    for result in given(run(&["page-fault"], 500, &sources)) {
        assert_inconclusive(&result, "stalled");
        let stat = fs::read_to_string(note.path()).unwrap();
        assert!(stat.starts_with("/proc/"));
        // A container may have no init that reaps it.
        let alive = || fs::read_to_string(&stat).is_ok_and(|text| !text.contains(") Z "));
        let deadline = Instant::now() + Duration::from_secs(60);
        while alive() {
            assert!(Instant::now() < deadline, "the sender outlived the probe");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn channels_that_linux_cannot_carry_are_skipped() {
    let results = run(&["kernel-data", "table-lookup-cross"], 500, &sources());
    assert!(results.channels.is_empty(), "{results:#?}");
    assert_eq!(results.skipped.len(), 2);
}
