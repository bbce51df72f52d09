/* What the survey times: loads or jumps over a span of memory, in an order that is hard to guess.
 */
#ifndef TP_WALK_H
#define TP_WALK_H

#include "ports/port.h"

enum tp_walk_kind {
    /* Each pass takes a new order, which a prefetcher that learns sequences cannot follow. */
    TP_LINES,
    /* Each pass takes the same order, so that a TLB which holds too few misses nearly all. */
    TP_PAGES,
    TP_JUMPS,
};

/* `count` is a power of two. `base` is NULL where there was too little memory. */
struct tp_walk {
    enum tp_walk_kind kind;
    const uint8_t *base;
    size_t count, stride_bytes;
};

struct tp_walk tp_walk_of_lines(size_t bytes, size_t line_bytes);
struct tp_walk tp_walk_of_pages(size_t count);
struct tp_walk tp_walk_of_jumps(size_t bytes, size_t line_bytes);

/* Times `steps` loads or jumps after one pass that is not timed. A walk of jumps is never cut. */
tp_ticks tp_walk_time(const struct tp_walk *walk, size_t steps);

/* The least time that `jumps` jumps take when they run for the first time, or 0 if unknown. */
tp_ticks tp_time_new_code(size_t jumps);

#endif
