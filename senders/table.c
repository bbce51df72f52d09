/*
 * Reads the record of a table that the symbol names, or has the kernel do so. Every symbol runs the
 * same instructions, so only the addresses tell them apart.
 */
#include "harness/table.h"
#include "harness/grid.h"

static const volatile uint8_t *table;

/* A control's table is never protected, so that it shows whether the probe can see one. */
static void setup(void) {
    table = port_table_page(tp_job.role == TP_PLANTED ? TP_UNDEFENDED : TP_STEALTH);
    if (!table)
        table = tp_memory(TP_TABLE_BYTES, TP_SMALL_PAGES);
    /* Pages that were only ever read may all be one frame. */
    *(volatile uint8_t *)table = 1;
}

static void send(uint32_t symbol) {
    size_t bytes = tp_record_bytes(), line = (size_t)tp_job.geometry.line_bytes;
    const volatile uint8_t *record = table + symbol * bytes;
    for (size_t at = 0; at < bytes; at += line)
        (void)record[at];
}

/* A table that stayed in this core's own caches would never reach the shared one. */
static void send_cross(uint32_t symbol) {
    port_drop_page((const void *)table);
    send(symbol);
}

/* The program's other data, which fills the L1. */
static struct tp_grid ordinary;

static void setup_alone(void) {
    setup();
    ordinary = tp_grid_allocate(tp_grid_of_sets(tp_job.geometry.l1d), TP_CONTIGUOUS);
}

/* In a full L1, each line of the record displaces another, which may go to the shared cache. */
static void send_cross_alone(uint32_t symbol) {
    port_drop_page_alone((const void *)table);
    tp_grid_write(&ordinary, ordinary.columns);
    send(symbol);
}

static void send_kernel_data(uint32_t symbol) {
    port_read_kept_data(symbol * tp_record_bytes(), tp_record_bytes());
}

const struct tp_sender tp_sender_table = {.setup = setup, .send = send};
const struct tp_sender tp_sender_table_cross = {.setup = setup, .send = send_cross};
const struct tp_sender tp_sender_table_cross_alone = {.setup = setup_alone,
                                                      .send = send_cross_alone};
const struct tp_sender tp_sender_kernel_data = {.needs = TP_CAN_KEEP_DATA,
                                                .send = send_kernel_data};
