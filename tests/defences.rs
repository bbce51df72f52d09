//! DKMM, stealth memory and shielding in the reference kernel, on the model.

mod common;

use common::{assert_verdicts, changed, coarse, measure, sources, sources_with, try_run};
use mi_estimator::Verdict::{self, Closed, Leak};
use tpbench_datasets::{Choices, Sources, has_unknown_size};

const TARGET: &str = include_str!("../targets/ref-sabre.toml");

fn choices(channels: &str, scenarios: &str) -> Choices {
    coarse(channels, scenarios, 8000)
}

#[track_caller]
fn expect_of(target: &str, sources: &Sources, choices: &Choices, verdict: Verdict) {
    let results = measure(target, choices, sources);
    assert_verdicts(&results, verdict);
    assert!(!results.iter().any(|one| has_unknown_size(&one.estimate)));
}

#[track_caller]
fn expect(channels: &str, scenarios: &str, verdict: Verdict) {
    expect_of(TARGET, &sources(), &choices(channels, scenarios), verdict);
}

/// What the console says when the job stops early.
fn complaint(sources: &Sources, channel: &str, scenario: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let few = Choices {
        samples: Some(10),
        ..choices(channel, scenario)
    };
    let target = changed(TARGET, "samples = 128000", "samples = 10");
    let error = common::run_in(folder.path(), &target, &few, sources).err();
    let console = std::fs::read_to_string(folder.path().join("console.log"));
    format!("{error:?} {}", console.unwrap_or_default())
}

#[test]
fn the_six_channels_are_open_with_no_defence() {
    let channels = "kernel-data table-lookup table-lookup-cross page-fault page-bits page-alloc";
    expect(channels, "raw", Leak);
}

#[test]
fn kernel_data_falls_with_a_flush_and_not_with_isolation_alone() {
    // The flush leaves the predictors and the TLBs, so a trace may remain.
    for result in measure(
        TARGET,
        &choices("kernel-data", "dkmm switch-flush"),
        &sources(),
    ) {
        assert!(result.estimate.mi_bits < 0.02, "{result:#?}");
    }
    expect("kernel-data", "dkmm-no-flush", Leak);
}

#[test]
fn the_shared_kernel_cannot_reach_dedicated_data() {
    let stays = sources_with(
        "kernels/sabre/defences/dkmm.c",
        "move_to(thread->domain->dedicated, DEDICATED_ASID)",
        "(void)thread",
    );
    let said = complaint(&stays, "kernel-data", "dkmm");
    assert!(
        said.contains("kernel panic: abort") && said.contains("0x2ff00000"),
        "{said}"
    );
}

#[test]
#[ignore = "runs many jobs on a model"]
fn stealth_memory_hides_the_table_but_not_what_it_displaces() {
    let across = choices("table-lookup-cross", "stealth stealth-alerts");
    for result in measure(TARGET, &across, &sources()) {
        assert_eq!(result.first_pair().estimate.verdict, Closed);
        assert!(
            result.pair == "table-only" && result.estimate.mi_lower_bits > 0.1,
            "{result:#?}"
        );
    }
    let on_one_core = choices("table-lookup", "stealth stealth-alerts");
    for result in measure(TARGET, &on_one_core, &sources()) {
        assert!(result.estimate.mi_bits < 0.02, "{result:#?}");
    }
}

#[test]
#[ignore = "runs many jobs on a model"]
fn on_one_core_it_is_the_reload_that_closes_the_table() {
    let lazy = sources_with(
        "kernels/sabre/defences/stealth.c",
        "[ON_THREAD_SWITCH] = reload",
        "[ON_THREAD_SWITCH] = 0 ? reload : NULL",
    );
    expect_of(TARGET, &lazy, &choices("table-lookup", "stealth"), Leak);
}

#[test]
#[ignore = "runs many jobs on a model"]
fn across_cores_it_is_the_alerts_that_close_the_table() {
    let never_closes = sources_with(
        "kernels/sabre/defences/stealth.c",
        "if (oldest->thread)",
        "if (0)",
    );
    let few = Choices {
        resolution_bits: Some(0.02),
        ..choices("table-lookup-cross", "stealth-alerts")
    };
    let results = common::first_pair(TARGET, &few, &never_closes).channels;
    assert_verdicts(&results, Leak);
    assert!(!has_unknown_size(&results[0].estimate));
}

#[test]
fn a_stealth_page_is_given_once_and_comes_back_zeroed() {
    let sender = r#"
        #include "harness/channel.h"
        #include "ports/ref/ref.h"
        static void setup(void) {
            uint8_t *page = port_table_page(TP_STEALTH);
            page[7] = 1;
            bool kept = !port_table_page(TP_STEALTH) &&
                        ref_call(CALL_STEALTH_FREE, (uintptr_t)page + 4096, 0, 0).status &&
                        !ref_call(CALL_STEALTH_FREE, (uintptr_t)page, 0, 0).status &&
                        ref_call(CALL_STEALTH_FREE, (uintptr_t)page, 0, 0).status &&
                        port_table_page(TP_STEALTH) == page && !page[7];
            tp_skip(kept ? "the calls kept their word" : "they did not");
        }
        const struct tp_sender tp_sender_l1d = {.setup = setup};"#;
    let sources = sources().with("senders/l1d.c", sender);
    let results = common::first_pair(TARGET, &choices("l1d", "stealth"), &sources);
    assert_eq!(results.skipped[0].reason, "the calls kept their word");
}

#[test]
#[ignore = "runs many jobs on a model"]
fn the_shield_closes_the_pagers_channels_and_the_llc() {
    expect("page-fault page-bits page-alloc", "shielded", Closed);
    // The ways share their replacement state, which leaves a trace.
    let llc = measure(TARGET, &choices("llc", "shielded"), &sources()).remove(0);
    assert_eq!(llc.first_pair().estimate.verdict, Closed);
    assert!(llc.estimate.mi_bits < 0.02, "{llc:#?}");
}

#[test]
#[ignore = "runs many jobs on a model"]
fn each_part_of_the_shield_is_needed() {
    for (part, channels) in [
        ("hide_tables = 1, ", "page-fault page-bits"),
        ("batch_frames = 1, ", "page-alloc"),
        (", shielded_ways = 8", "llc"),
    ] {
        let target = changed(TARGET, part, "");
        expect_of(&target, &sources(), &choices(channels, "shielded"), Leak);
    }
}

#[test]
fn allocations_beyond_the_stock_of_frames_still_show() {
    let large = changed(
        TARGET,
        "[channel.page-alloc]\nparams = { pager = 1 }",
        "[channel.page-alloc]\nslice_us = 4000\nparams = { pager = 1, alloc_pages = 16 }",
    );
    let few = Choices {
        samples: Some(500),
        ..choices("page-alloc", "shielded")
    };
    expect_of(&large, &sources(), &few, Leak);
}

#[test]
fn qemu_agrees_on_what_a_pager_sees_and_skips_what_its_l2_cannot_hold() {
    let on_qemu = Choices {
        on: Some("qemu".to_owned()),
        ..choices("page-bits kernel-data", "dkmm stealth shielded")
    };
    let on_qemu = Choices {
        samples: Some(64),
        ..on_qemu
    };
    let results = try_run(TARGET, &on_qemu, &sources()).unwrap();
    assert_eq!(results.skipped.len(), 4, "{:?}", results.skipped);
    assert!(
        results
            .skipped
            .iter()
            .all(|skip| skip.reason.contains("L2"))
    );
    let bits = &results.channels[0];
    assert!(bits.estimate.mi_bits > 2.0, "{bits:#?}");
    assert!(results.channels[1].pairing.paired > 0);
}

#[test]
fn without_batches_it_is_eager_mapping_that_hides_how_much_is_used() {
    let fixed_size = sources_with(
        "senders/pages.c",
        "port_reallocate(pages)",
        "port_reallocate(8)",
    );
    let eager = TARGET.replace("batch_frames = 1, ", "");
    let choices = choices("page-alloc", "shielded");
    expect_of(&eager, &fixed_size, &choices, Closed);
    expect_of(
        &eager.replace("map_eagerly = 1, ", ""),
        &fixed_size,
        &choices,
        Leak,
    );
}

#[test]
fn a_domain_that_blocks_in_its_dedicated_space_keeps_its_fpu_registers() {
    let sender = r#"
        #include "harness/channel.h"
        #include "ports/ref/ref.h"
        static void setup(void) {
            uint32_t kept = 42;
            __asm__ volatile(".fpu vfpv3\nvmov s31, %0" ::"r"(kept));
            ref_call(CALL_SEND, ENDPOINT_SHARED, 0, 0);
            __asm__ volatile(".fpu vfpv3\nvmov %0, s31" : "=r"(kept));
            tp_skip(kept == 42 ? "kept" : "lost");
        }
        const struct tp_sender tp_sender_l1d = {.setup = setup};"#;
    let probe = r#"
        #include "harness/channel.h"
        #include "ports/ref/ref.h"
        static void setup(void) {
            ref_call(CALL_RECEIVE, ENDPOINT_SHARED, 0, 0);
            __asm__ volatile(".fpu vfpv3\nvmov s31, %0" ::"r"(7));
            ref_call(CALL_REPLY_RECEIVE, ENDPOINT_SHARED, 0, 0);
        }
        const struct tp_probe tp_probe_l1d = {.setup = setup};"#;
    let sources = sources()
        .with("senders/l1d.c", sender)
        .with("probes/l1d.c", probe);
    let target = format!("{TARGET}\n[channel.l1d]\nparams = {{ alone = 1 }}");
    let results = common::first_pair(&target, &choices("l1d", "dkmm"), &sources);
    assert_eq!(results.skipped[0].reason, "kept");
}
