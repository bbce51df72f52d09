/*
 * Pushes the kernel out of the caches, then times the system calls that the sender chooses among.
 * The one that the sender made is quick, if the two domains share a kernel image.
 */
#include "harness/grid.h"

/* A cache may keep what it had through one pass, but not against lines that are used again. */
#define PASSES 2

static struct tp_grid grid;

static void setup(void) {
    const struct tp_geometry *geometry = &tp_job.geometry;
    size_t bytes = tp_known(geometry->l2.bytes, "the machine does not tell its L2 size");
    /* A slow target may cover only every nth set, if each call has n lines of its own. */
    size_t stride = (size_t)tp_param("set_stride", 1);
    size_t lines = (size_t)(geometry->page_bytes / geometry->line_bytes);
    if (!stride || stride > lines)
        tp_fail("set_stride must lie between 1 and the lines of a page");
    grid = tp_grid_allocate(tp_grid_of_pages(bytes, lines / stride), TP_CONTIGUOUS);
}

static void prime(void) {
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t at = 0; at < grid.rows * grid.row_bytes; at += grid.column_bytes)
            (void)*(volatile uint8_t *)(grid.base + at);
    port_forget_code();
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    for (int call = 0; call < TP_SYSCALLS; call++)
        port_syscall((enum tp_syscall)call);
    return port_now() - start;
}

const struct tp_probe tp_probe_kernel = {
    .needs = TP_CAN_SYSCALL, .setup = setup, .prime = prime, .measure = measure};
