/*
 * Starts a few streams, and later times their next lines. Those come early only if the prefetcher
 * still follows the stream. This is the residue that section 5.3.2 of the paper found on x86.
 */
#include "harness/streams.h"

#define STREAMS 4
#define TIMED_LINES 3

static struct tp_streams streams;

static void setup(void) {
    streams = tp_streams_allocate();
}

static void prime(void) {
    tp_streams_move_on(&streams, STREAMS);
    tp_streams_read(&streams, STREAMS, 0, TP_TRAINING_LINES);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    tp_streams_read(&streams, STREAMS, TP_TRAINING_LINES, TIMED_LINES);
    return port_now() - start;
}

const struct tp_probe tp_probe_prefetcher = {.setup = setup, .prime = prime, .measure = measure};
