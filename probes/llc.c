/* Times a walk over lines that only the last-level cache holds (section 5.3.3 of the paper). */
#include "harness/grid.h"

#define PASSES 2

static struct tp_ring ring;
static struct tp_grid spill;

static void setup(void) {
    const struct tp_geometry *geometry = &tp_job.geometry;
    size_t llc = tp_known(geometry->llc.bytes, "the machine does not tell its LLC size");
    size_t l2 = (size_t)geometry->l2.bytes;
    size_t inner = tp_known(l2 && l2 < llc ? l2 : geometry->l1d.bytes,
                            "the machine does not tell the size of a core's own caches");
    /* A quarter of a small cache. Of a large one, only as much as is quick to walk. */
    size_t bytes = l2 && 2 * l2 < llc / 4 ? 2 * l2 : llc / 4;
    ring = tp_ring_link(tp_grid_allocate(tp_grid_of_cache(bytes, 1), TP_CONTIGUOUS));
    spill = tp_grid_allocate(tp_grid_of_cache(2 * inner, 1), TP_CONTIGUOUS);
}

/*
 * Pushes the ring out of this core's own caches. A sender on another core may not reach it there,
 * and the planted sender would, so the control would pass without showing the LLC at all.
 */
static void prime(void) {
    tp_ring_prime(&ring, 1);
    for (int pass = 0; pass < PASSES; pass++)
        tp_grid_read(&spill, 1);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

const struct tp_probe tp_probe_llc = {.setup = setup, .prime = prime, .measure = measure};
