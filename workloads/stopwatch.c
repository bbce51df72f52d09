/* Times long work, as the share of the core that its domain was given. */
#include "workloads/workload.h"

__attribute__((weak)) tp_ticks port_long_now(void) {
    return port_now();
}

tp_ticks tp_preempting_slice_ticks(void) {
    return tp_job.alone ? 0 : tp_param("whole_slice_ticks", 0);
}

tp_ticks tp_start_work(void) {
    if (tp_preempting_slice_ticks())
        port_end_turn();
    return port_long_now();
}

/* What remains holds each switch into this domain, which comes out of its own slice. */
tp_ticks tp_work_ticks(tp_ticks started) {
    tp_ticks elapsed = port_long_now() - started, slice = tp_preempting_slice_ticks();
    return slice ? elapsed - (elapsed + slice / 2) / (2 * slice) * slice : elapsed;
}
