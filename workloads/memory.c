/* The share of memory that the scenario's defences keep from a domain. */
#include "workloads/workload.h"

#define MILLIONTHS_PER_PERCENT 10000

static void setup(void) {
    tp_count_operations(MILLIONTHS_PER_PERCENT);
}

static uint64_t count(void) {
    return port_memory_lost(tp_param_is("variant", "large-pages"));
}

const struct tp_workload tp_workload_memory = {.setup = setup, .time = count, .kind = TP_COUNT};
