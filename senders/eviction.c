/*
 * From another core, empties every set of the last-level cache that one page offset can fall in. A
 * cache that hashes its addresses spreads an offset over far more sets than its size suggests. So
 * the eviction set grows until it is seen to evict lines of the sender's own.
 */
#include "harness/llc.h"

/* Each part has as many pages as fill the cache. */
#define LEAST_PARTS 2
#define MOST_PARTS 16
#define MOST_BYTES ((size_t)512 << 20)
#define TRIALS 5
/* Memory is at least this much slower than a last-level cache. */
#define MISS_FACTOR 2

static struct tp_grid parts[MOST_PARTS];
static size_t count;

static void send(uint32_t symbol) {
    for (size_t part = 0; part < count; part++) {
        struct tp_grid column = tp_llc_column(parts[part], symbol);
        tp_grid_read(&column, 1);
    }
}

/* The least time of the lines at an offset, after the set so far was read at the first. */
static tp_ticks time_after_sending(const struct tp_llc_lines *own, size_t offset) {
    tp_ticks least = -1;
    for (int trial = 0; trial < TRIALS; trial++) {
        tp_llc_prime(own);
        send(0);
        /* This restores the TLB. */
        tp_ring_time(&own->rings[TP_LLC_OFFSETS - 1]);
        tp_ticks time = tp_ring_time(&own->rings[offset]);
        least = time < least ? time : least;
    }
    return least;
}

static bool evicts(const struct tp_llc_lines *own) {
    return time_after_sending(own, 0) >= MISS_FACTOR * time_after_sending(own, 1);
}

/* Adds a part, unless there is no memory for it, or too little of a slice. */
static bool grow(void) {
    size_t bytes = (size_t)tp_job.geometry.llc.bytes;
    size_t room = (size_t)tp_param("memory_bytes", SIZE_MAX);
    /* If that leaves too few to displace anything, the planted control says so. */
    bytes = bytes < room / LEAST_PARTS ? bytes : room / LEAST_PARTS;
    tp_ticks start = port_now();
    send(0);
    bool has_time = !tp_job.slice_ticks || port_now() - start < tp_job.slice_ticks / 4;
    bool has_room = count < MOST_PARTS && count < (room < MOST_BYTES ? room : MOST_BYTES) / bytes;
    if (count >= LEAST_PARTS && !(has_time && has_room))
        return false;
    parts[count++] = tp_grid_allocate(tp_grid_of_cache(bytes, 1), TP_CONTIGUOUS);
    return true;
}

static void setup(void) {
    struct tp_llc_lines own = tp_llc_allocate();
    while (grow() && !evicts(&own))
        ;
    /* Another core's lines may hold out for longer than its own. */
    for (size_t enough = 2 * count; count < enough && grow();)
        ;
}

const struct tp_sender tp_sender_llc_eviction = {.setup = setup, .send = send};
