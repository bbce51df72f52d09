/* The worst cost of a flush: its own time, and the misses after it (section 5.2 of the paper). */
#include "workloads/footprint.h"

/* Replacement may be random, so one pass does not fill a cache. */
#define PASSES 8

static const struct tp_operation *flush;
static struct tp_footprint footprint;

static void setup(void) {
    flush = tp_operation();
    if (tp_param_is("operation", "flush-full")) {
        tp_footprint_add_data(&footprint, tp_job.geometry.llc);
    } else {
        tp_footprint_add_data(&footprint, tp_job.geometry.l1d);
        tp_footprint_add_code(&footprint, tp_job.geometry.l1i);
    }
}

static tp_ticks time_direct(void) {
    for (int pass = 0; pass < PASSES; pass++)
        tp_footprint_dirty(&footprint);
    tp_ticks start = port_now();
    flush->run();
    return port_now() - start;
}

static tp_ticks time_use(void) {
    tp_ticks start = port_now();
    tp_footprint_use(&footprint);
    return port_now() - start;
}

static tp_ticks time_indirect(void) {
    tp_ticks warm = 0;
    for (int pass = 0; pass < PASSES; pass++)
        warm = time_use();
    flush->run();
    return time_use() - warm;
}

const struct tp_workload tp_workload_flush_direct = {.setup = setup, .time = time_direct};
const struct tp_workload tp_workload_flush_indirect = {
    .setup = setup, .time = time_indirect, .kind = TP_DIFFERENCE};
