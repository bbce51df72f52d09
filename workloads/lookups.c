/*
 * Fixed work that feels every part of the L2 that it loses: reads at random from a table of three
 * quarters of that cache. A sweep in order would go from all hits to all misses in one step.
 */
#include "workloads/workload.h"

#define READS (1u << 18)

static const volatile uint8_t *table;
static uint32_t table_bytes, state;

static void setup(void) {
    size_t l2_bytes = tp_known(tp_job.geometry.l2.bytes, "the machine does not tell its L2 size");
    table_bytes = (uint32_t)(l2_bytes / 4 * 3);
    table = tp_memory(table_bytes, TP_CONTIGUOUS);
}

/* The pages are held and not read, so that the work is the same however many there are. */
static void setup_with_stealth_pages(void) {
    for (uint64_t left = tp_param("variant", 0); left; left--)
        if (!port_table_page(TP_STEALTH))
            tp_skip("this scenario does not give a domain that many stealth pages");
    setup();
}

/* The generator is congruential, since a better one would take longer than a hit. */
static tp_ticks time(void) {
    uint32_t bits = state;
    tp_ticks start = tp_start_work();
    for (uint32_t left = READS; left; left--) {
        bits = bits * 1664525 + 1013904223;
        (void)table[(uint64_t)bits * table_bytes >> 32];
    }
    state = bits;
    return tp_work_ticks(start);
}

const struct tp_workload tp_workload_lookups = {.setup = setup, .time = time};
const struct tp_workload tp_workload_stealth_pages = {.setup = setup_with_stealth_pages,
                                                      .time = time};
