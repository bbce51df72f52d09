/* Lines that are shown to share one set of the L1-D or the L2, and a test of whether one is there.
 */
#ifndef TP_CACHE_SET_H
#define TP_CACHE_SET_H

#include "workloads/workload.h"

struct tp_cache_set {
    /* Line n of the set is in row n. There are `others` beside line 0: a power of two. */
    const volatile uint8_t *base;
    size_t row_bytes, line_bytes, page_bytes;
    uint32_t ways, others;
    /* For the L2: the bytes of one way of the L1-D, and how many lines clear one of its sets. */
    size_t inner_row_bytes;
    uint32_t inner_lines;
    /* Where in a page the set lies. */
    size_t offset;
    /* A counter that is too coarse for one miss times this many sets, which are treated alike. */
    uint32_t width;
    /* Between their lines: a page at least, since a prefetcher would follow within one. */
    size_t spread_bytes;
    tp_ticks slowest_hit;
};

struct tp_cache_set tp_cache_set_allocate(bool in_l2);

/* Moves to a set that the seed picks. It skips the job if it can prove none. */
void tp_cache_set_find(struct tp_cache_set *set, uint64_t seed);

/* With `elsewhere` it does the same work on a line of another set. */
void tp_cache_set_load(const struct tp_cache_set *set, uint32_t line, bool elsewhere);

/* Makes the next load of each line reach the cache in question, and leaves that cache's set alone.
 */
void tp_cache_set_expose(const struct tp_cache_set *set);

/* Loads the line, and tells whether that was slower than a hit. */
bool tp_cache_set_misses(const struct tp_cache_set *set, uint32_t line);

/* Visits every number below a power of two once, with no stride that a prefetcher could learn. */
static inline uint32_t tp_scattered(uint32_t step, uint32_t count) {
    return step * (step + 1) / 2 & (count - 1);
}

#endif
