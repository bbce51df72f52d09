/* Fills a share of the L2 sets that the probe watches. */
#include "harness/grid.h"

static struct tp_grid grid;

static void setup(void) {
    size_t bytes = tp_known(tp_job.geometry.l2.bytes, "the machine does not tell its L2 size");
    grid = tp_grid_allocate(tp_grid_of_cache(bytes, tp_job.symbols), TP_CONTIGUOUS);
}

static void send(uint32_t symbol) {
    tp_grid_read(&grid, symbol);
    tp_grid_read(&grid, symbol);
}

const struct tp_sender tp_sender_l2 = {.setup = setup, .send = send};
