/* Times a walk over some of the sets of the L2 (section 5.3.2 of the paper). */
#include "harness/grid.h"

static struct tp_ring ring;
static unsigned passes;

static void setup(void) {
    size_t bytes = tp_known(tp_job.geometry.l2.bytes, "the machine does not tell its L2 size");
    /* A full set would evict itself, and with half the colours, half the cache is full. */
    struct tp_grid shape = tp_grid_of_cache(bytes / 8 * 3, tp_job.symbols);
    ring = tp_ring_link(tp_grid_allocate(shape, TP_CONTIGUOUS));
    passes = (unsigned)tp_param("prime_passes", 1);
}

static void prime(void) {
    tp_ring_prime(&ring, passes);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

const struct tp_probe tp_probe_l2 = {.setup = setup, .prime = prime, .measure = measure};
