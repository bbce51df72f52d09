//! Sizes that a machine states, and those that the probes get.

use std::collections::BTreeMap;

use tpbench_datasets::Sources;
use tpbench_runners::resume;

use crate::common::host::{Needs, skip};
use crate::common::{changed, coarse, sources, try_run};
use crate::{LINUX, evaluated, opened, simulated, surveyed};

const UNDERSTATED: &str = "STATED 16, 8, 256, 32";

fn measured(sources: &Sources) -> BTreeMap<String, u64> {
    let mut sizes = surveyed(LINUX, sources).platform.geometry;
    sizes.retain(|key, _| key.ends_with("_measured"));
    sizes
}

#[test]
fn each_understated_size_is_measured() {
    let expected = [
        ("l1d_bytes_measured", 32 << 10),
        ("l1i_bytes_measured", 32 << 10),
        ("l2_bytes_measured", 1 << 20),
        ("llc_bytes_measured", 1 << 20),
        ("tlb_entries_measured", 1024),
    ];
    assert_eq!(
        measured(&simulated(&[UNDERSTATED, "BUSY true"])),
        expected.map(|(key, size)| (key.to_owned(), size)).into()
    );
}

#[test]
fn true_or_overstated_sizes_stand_on_a_busy_machine() {
    for stated in ["STATED 32, 32, 1024, 1024", "STATED 64, 64, 4096, 2048"] {
        assert_eq!(measured(&simulated(&[stated, "BUSY true"])), [].into());
    }
}

#[test]
fn probes_get_the_measured_size_and_runs_are_compared_by_the_stated_one() {
    let telling = "#include \"harness/channel.h\"
        static void setup(void) {
            tp_skip(tp_job.geometry.l2.bytes == 1 << 20 ? \"measured\" : \"stated\");
        }
        const struct tp_probe tp_probe_l2 = {.setup = setup};";
    let sources = simulated(&[UNDERSTATED]).with("probes/l2.c", telling);
    let results = crate::common::first_pair(LINUX, &coarse("l2", "raw", 16), &sources);
    assert_eq!(results.skipped[0].reason, "measured");
    assert_eq!(results.target.platform.geometry["l2_bytes"], 256 << 10);

    let mut unnoticed = results.clone();
    (unnoticed.target.platform.geometry).retain(|key, _| !key.ends_with("_measured"));
    assert_eq!(results.difference_from(&unnoticed), None);
}

#[test]
fn a_resumed_run_takes_a_far_larger_count_of_entries_and_repeats_what_was_built_on_it() {
    let sources = simulated(&["STATED 32, 32, 1024, 1024"]);
    let mut results = try_run(LINUX, &coarse("flush-offline", "raw", 16), &sources).unwrap();
    for channel in ["tlb", "mine"] {
        let mut result = results.channels[0].clone();
        (result.channel, result.own) = (channel.to_owned(), channel == "mine");
        results.channels.push(result);
    }
    assert!(
        resume(&mut opened(LINUX, &sources), &mut results)
            .unwrap()
            .is_empty()
    );

    (results.target.platform.geometry).insert("tlb_entries".to_owned(), 128);
    let reasons = resume(&mut opened(LINUX, &sources), &mut results).unwrap();
    let geometry = &results.target.platform.geometry;
    assert_eq!(geometry["tlb_entries_measured"], 1024);
    let kept: Vec<_> = results.channels.iter().map(|own| &own.channel).collect();
    assert_eq!(kept, ["flush-offline"]);
    assert_eq!(
        reasons[0],
        "tlb in raw is measured again, because the survey now finds tlb_entries=1024"
    );
}

#[test]
fn zen_5_counts_its_tlb_in_32s() {
    if !cfg!(target_arch = "x86_64") {
        return skip(Needs::Host, "this test and tests/mastik.rs need x86-64");
    }
    for (features, entries) in [(0, 128), (1 << 14, 4096)] {
        let cpuid = changed(
            include_str!("../../arch/x86_64/cpuid.c"),
            "#include <cpuid.h>",
            &format!(
                "#define __get_cpuid_count(number, subleaf, a, b, c, d) ((void)(subleaf), \
                 *(a) = (number) == 0x80000021 ? {features} : 0, \
                 *(b) = (number) == 0x80000006 ? 128 << 16 : 0)"
            ),
        );
        let target = surveyed(LINUX, &sources().with("arch/x86_64/cpuid.c", &cpuid));
        assert_eq!(target.platform.geometry["tlb_entries"], entries);
    }
}

#[test]
fn large_pages_leave_the_rings_of_l2_and_llc_their_lines() {
    for (channel, lines) in [("l2", 8 * 96), ("llc", 64)] {
        let grid = changed(
            include_str!("../../harness/grid.c"),
            "    size_t lines = grid.rows * grid.columns;",
            &format!(
                "size_t lines = grid.rows * grid.columns;
                 tp_skip(lines == {lines} ? \"all\" : \"fewer\");"
            ),
        );
        let machine = changed(include_str!("walk.c"), "= 4096", "= 65536");
        let sources =
            (simulated(&[]).with("harness/walk.c", &machine)).with("harness/grid.c", &grid);
        let results = crate::common::first_pair(LINUX, &coarse(channel, "raw", 16), &sources);
        // A machine with one core has none for the sender of `llc`.
        if channel == "l2" || results.target.platform.cores.len() > 1 {
            assert_eq!(results.skipped[0].reason, "all", "{channel}");
        } else {
            skip(Needs::Host, "llc needs a second core");
        }
    }
}

#[test]
fn the_walk_that_sizes_the_tlb_takes_no_memory_for_its_pages() {
    let statements = "struct rusage before, after;
        getrusage(RUSAGE_SELF, &before);
        const volatile uint8_t *pages = port_blank_pages(512 << 20);
        for (size_t at = 0; at < 512 << 20; at += 65536) (void)pages[at];
        getrusage(RUSAGE_SELF, &after)";
    let kib = evaluated(statements, "after.ru_maxrss - before.ru_maxrss", sources());
    assert!(kib < 16 << 10, "{kib} KiB");
}
