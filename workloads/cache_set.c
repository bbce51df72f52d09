#include "workloads/cache_set.h"

#include "harness/grid.h"
#include "harness/random.h"

/* Under random replacement, a line outlives this many fills of its set once in 100,000 times. */
#define INNER_FILLS 12
#define WIDE 16
#define SETS_TRIED 16
/* A neighbour may spoil every try for a while, so the search lasts at least this long. */
#define PATIENCE_MS 250
#define CALIBRATIONS 63
/* How many of those may fall on the wrong side. */
#define STRAYS 3
#define EVICTING_PASSES 6
/* Random replacement takes long to find the last stale line of a set. */
#define SETTLING_PASSES 256
#define CONFLICT_PASSES 12

struct tp_cache_set tp_cache_set_allocate(bool in_l2) {
    struct tp_grid l1d = tp_grid_of_sets(tp_job.geometry.l1d);
    struct tp_grid own = in_l2 ? tp_grid_of_sets(tp_job.geometry.l2) : l1d;
    struct tp_cache_set set = {.row_bytes = own.row_bytes,
                               .line_bytes = own.column_bytes,
                               .page_bytes = (size_t)tp_job.geometry.page_bytes,
                               .ways = (uint32_t)own.rows,
                               .others = 2};
    if (set.page_bytes > l1d.row_bytes)
        set.page_bytes = l1d.row_bytes;
    if (set.page_bytes < 4 * WIDE * set.line_bytes || own.row_bytes & (own.row_bytes - 1))
        tp_skip("this cache's sets are too few, or not a power of two");
    while (set.others < 2 * set.ways)
        set.others *= 2;
    size_t bytes = (set.others + 1) * set.row_bytes;
    if (in_l2) {
        if (own.row_bytes < 2 * l1d.row_bytes)
            tp_skip("no line can leave the L1-D without a change to its set of the L2");
        set.inner_row_bytes = l1d.row_bytes;
        set.inner_lines = INNER_FILLS * (uint32_t)l1d.rows;
        if (bytes < 2 * set.inner_lines * l1d.row_bytes)
            bytes = 2 * set.inner_lines * l1d.row_bytes;
    }
    set.spread_bytes = in_l2 ? (size_t)tp_job.geometry.page_bytes : bytes;
    set.base = tp_memory(bytes + WIDE * set.spread_bytes, TP_CONTIGUOUS);
    return set;
}

/*
 * The sets are every second line of half a page, as some cores fetch lines in pairs. The memory is
 * zero, and adding what was read makes each load wait for the one before.
 */
static inline void load_at(const struct tp_cache_set *set, size_t row_at, size_t offset) {
    const volatile uint8_t *row = set->base + row_at;
    size_t mask = set->page_bytes - 1, pair_bytes = 2 * set->line_bytes;
    for (uint32_t at = 0, width = set->width; at < width; at++) {
        uint32_t which = tp_scattered(at, WIDE);
        row += row[which * set->spread_bytes + ((offset + which * pair_bytes) & mask)];
    }
}

void tp_cache_set_load(const struct tp_cache_set *set, uint32_t line, bool elsewhere) {
    load_at(set, line * set->row_bytes, set->offset + elsewhere * set->page_bytes / 2);
}

/* An odd multiple of the L1-D's way is in the same set there, and in another of the L2. */
void tp_cache_set_expose(const struct tp_cache_set *set) {
    for (uint32_t at = 0; at < set->inner_lines; at++)
        load_at(set, (2 * at + 1) * set->inner_row_bytes, set->offset);
}

static __attribute__((noinline)) tp_ticks time_load(const struct tp_cache_set *set, uint32_t line) {
    size_t row_at = line * set->row_bytes;
    /* Lines of no set in use bring the pages into the TLB. */
    load_at(set, row_at, set->offset + set->page_bytes / 2 + set->line_bytes);
    tp_ticks start = port_now();
    load_at(set, row_at, set->offset);
    return port_now() - start;
}

bool tp_cache_set_misses(const struct tp_cache_set *set, uint32_t line) {
    return time_load(set, line) > set->slowest_hit;
}

/* In rising order: how long line 0 takes after all the others, or after as much work elsewhere. */
static void time_reloads(const struct tp_cache_set *set, bool elsewhere, tp_ticks *sorted) {
    for (uint32_t taken = 0; taken < CALIBRATIONS; taken++) {
        tp_cache_set_load(set, 0, false);
        for (int pass = 0; pass < EVICTING_PASSES; pass++) {
            for (uint32_t other = 0; other < set->others; other++)
                tp_cache_set_load(set, 1 + tp_scattered(other, set->others), elsewhere);
            tp_cache_set_expose(set);
        }
        tp_ticks ticks = time_load(set, 0);
        uint32_t at = taken;
        for (; at && sorted[at - 1] > ticks; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ticks;
    }
}

/* The limit lies near the hits, so that misses in a few of a wide load's sets pass it. */
static bool tells_hits_from_misses(struct tp_cache_set *set) {
    tp_ticks hits[CALIBRATIONS], misses[CALIBRATIONS];
    time_reloads(set, true, hits);
    time_reloads(set, false, misses);
    tp_ticks hit = hits[CALIBRATIONS / 2], miss = misses[CALIBRATIONS / 2];
    if (miss <= hit)
        return false;
    /* Equal times read a step apart, and a step need not be a whole number of ticks. */
    tp_ticks margin = (miss - hit) / (set->width == 1 ? 2 : 4);
    tp_ticks least_margin = tp_job.timer_step_ticks * 3 / 2;
    set->slowest_hit = hit + (margin > least_margin ? margin : least_margin);
    return hits[CALIBRATIONS - 1 - STRAYS] <= set->slowest_hit && misses[STRAYS] > set->slowest_hit;
}

/* Over as many lines as there are ways, and the extra one unless that is 0. */
static bool pass_misses(const struct tp_cache_set *set, uint32_t extra) {
    tp_cache_set_expose(set);
    bool missed = extra && tp_cache_set_misses(set, extra);
    for (uint32_t line = 0; line < set->ways; line++)
        missed |= tp_cache_set_misses(set, line);
    return missed;
}

/* Under any policy, as many lines as ways can all stay, and one more of the same set cannot. */
static bool is_one_set(const struct tp_cache_set *set) {
    for (uint32_t extra = set->ways; extra <= set->others; extra++) {
        for (int pass = 0; pass_misses(set, 0); pass++)
            if (pass == SETTLING_PASSES)
                return false;
        for (int pass = 0; pass < CONFLICT_PASSES; pass++)
            if (!pass_misses(set, extra))
                return false;
    }
    return true;
}

/* The program's own stack and data fall in some sets, which then fail the proof. */
void tp_cache_set_find(struct tp_cache_set *set, uint64_t seed) {
    uint32_t lines = (uint32_t)(set->page_bytes / set->line_bytes);
    bool told = false;
    tp_ticks until = port_now() + tp_job.geometry.timer_hz / 1000 * PATIENCE_MS;
    for (uint32_t tried = 0; tried < 2 * SETS_TRIED || port_now() < until; tried++) {
        set->width = tried / SETS_TRIED % 2 ? WIDE : 1;
        set->offset = tp_random(seed, tried, lines) * set->line_bytes;
        if (!tells_hits_from_misses(set))
            continue;
        told = true;
        if (is_one_set(set))
            return;
    }
    tp_skip(told ? "lines a way apart do not act as one set: the cache is hashed or busy, or the "
                   "memory is not contiguous"
                 : "the counter does not tell this cache's hits from its misses, or lines a way "
                   "apart do not evict each other");
}
