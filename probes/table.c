/*
 * Times a walk over cache sets that a table may fall in. It watches more sets of each record than
 * of the one before, so the one time tells which record was read.
 */
#include "harness/table.h"
#include "harness/grid.h"

#define MOST_COLUMNS 128
/* Under random replacement, one pass leaves most of the table's lines where they were. */
#define L1_PASSES 8
#define LLC_PASSES 2

static uint16_t offsets[MOST_COLUMNS];
static struct tp_grid grid;
static struct tp_ring ring;

/* Each record gets up to `most_step` columns more than the one before, as far apart as fit. */
static void lay_out(size_t cache_bytes, size_t most_step) {
    size_t line = tp_known(tp_job.geometry.line_bytes, "the machine does not tell its line size");
    size_t lines = tp_record_bytes() / line, last = tp_job.symbols - 1, columns = 0;
    size_t step = lines / last < most_step ? lines / last : most_step;
    size_t apart = lines / (tp_known(step, "a record has too few cache lines") * last) * line;
    for (size_t record = 1; record <= last; record++)
        for (size_t at = 0; at < record * step && columns < MOST_COLUMNS; at++)
            offsets[columns++] = (uint16_t)(record * tp_record_bytes() + at * apart);
    struct tp_grid shape = {.rows = cache_bytes / TP_TABLE_BYTES,
                            .row_bytes = TP_TABLE_BYTES,
                            .columns = columns,
                            .offsets = offsets};
    grid = tp_grid_allocate(shape, TP_CONTIGUOUS);
}

static void setup(void) {
    lay_out(tp_known(tp_job.geometry.l1d.bytes, "the machine does not tell its L1-D size"),
            SIZE_MAX);
    ring = tp_ring_link(grid);
}

static void prime(void) {
    tp_ring_prime(&ring, L1_PASSES);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

/* The table's colour is unknown, so each column costs a line in every page of the cache. */
static void setup_cross(void) {
    uint64_t bytes = port_own_llc_bytes();
    lay_out(tp_known(bytes ? bytes : tp_job.geometry.llc.bytes,
                     "the machine does not tell its LLC size"),
            1);
}

/*
 * In the order in which the sets were first filled. Under LRU or round-robin, each reload then
 * evicts the next line to be read, and one line of the sender's costs a whole set's misses.
 */
static void walk(void) {
    const struct tp_grid local = grid;
    for (size_t row = 0; row < local.rows; row++)
        for (size_t column = 0; column < local.columns; column++)
            (void)*(volatile uint8_t *)(local.base + row * local.row_bytes + offsets[column]);
}

static tp_ticks measure_cross(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    for (int pass = 0; pass < LLC_PASSES; pass++)
        walk();
    return port_now() - start;
}

const struct tp_probe tp_probe_table = {.setup = setup, .prime = prime, .measure = measure};
/* Measuring leaves the sets primed. */
const struct tp_probe tp_probe_table_cross = {.setup = setup_cross, .measure = measure_cross};
