/* Writes to every element of an array once, in a fixed random order (section 8.1 of Apparition). */
#include "harness/random.h"
#include "workloads/workload.h"

#define ORDER_SEED 0

static volatile struct element {
    uint32_t previous;
    uint8_t rest[60];
} * array;
static uint32_t *order, elements;

static void setup(void) {
    elements = (uint32_t)(tp_variant_bytes() / sizeof *array);
    array = (struct element *)tp_memory(elements * sizeof *array, TP_CONTIGUOUS);
    order = (uint32_t *)tp_memory(elements * sizeof *order, TP_CONTIGUOUS);
    for (uint32_t at = 0; at < elements; at++) {
        uint32_t other = tp_random(ORDER_SEED, at, at + 1);
        order[at] = order[other];
        order[other] = at;
    }
    tp_count_operations(elements);
}

static tp_ticks time(void) {
    const uint32_t *end = order + elements;
    uint32_t previous = 0;
    tp_ticks start = tp_start_work();
    for (const uint32_t *next = order; next < end; next++) {
        uint32_t index = *next;
        array[index].previous = previous;
        previous = index;
    }
    return tp_work_ticks(start);
}

const struct tp_workload tp_workload_random_access = {.setup = setup, .time = time};
