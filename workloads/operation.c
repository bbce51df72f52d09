/* Times one of the port's operations: a system call, a clone, or a message and its reply. */
#include "workloads/workload.h"

/* How many brief operations one timing spans, so that the timer's step does not show. */
#define BATCH 64

static const struct tp_operation *operation;
static uint32_t count;

__attribute__((weak)) const struct tp_operation *port_operations(void) {
    static const struct tp_operation none = {0};
    return &none;
}

static const struct tp_operation *find(void) {
    const struct tp_operation *found = port_operations();
    while (found->name && !tp_param_is("operation", found->name))
        found++;
    return found;
}

const struct tp_operation *tp_operation(void) {
    const struct tp_operation *found = find();
    if (!found->run)
        tp_skip(found->absent ? found->absent : "this kernel has no such operation");
    if (found->prepare)
        found->prepare();
    return found;
}

static void setup(void) {
    operation = tp_operation();
    count = operation->brief ? BATCH : 1;
    tp_count_operations(count);
}

static tp_ticks time(void) {
    void (*run)(void) = operation->run;
    if (operation->before)
        operation->before();
    tp_ticks start = port_now();
    for (uint32_t left = count; left; left--)
        run();
    tp_ticks ticks = port_now() - start;
    if (operation->after)
        operation->after();
    return ticks;
}

static void setup_round_trip(void) {
    setup();
    tp_count_operations(2 * count);
}

static void serve(void) {
    if (find()->serve)
        find()->serve();
}

const struct tp_workload tp_workload_operation = {.setup = setup, .time = time};
const struct tp_workload tp_workload_round_trip = {
    .setup = setup_round_trip, .time = time, .partner = serve};
const struct tp_workload tp_workload_exchange = {.setup = setup, .time = time, .partner = serve};
