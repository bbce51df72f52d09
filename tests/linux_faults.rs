//! The real Linux port, with one probe or sender swapped for a faulty one.

mod common;

use common::{assert_inconclusive, first_pair, sources};
use tpbench_datasets::{ChannelResult, Choices};

fn l1d_with(path: &str, code: &str, stall_seconds: u32) -> ChannelResult {
    let sources = sources().with(path, &format!("#include \"harness/channel.h\"\n{code}"));
    let text = format!(
        "name = 'faulty'\nport = 'linux'\nsamples = 4000\nbatch = 4000\n\
         stall_seconds = {stall_seconds}\nscenario = [{{ name = 'raw', default = true }}]"
    );
    let choices = Choices {
        channels: vec!["l1d".to_owned()],
        ..Choices::default()
    };
    first_pair(&text, &choices, &sources).channels.remove(0)
}

fn sender_that(fails: &str) -> String {
    format!(
        "#include <unistd.h>
         static void send(uint32_t symbol) {{ static int turns; (void)symbol; if (++turns > 100) {fails}; }}
         const struct tp_sender tp_sender_l1d = {{.send = send}};"
    )
}

#[test]
fn a_stalled_sender_is_inconclusive() {
    assert_inconclusive(
        &l1d_with("senders/l1d.c", &sender_that("pause()"), 8),
        "stalled",
    );
}

#[test]
fn a_dead_sender_is_inconclusive() {
    assert_inconclusive(
        &l1d_with("senders/l1d.c", &sender_that("_exit(0)"), 120),
        "stalled",
    );
}

#[test]
fn a_blind_probe_is_inconclusive() {
    let blind = "static tp_ticks measure(struct tp_switch arrival) { (void)arrival; return 42; }
                 const struct tp_probe tp_probe_l1d = {.measure = measure};";
    let result = l1d_with("probes/l1d.c", blind, 120);
    assert_eq!(result.pairing.paired, 4000);
    assert_inconclusive(&result, "blind-probe");
}

/// The probe cheats by drawing the symbols itself, so any slip in the pairing would lose bits.
#[test]
fn every_sample_is_paired_with_its_own_symbol() {
    let knowing = "#include \"harness/random.h\"
        #include \"harness/turns.h\"
        static tp_ticks measure(struct tp_switch arrival) {
            static uint32_t turn;
            (void)arrival;
            return tp_random(tp_job.seed, turn++ - TP_WARM_UP, tp_job.symbols);
        }
        const struct tp_probe tp_probe_l1d = {.measure = measure};";
    let result = l1d_with("probes/l1d.c", knowing, 120);
    assert!(result.estimate.mi_bits > 2.98, "{result:#?}");
    assert_inconclusive(&result, "silent-control");
}
