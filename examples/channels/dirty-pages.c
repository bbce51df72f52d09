/* The sender writes to a share of some pages, and the probe times a walk over pages of its own. */
#include "harness/grid.h"

/* One line of each page, so the lines compete for a few cache sets and for the TLB. */
static struct tp_grid pages(void) {
    size_t page = tp_known(tp_job.geometry.page_bytes, "the machine does not tell its page size");
    struct tp_grid shape = tp_grid_of_pages((size_t)tp_param("pages", 64) * page, 1);
    return tp_grid_allocate(shape, TP_SMALL_PAGES);
}

static struct tp_grid written;
static struct tp_ring ring;

static void setup_sender(void) {
    written = pages();
}

static void send(uint32_t symbol) {
    struct tp_grid share = written;
    share.rows = tp_share(written.rows, symbol);
    tp_grid_write(&share, 1);
}

static void setup_probe(void) {
    ring = tp_ring_link(pages());
}

static void prime(void) {
    tp_ring_prime(&ring, 1);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

const struct tp_sender tp_sender_dirty_pages = {.setup = setup_sender, .send = send};
const struct tp_probe tp_probe_dirty_pages = {
    .setup = setup_probe, .prime = prime, .measure = measure};
