/*
 * Fills exactly its own share of the L2, at a few offsets within a page, and times them in the
 * order of filling. One line of the sender's then costs a whole set's misses. In time it covers
 * every set.
 */
#include "harness/sweep.h"
#include "harness/groups.h"

static struct tp_grid grid;
static size_t turn;

static void setup(void) {
    grid = tp_grid_allocate(tp_grid_of_cache(tp_own_l2_bytes(), TP_SWEEP_COLUMNS), TP_CONTIGUOUS);
}

/* The first pass may hit a line, and then displace it. */
static void prime(void) {
    struct tp_grid part = tp_sweep_at(grid, turn);
    tp_grid_read(&part, part.columns);
    tp_grid_read(&part, part.columns);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    struct tp_grid part = tp_sweep_at(grid, turn++);
    tp_ticks start = port_now();
    tp_grid_read(&part, part.columns);
    return port_now() - start;
}

const struct tp_probe tp_probe_l2_sweep = {.setup = setup, .prime = prime, .measure = measure};
