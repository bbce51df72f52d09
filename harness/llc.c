#include "harness/llc.h"

#define MOST_ROWS 128

/* The offsets differ in their high and their low bits, since a cache may hash either. */
static size_t step_bytes(const struct tp_grid *grid) {
    return grid->row_bytes / TP_LLC_OFFSETS + 3 * (size_t)tp_job.geometry.line_bytes;
}

struct tp_grid tp_llc_column(struct tp_grid grid, size_t offset) {
    grid.base += offset * step_bytes(&grid) % grid.row_bytes;
    return grid;
}

struct tp_llc_lines tp_llc_allocate(void) {
    const struct tp_geometry *geometry = &tp_job.geometry;
    size_t llc = tp_known(geometry->llc.bytes, "the machine does not tell its LLC size");
    struct tp_grid grid = tp_grid_of_cache(llc / 4, 1);
    grid.rows = grid.rows < MOST_ROWS ? grid.rows : MOST_ROWS;
    grid = tp_grid_allocate(grid, TP_CONTIGUOUS);
    struct tp_llc_lines lines = {.passes = 1};
    for (size_t offset = 0; offset < TP_LLC_OFFSETS; offset++)
        lines.rings[offset] = tp_ring_link(tp_llc_column(grid, offset));

    size_t l2 = (size_t)geometry->l2.bytes;
    if (l2 && l2 < llc) {
        /* An L2 may hash the offset too, so all of it is filled. */
        lines.spill = tp_grid_of_cache(2 * l2, grid.row_bytes / (size_t)geometry->line_bytes);
    } else {
        size_t l1d = tp_known(geometry->l1d.bytes, "the machine does not tell its L1-D size");
        lines.spill = tp_grid_of_cache(4 * l1d, TP_LLC_OFFSETS + 1);
        lines.spill.column_bytes = step_bytes(&grid);
        /* Under random replacement, fewer would leave a line in the L1 now and then. */
        lines.passes = 4;
    }
    lines.spill = tp_grid_allocate(lines.spill, TP_CONTIGUOUS);
    return lines;
}

void tp_llc_prime(const struct tp_llc_lines *lines) {
    for (size_t offset = 0; offset < TP_LLC_OFFSETS; offset++)
        tp_ring_prime(&lines->rings[offset], 1);
    for (unsigned pass = 0; pass < lines->passes; pass++)
        tp_grid_read(&lines->spill, lines->spill.columns);
}
