/* Buffers of cache lines, and walks over them that no prefetcher can follow. */
#ifndef TP_GRID_H
#define TP_GRID_H

#include "harness/channel.h"

/* The lines of a column fall in the same cache sets. A row has one line of each column. */
struct tp_grid {
    uint8_t *base;
    size_t rows, row_bytes;
    size_t columns, column_bytes;
    /* Moves each row this much further, within its own bytes, to spread rows over the sets. */
    size_t skew_bytes;
    /* For a ring whose columns are not evenly spaced: the offset of each within a row. */
    const uint16_t *offsets;
};

static inline uint8_t *tp_line(const struct tp_grid *grid, size_t row, size_t column) {
    size_t offset = column * grid->column_bytes + row * grid->skew_bytes;
    return grid->base + row * grid->row_bytes + (offset & (grid->row_bytes - 1));
}

/* The shape that fills a virtually indexed cache: a row for each way, a column for each set. */
struct tp_grid tp_grid_of_sets(struct tp_cache cache);

/* A row for each page, and a column for each offset within it that is used. */
struct tp_grid tp_grid_of_pages(size_t bytes, size_t columns);

/*
 * The shape that fills part of a physically indexed cache, where a program chooses only the offset
 * within a page. A row is a page of at most 4 KiB, so that larger pages do not mean fewer lines.
 */
struct tp_grid tp_grid_of_cache(size_t bytes, size_t columns);

/* Gives a shape its memory. */
struct tp_grid tp_grid_allocate(struct tp_grid shape, enum tp_backing backing);

/* Each touches every line in the first `columns` columns, as fast as the core can. */
void tp_grid_read(const struct tp_grid *grid, size_t columns);
void tp_grid_write(const struct tp_grid *grid, size_t columns);

/* All the lines of a grid, linked both ways in a random order. */
struct tp_ring {
    void **first;
    void **last;
    size_t lines;
};

struct tp_ring tp_ring_link(struct tp_grid grid);

/* Loads every line, `passes` times over. */
void tp_ring_prime(const struct tp_ring *ring, unsigned passes);

/* Writes to every line, in the same order. */
void tp_ring_dirty(const struct tp_ring *ring);

/*
 * Times one pass against the order of priming. In the same order, one stray line in a set would
 * make each reload evict the next line to be read.
 */
tp_ticks tp_ring_time(const struct tp_ring *ring);

#endif
