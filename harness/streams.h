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

/* Neighbours start in different quarters of their pages, and so in different sets. */
static inline const uint8_t *tp_stream_start(const struct tp_streams *streams, size_t number) {
    size_t page = streams->first + number;
    while (page >= streams->count)
        page -= streams->count;
    return streams->base + page * streams->page_bytes + page % 4 * (streams->page_bytes / 4);
}

/*
 * Reads `lines` lines from line `from` on, in each of `count` streams. Each load waits for the one
 * before, so only a prefetcher can run ahead.
 */
void tp_streams_read(const struct tp_streams *streams, size_t count, size_t from, size_t lines);

/* Leaves `count` streams behind. */
static inline void tp_streams_move_on(struct tp_streams *streams, size_t count) {
    for (streams->first += count; streams->first >= streams->count;)
        streams->first -= streams->count;
}

/* So many misses at one stride train any prefetcher that we know of. */
#define TP_TRAINING_LINES 4

#endif
