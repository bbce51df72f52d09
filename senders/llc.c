/* From another core, reads a share of more lines than fit in the sets that the probe watches. */
#include "harness/grid.h"

static struct tp_grid grid;

static void setup(void) {
    size_t llc = tp_known(tp_job.geometry.llc.bytes, "the machine does not tell its LLC size");
    /* The probe's lines begin to go only when the sets are nearly full. */
    size_t bytes = llc + llc / 2, most = (size_t)tp_param("memory_bytes", SIZE_MAX);
    /* If that leaves too few to displace anything, the planted control says so. */
    if (bytes > most)
        bytes = most;
    grid = tp_grid_allocate(tp_grid_of_cache(bytes, 1), TP_CONTIGUOUS);
}

static void send(uint32_t symbol) {
    struct tp_grid part = grid;
    part.rows = tp_share(grid.rows, symbol);
    tp_grid_read(&part, 1);
}

const struct tp_sender tp_sender_llc = {.setup = setup, .send = send};
