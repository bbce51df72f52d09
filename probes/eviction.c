/*
 * Times its lines in the last-level cache, at each offset for which the sender has an eviction set.
 * The last output overfills sets of its own, and so shows any replacement state that all sets
 * share.
 */
#include "harness/llc.h"

/* Overfilling a larger cache would take most of each turn. */
#define MOST_ROWS 1024

static struct tp_llc_lines lines;
static struct tp_grid overfull;

static void setup(void) {
    lines = tp_llc_allocate();
    size_t own = (size_t)port_own_llc_bytes(),
           bytes = own ? own : (size_t)tp_job.geometry.llc.bytes;
    struct tp_grid shape = tp_grid_of_cache(bytes + bytes / 8, 1);
    if (shape.rows <= MOST_ROWS)
        overfull = tp_llc_column(tp_grid_allocate(shape, TP_CONTIGUOUS), TP_LLC_OFFSETS);
}

static void prime(void) {
    tp_llc_prime(&lines);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    for (size_t offset = 0; offset < TP_LLC_OFFSETS; offset++)
        outputs[offset] = tp_ring_time(&lines.rings[offset]);
    tp_ticks start = port_now();
    tp_grid_read(&overfull, 1);
    outputs[TP_LLC_OFFSETS] = port_now() - start;
}

const struct tp_probe tp_probe_llc_eviction = {
    .setup = setup, .prime = prime, .measure_vector = measure, .outputs = TP_LLC_OFFSETS + 1};
