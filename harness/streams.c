#include "harness/streams.h"

#include "harness/grid.h"

/* A page has room for this many streams, one at a time. */
#define PARTS 4
#define L1_SIZES 16

struct tp_streams tp_streams_allocate(void) {
    size_t l1d = tp_known(tp_job.geometry.l1d.bytes, "the machine does not tell its L1-D size");
    struct tp_grid grid = tp_grid_of_cache(L1_SIZES * l1d, 1);
    grid = tp_grid_allocate(grid, TP_CONTIGUOUS);
    size_t line = (size_t)tp_job.geometry.line_bytes;
    return (struct tp_streams){grid.base, grid.row_bytes, line, grid.rows, 0};
}

void tp_streams_read(const struct tp_streams *streams, size_t count, size_t from, size_t lines) {
    const struct tp_streams local = *streams;
    size_t zero = 0;
    for (size_t number = local.first; number < local.first + count; number++) {
        size_t page = number < local.count ? number : number - local.count;
        /* Neighbours start in different parts of their pages, and so in different sets. */
        const uint8_t *start =
            local.base + page * local.page_bytes + page % PARTS * (local.page_bytes / PARTS);
        for (size_t line = from; line < from + lines; line++)
            zero = *(const volatile uint8_t *)(start + line * local.line_bytes + zero);
    }
}
