/* Times a walk over a buffer that fills the L1 data cache (section 5.3.2 of the paper). */
#include "harness/grid.h"

static struct tp_ring ring;

static void setup(void) {
    struct tp_grid shape = tp_grid_of_sets(tp_job.geometry.l1d);
    /* With just as many lines as fit, the time for one symbol can vary several times as much. */
    shape.rows += shape.rows * (size_t)tp_param("overfill_percent", 0) / 100;
    ring = tp_ring_link(tp_grid_allocate(shape, TP_CONTIGUOUS));
}

/*
 * Where leaving the kernel clears the way predictor, as on AMD cores that mitigate TSA, no line
 * hits after a switch. One that stayed is then slower than one that went, and more so if dirty.
 */
static void prime(void) {
    tp_ring_prime(&ring, 1);
    tp_ring_dirty(&ring);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

const struct tp_probe tp_probe_l1d = {.setup = setup, .prime = prime, .measure = measure};
