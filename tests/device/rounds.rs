//! The choice of a counter, and samples that sum several rounds, with probes whose outputs are known.

use mi_estimator::Verdict;
use tpbench_datasets::{ChannelResult, Choices};

use crate::common::{assert_inconclusive, sources, try_run};
use crate::{HOST, SIZES};

/// It tells the probe its symbol through a page that both map.
const SENDER: &str = "#include \"harness/channel.h\"
    #include <sys/mman.h>
    volatile uint32_t *sent;
    __attribute__((constructor)) static void map(void) {
        sent = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    }
    static void send(uint32_t symbol) { *sent = symbol; }
    const struct tp_sender tp_sender_l1d = {.send = send};";

fn in_three_rounds(output: &str) -> ChannelResult {
    let probe = format!(
        "#include \"harness/channel.h\"
        extern volatile uint32_t *sent;
        unsigned round_number;
        static tp_ticks measure(struct tp_switch arrival) {{ (void)arrival; return {output}; }}
        const struct tp_probe tp_probe_l1d = {{.measure = measure}};"
    );
    let sources = sources()
        .with("probes/l1d.c", &probe)
        .with("senders/l1d.c", SENDER);
    let file = file("rounds = 3\ncounter = 'clock_gettime'", 16_000);
    crate::common::first_pair(&file, &l1d(), &sources)
        .channels
        .remove(0)
}

fn file(keys: &str, samples: u32) -> String {
    format!(
        "name = 'rounds'\nport = 'linux'\nsamples = {samples}\nbatch = 4000\n\
         [[scenario]]\nname = 'raw'\ndefault = true\n\
         [device]\narchitecture = '{HOST}'\nrun = ['{{local}}']\n{keys}\n{SIZES}"
    )
}

fn l1d() -> Choices {
    Choices {
        channels: vec!["l1d".to_owned()],
        ..Choices::default()
    }
}

#[test]
fn every_round_of_a_sample_counts_and_a_blind_probe_closes_nothing() {
    // Each round shows one bit of the symbol, so only their sum shows all three.
    let result = in_three_rounds("*sent & 1 << round_number++ % 3");
    assert_eq!(result.estimate.verdict, Verdict::Leak);
    assert!(result.estimate.mi_bits > 2.95, "{result:#?}");
    assert!(result.controls.iter().all(|control| control.passed));
    assert_eq!(result.facts["rounds"], 3);

    assert_inconclusive(&in_three_rounds("0"), "blind-probe");
}

#[test]
fn counters_that_trap_or_stand_still_are_passed_over() {
    let counters = "#include \"arch/counters.h\"
        #include <signal.h>
        #include <time.h>
        static tp_ticks trap(void) { return (tp_ticks)raise(SIGILL); }
        static tp_ticks still(void) { return 7; }
        static tp_ticks narrow(void) {
            struct timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
            return (uint32_t)(now.tv_sec * 1000000000ull + now.tv_nsec);
        }
        const struct arch_counter arch_counters[] = {
            {.name = \"trap\", .read = trap},
            {.name = \"still\", .read = still},
            {.name = \"pmccntr\", .read = narrow, .per_core = true, .narrow = true},
            {0}};";
    let folder = HOST.replace("armv7", "arm-linux");
    let sources = sources().with(&format!("arch/{folder}/counters.c"), counters);
    let results = try_run(&file("", 64), &l1d(), &sources).unwrap();
    assert_eq!(results.target.platform.timer.name, "pmccntr");
    assert_eq!(results.channels[0].pairing.paired, 64);
}
