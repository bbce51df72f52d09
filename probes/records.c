/* Fills the L1-D sets of each record of a table, and gives a time for each record. */
#include "harness/grid.h"
#include "harness/table.h"

#define RECORDS 8
#define PASSES 2

static struct tp_ring rings[RECORDS];

static void setup(void) {
    size_t line = tp_known(tp_job.geometry.line_bytes, "the machine does not tell its line size");
    size_t bytes = tp_known(tp_job.geometry.l1d.bytes, "the machine does not tell its L1-D size");
    struct tp_grid grid = {.rows = bytes / TP_TABLE_BYTES,
                           .row_bytes = TP_TABLE_BYTES,
                           .columns = TP_TABLE_BYTES / RECORDS / line,
                           .column_bytes = line};
    grid = tp_grid_allocate(grid, TP_CONTIGUOUS);
    for (size_t record = 0; record < RECORDS; record++, grid.base += TP_TABLE_BYTES / RECORDS)
        rings[record] = tp_ring_link(grid);
}

static void prime(void) {
    for (size_t record = 0; record < RECORDS; record++)
        tp_ring_prime(&rings[record], PASSES);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    for (size_t record = 0; record < RECORDS; record++)
        outputs[record] = tp_ring_time(&rings[record]);
}

const struct tp_probe tp_probe_table_lookup_sets = {
    .setup = setup, .prime = prime, .measure_vector = measure, .outputs = RECORDS};
