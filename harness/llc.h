/* Lines that only the last-level cache holds, at one offset within a page for each symbol. */
#ifndef TP_LLC_H
#define TP_LLC_H

#include "harness/grid.h"

#define TP_LLC_OFFSETS 4

struct tp_llc_lines {
    struct tp_ring rings[TP_LLC_OFFSETS];
    struct tp_grid spill;
    unsigned passes;
};

/* The one column of a grid, moved to that offset. No symbol has offset TP_LLC_OFFSETS. */
struct tp_grid tp_llc_column(struct tp_grid grid, size_t offset);

struct tp_llc_lines tp_llc_allocate(void);

/* Loads the lines, and pushes them out of this core's own caches. */
void tp_llc_prime(const struct tp_llc_lines *lines);

#endif
