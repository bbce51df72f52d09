/* Reads the offsets that the probe has just filled, in as many pages as fill the L2, or idles. */
#include "harness/sweep.h"

static struct tp_grid grid;
static size_t turn;

static void setup(void) {
    size_t bytes = tp_known(tp_job.geometry.l2.bytes, "the machine does not tell its L2 size");
    grid = tp_grid_allocate(tp_grid_of_cache(bytes, TP_SWEEP_COLUMNS), TP_CONTIGUOUS);
}

static void send(uint32_t symbol) {
    struct tp_grid part = tp_sweep_at(grid, turn++);
    tp_grid_read(&part, symbol * part.columns);
}

const struct tp_sender tp_sender_l2_sweep = {.setup = setup, .send = send};
