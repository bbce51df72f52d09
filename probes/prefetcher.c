/*
 * Starts a few streams, and later times their next lines. Those come early only if the prefetcher
 * still follows the stream. This is the residue that section 5.3.2 of the paper found on x86. The
 * other outputs tell which of its entries the prefetcher would replace next.
 */
#include "harness/streams.h"

#define STREAMS 4
#define TIMED_LINES 3
/* A race takes three entries, so these races begin at each entry of a table of eight. */
#define RACES 8
#define ENTRIES_IN_RACE 3
#define WAIT_LOOPS 64
/* So many more come first, while the code and its branches are cold. */
#define COLD_RACES 4
/* Each is too far from a race, and from the other, to continue a stream. */
#define SPARE_LINE 22
#define FAR_LINE 31

static struct tp_streams streams;

static void setup(void) {
    streams = tp_streams_allocate();
}

static void prime(void) {
    tp_streams_move_on(&streams, STREAMS);
    tp_streams_read(&streams, STREAMS, 0, TP_TRAINING_LINES);
}

/*
 * Starts two streams in one page, and misses between them. If the earlier entry takes that miss, it
 * has its stride in time to fetch the last line. The order turns round where the table wraps.
 */
static __attribute__((noinline)) tp_ticks race(const struct tp_streams *own, size_t number) {
    const volatile uint8_t *page = tp_stream_start(own, number);
    /* Reading the counter is a barrier, which may drop a line that was fetched ahead. */
    tp_ticks start = port_now();
    size_t line = own->line_bytes, zero = page[0];
    zero = page[10 * line + zero];
    zero = page[4 * line + zero];
    zero = page[8 * line + zero];
    arch_delay(WAIT_LOOPS + zero);
    zero = page[12 * line];
    tp_ticks time = port_now() - start;
    (void)page[SPARE_LINE * line + zero];
    return time;
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    struct tp_streams own = streams;
    tp_ticks start = port_now();
    tp_streams_read(&own, STREAMS, TP_TRAINING_LINES, TIMED_LINES);
    outputs[RACES] = port_now() - start;
    tp_streams_move_on(&own, STREAMS);
    /* This loads the TLB. */
    tp_streams_read(&own, COLD_RACES + RACES, FAR_LINE, 1);
    tp_ticks times[RACES];
    for (size_t at = 0; at < RACES; at++)
        ((volatile tp_ticks *)times)[at] = 0;
    for (size_t at = 0; at < COLD_RACES + RACES; at++)
        times[at % RACES] = race(&own, at);
    size_t slowest = 0;
    for (size_t at = 0; at < RACES; at++) {
        outputs[at] = times[at];
        slowest = times[at] > times[slowest] ? at : slowest;
    }
    tp_streams_move_on(&own, COLD_RACES + RACES);
    /* This brings a round-robin pointer back to one place. */
    tp_streams_read(&own, slowest * ENTRIES_IN_RACE % RACES, 0, 1);
    tp_streams_move_on(&own, COLD_RACES + RACES);
    streams.first = own.first;
}

const struct tp_probe tp_probe_prefetcher = {
    .setup = setup, .prime = prime, .measure_vector = measure, .outputs = RACES + 1};
