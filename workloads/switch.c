/* A switch to an idle domain, from one that has filled a cache (section 5.4.2 of the paper). */
#include "workloads/footprint.h"

static struct tp_footprint footprint;

static void setup(void) {
    if (tp_param_is("variant", "l1d"))
        tp_footprint_add_data(&footprint, tp_job.geometry.l1d);
    else if (tp_param_is("variant", "l1i"))
        tp_footprint_add_code(&footprint, tp_job.geometry.l1i);
    else if (tp_param_is("variant", "l2"))
        tp_footprint_add_data(&footprint, tp_job.geometry.l2);
}

/* Twice, as a receiver probes and then primes. */
static tp_ticks time(void) {
    tp_footprint_use(&footprint);
    tp_footprint_use(&footprint);
    return port_end_turn().left;
}

const struct tp_workload tp_workload_switch = {.setup = setup, .time = time, .kind = TP_SWITCH};
