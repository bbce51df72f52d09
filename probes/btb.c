/* Times a run of jumps that half fills the branch target buffer (section 5.3.2 of the paper). */
#include "harness/code.h"

#define PASSES 2
/* The harness's own few indirect jumps could take every entry of half so small a buffer. */
#define MOST_ENTRIES_TO_FILL 8

static const void *code;

static void setup(void) {
    size_t entries = tp_known(tp_job.geometry.btb_entries, "the size of the BTB is unknown");
    code = tp_run_of_jumps(entries <= MOST_ENTRIES_TO_FILL ? entries : entries / 2);
}

static void prime(void) {
    for (int pass = 0; pass < PASSES; pass++)
        arch_call(code, false);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_time_call(code, false);
}

const struct tp_probe tp_probe_btb = {
    .needs = TP_CAN_EXECUTE, .setup = setup, .prime = prime, .measure = measure};
