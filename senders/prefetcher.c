/* Starts streams of its own, which take the places of the probe's: none, or 1, 2, 4 and so on. */
#include "harness/streams.h"

static struct tp_streams streams;

static void setup(void) {
    streams = tp_streams_allocate();
}

static void send(uint32_t symbol) {
    size_t count = (size_t)1 << symbol >> 1;
    count = count < streams.count ? count : streams.count;
    tp_streams_read(&streams, count, 0, TP_TRAINING_LINES);
    tp_streams_move_on(&streams, count);
}

const struct tp_sender tp_sender_prefetcher = {.setup = setup, .send = send};
