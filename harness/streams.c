#include "harness/streams.h"

#include "harness/grid.h"

#define L1_SIZES 16

struct tp_streams tp_streams_allocate(void) {
    size_t l1d = tp_known(tp_job.geometry.l1d.bytes, "the machine does not tell its L1-D size");
    struct tp_grid grid = tp_grid_of_cache(L1_SIZES * l1d, 1);
    /* A stream may run on into the next page. */
    grid.base = tp_memory((grid.rows + 1) * grid.row_bytes, TP_CONTIGUOUS);
    size_t line = (size_t)tp_job.geometry.line_bytes;
    return (struct tp_streams){grid.base, grid.row_bytes, line, grid.rows, 0};
}

void tp_streams_read(const struct tp_streams *streams, size_t count, size_t from, size_t lines) {
    const struct tp_streams local = *streams;
    size_t zero = 0;
    for (size_t number = 0; number < count; number++) {
        const uint8_t *start = tp_stream_start(&local, number);
        for (size_t line = from; line < from + lines; line++)
            zero = *(const volatile uint8_t *)(start + line * local.line_bytes + zero);
    }
}
