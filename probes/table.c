/*
 * Times a walk over cache sets that a table may fall in. It watches more sets of each record than
 * of the one before, so the one time tells which record was read.
 */
#include "harness/table.h"
#include "harness/grid.h"

#define MOST_COLUMNS 128
/* Under random replacement, one pass leaves most of the table's lines where they were. */
#define L1_PASSES 8

static struct tp_ring ring;
static unsigned passes;

static void link(size_t cache_bytes, size_t most_step) {
    static uint16_t offsets[MOST_COLUMNS];
    size_t line = tp_known(tp_job.geometry.line_bytes, "the machine does not tell its line size");
    size_t lines = tp_record_bytes() / line, step = lines / (tp_job.symbols - 1), columns = 0;
    step = step < most_step ? step : most_step;
    for (size_t record = 1; record < tp_job.symbols; record++)
        for (size_t at = 0; at < record * step && columns < MOST_COLUMNS; at++)
            offsets[columns++] = (uint16_t)(record * tp_record_bytes() + at * line);
    struct tp_grid shape = {.rows = cache_bytes / TP_TABLE_BYTES,
                            .row_bytes = TP_TABLE_BYTES,
                            .columns = tp_known(columns, "a record has too few cache lines"),
                            .offsets = offsets};
    ring = tp_ring_link(tp_grid_allocate(shape, TP_CONTIGUOUS));
}

static void setup(void) {
    link(tp_known(tp_job.geometry.l1d.bytes, "the machine does not tell its L1-D size"), SIZE_MAX);
    passes = L1_PASSES;
}

/* The table's colour is unknown, so each column costs a line in every page of the cache. */
static void setup_cross(void) {
    link(tp_known(tp_job.geometry.llc.bytes, "the machine does not tell its LLC size"), 1);
    passes = (unsigned)tp_param("prime_passes", 2);
}

static void prime(void) {
    tp_ring_prime(&ring, passes);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    return tp_ring_time(&ring);
}

/* In the order of priming, so that each reload evicts the next line and one miss becomes a set's.
 */
static tp_ticks measure_cross(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    tp_ring_prime(&ring, 1);
    return port_now() - start;
}

const struct tp_probe tp_probe_table = {.setup = setup, .prime = prime, .measure = measure};
const struct tp_probe tp_probe_table_cross = {
    .setup = setup_cross, .prime = prime, .measure = measure_cross};
