#include "harness/grid.h"

#include "harness/random.h"

/* No more, since a line may have only 16 bytes. */
enum word { FORWARDS, BACKWARDS };

/* The order is the same in every job, so that a control walks what the measurement walked. */
#define ORDER_SEED 0

#define MOST_ROW_BYTES 4096

static size_t line_bytes(void) {
    return tp_known(tp_job.geometry.line_bytes, "the machine does not tell its cache line size");
}

struct tp_grid tp_grid_of_sets(struct tp_cache cache) {
    size_t bytes = tp_known(cache.bytes, "the machine does not tell this cache's size");
    size_t ways = tp_known(cache.ways, "the machine does not tell this cache's associativity");
    return (struct tp_grid){.rows = ways,
                            .row_bytes = bytes / ways,
                            .columns = bytes / ways / line_bytes(),
                            .column_bytes = line_bytes()};
}

static struct tp_grid grid_of_rows(size_t bytes, size_t columns, size_t row_bytes) {
    return (struct tp_grid){.rows = bytes / row_bytes,
                            .row_bytes = row_bytes,
                            .columns = columns,
                            .column_bytes = row_bytes / line_bytes() / columns * line_bytes()};
}

struct tp_grid tp_grid_of_pages(size_t bytes, size_t columns) {
    return grid_of_rows(bytes, columns, (size_t)tp_job.geometry.page_bytes);
}

struct tp_grid tp_grid_of_cache(size_t bytes, size_t columns) {
    size_t page = (size_t)tp_job.geometry.page_bytes;
    return grid_of_rows(bytes, columns, page < MOST_ROW_BYTES ? page : MOST_ROW_BYTES);
}

struct tp_grid tp_grid_allocate(struct tp_grid shape, enum tp_backing backing) {
    shape.base = tp_memory(shape.rows * shape.row_bytes, backing);
    return shape;
}

/* Down each column: along a row, a prefetcher would run on into sets that should stay untouched. */
void tp_grid_read(const struct tp_grid *grid, size_t columns) {
    const struct tp_grid local = *grid;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < local.rows; row++)
            (void)*(volatile uint8_t *)tp_line(&local, row, column);
}

/* It reads too, since a write-through cache may give a line to no store. */
void tp_grid_write(const struct tp_grid *grid, size_t columns) {
    const struct tp_grid local = *grid;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < local.rows; row++)
            *(volatile uint8_t *)tp_line(&local, row, column) += 1;
}

static void **node(const struct tp_grid *grid, size_t number) {
    size_t row = number / grid->columns, column = number % grid->columns;
    return (void **)(grid->offsets ? tp_line(grid, row, 0) + grid->offsets[column]
                                   : tp_line(grid, row, column));
}

struct tp_ring tp_ring_link(struct tp_grid grid) {
    size_t lines = grid.rows * grid.columns;
    /* Each line joins after a random earlier one, which makes every cycle equally likely. */
    void **first = node(&grid, 0);
    first[FORWARDS] = first;
    for (size_t number = 1; number < lines; number++) {
        void **line = node(&grid, number);
        void **before = node(&grid, tp_random(ORDER_SEED, (uint32_t)number, (uint32_t)number));
        line[FORWARDS] = before[FORWARDS];
        before[FORWARDS] = line;
    }
    for (size_t number = 0; number < lines; number++) {
        void **line = node(&grid, number), **next = line[FORWARDS];
        next[BACKWARDS] = &line[BACKWARDS];
    }
    return (struct tp_ring){first, first[BACKWARDS], lines};
}

void tp_ring_prime(const struct tp_ring *ring, unsigned passes) {
    arch_chase(ring->first, ring->lines * passes);
}

void tp_ring_dirty(const struct tp_ring *ring) {
    void *volatile *line = ring->first;
    for (size_t left = ring->lines; left; left--) {
        void *next = line[FORWARDS];
        line[FORWARDS] = next;
        line = next;
    }
}

tp_ticks tp_ring_time(const struct tp_ring *ring) {
    void *last = ring->last;
    size_t lines = ring->lines;
    tp_ticks start = port_now();
    arch_chase(last, lines);
    return port_now() - start;
}
