/* Reads an array three lines forwards and one back, over and over (Figure 6 of STEALTHMEM). */
#include "workloads/workload.h"

/* A small array is read many times in one timing. */
#define LEAST_READS (1u << 17)

static const volatile uint8_t *array;
static size_t line_bytes, steps, passes;

static void setup(void) {
    size_t bytes = tp_variant_bytes();
    line_bytes = tp_known(tp_job.geometry.line_bytes, "the machine does not tell its line size");
    array = tp_memory(bytes, TP_CONTIGUOUS);
    steps = bytes / line_bytes / 2 - 1;
    passes = (LEAST_READS + 2 * steps - 1) / (2 * steps);
    tp_count_operations((uint32_t)(2 * steps * passes));
}

static tp_ticks time(void) {
    size_t line = line_bytes;
    const volatile uint8_t *end = array + 2 * line * steps;
    tp_ticks start = tp_start_work();
    for (size_t left = passes; left; left--)
        for (const volatile uint8_t *at = array; at < end; at += 2 * line) {
            (void)at[0];
            (void)at[3 * line];
        }
    return tp_work_ticks(start);
}

const struct tp_workload tp_workload_working_set = {.setup = setup, .time = time};
