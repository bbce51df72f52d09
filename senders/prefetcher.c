/*
 * Starts streams of its own, which take the places of the probe's: 0, 1, 3, 6, 10 and so on. Each
 * of those counts leaves a round-robin pointer in another place.
 */
#include "harness/streams.h"

static struct tp_streams streams;

static void setup(void) {
    streams = tp_streams_allocate();
}

static void send(uint32_t symbol) {
    size_t count = symbol * (symbol + 1) / 2;
    tp_streams_read(&streams, count, 0, TP_TRAINING_LINES);
    tp_streams_move_on(&streams, count);
}

const struct tp_sender tp_sender_prefetcher = {.setup = setup, .send = send};
