/* Runs of lines that a prefetcher can follow, each in a page of its own. */
#ifndef TP_STREAMS_H
#define TP_STREAMS_H

#include "harness/channel.h"

struct tp_streams {
    const uint8_t *base;
    size_t page_bytes, line_bytes;
    /* The streams that there are, and the first of those in use. */
    size_t count, first;
};

/* So many streams that each has left the L1 before its turn comes again. */
struct tp_streams tp_streams_allocate(void);

/*
 * Reads `lines` lines from line `from` on, in each of `count` streams. Each load waits for the one
 * before, so only a prefetcher can run ahead.
 */
void tp_streams_read(const struct tp_streams *streams, size_t count, size_t from, size_t lines);

/* Leaves `count` streams behind. */
static inline void tp_streams_move_on(struct tp_streams *streams, size_t count) {
    streams->first = (streams->first + count) % streams->count;
}

/* So many misses at one stride train any prefetcher that we know of. */
#define TP_TRAINING_LINES 4

#endif
