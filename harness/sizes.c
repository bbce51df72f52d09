/* Measures the sizes that a machine does not state, and checks those that it does. */
#include "harness/code.h"
#include "harness/survey.h"

#define ROUNDS 48
#define TRIES_IN_ROUND 3
#define FEWEST_ENTRIES 32
#define MOST_TLB_ENTRIES 8192
/* A shorter walk may end inside the last level, and take an inner one for it. */
#define LEAST_TLB_WALK 2048
/* A walk must go well past twice the stated size to contradict it. */
#define MOST_CHECKED_TLB_ENTRIES (MOST_TLB_ENTRIES / 8)
#define MOST_BTB_ENTRIES 65536
#define MOST_SIZES 16
#define FEWEST_LINE_BYTES 16
#define MOST_L1_BYTES (256 << 10)
#define BEYOND_L1_BYTES (128 << 10)
#define MOST_L2_BYTES (32 << 20)
/* A walk over twice a cache misses half the time or more, and a miss costs over two hits. */
#define L1D_HELD_EIGHTHS 12
/* Fetching ahead hides part of a miss in the L1-I, and the TLB adds to a hit in the L2. */
#define HELD_EIGHTHS 10

/* Memory for the largest walk or run. Each smaller one uses a part of it. */
static struct tp_walk pages;
static const uint8_t *jumps_end;

static tp_ticks time_pages(size_t count) {
    struct tp_walk part = pages;
    part.count = count;
    return tp_walk_time(&part, tp_hits()->steps) * count;
}

static tp_ticks time_jumps(size_t count) {
    tp_ticks best = UINT64_MAX;
    for (int try = 0; try < TRIES_IN_ROUND; try++)
        best = tp_least(best, tp_time_call(jumps_end - count * arch_branch_bytes, false));
    return best;
}

/* The least time of each power of two from FEWEST_ENTRIES up. */
struct curve {
    tp_ticks best[MOST_SIZES];
    size_t sizes;
};

/* Each round tries every size, so that a noisy spell cannot spoil all the tries of one. */
static void trace(struct curve *curve, tp_ticks (*time)(size_t entries), size_t most) {
    curve->sizes = 0;
    for (size_t entries = FEWEST_ENTRIES; entries <= most; entries *= 2)
        curve->best[curve->sizes++] = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t size = 0; size < curve->sizes; size++)
            curve->best[size] = tp_least(curve->best[size], time((size_t)FEWEST_ENTRIES << size));
}

/* The size past which the cost of an entry grows by the largest factor. Zero if it never grows. */
static uint64_t steepest_rise(const struct curve *curve) {
    uint64_t knee = 0;
    /* Twice the entries take twice the time where there is no knee. */
    tp_ticks above = 2, below = 1;
    for (size_t size = 0; size + 1 < curve->sizes; size++)
        if (curve->best[size] && curve->best[size + 1] * below > above * curve->best[size]) {
            above = curve->best[size + 1];
            below = curve->best[size];
            knee = FEWEST_ENTRIES << size;
        }
    return knee;
}

/* The largest size past which the cost of an entry grows by so many quarters. Zero if none. */
static uint64_t last_rise(const struct curve *curve, unsigned quarters) {
    for (size_t size = curve->sizes - 1; size--;)
        if (2 * curve->best[size + 1] > (4 + quarters) * curve->best[size])
            return FEWEST_ENTRIES << size;
    return 0;
}

/* Too little memory leaves the size unknown, which costs one channel and not the whole survey. */
static bool trace_pages(struct curve *curve) {
    if (!tp_job.geometry.line_bytes || !(port_capabilities() & TP_CAN_PAGE) || !tp_hits()->steps)
        return false;
    for (size_t most = MOST_TLB_ENTRIES; most >= LEAST_TLB_WALK && !pages.base; most /= 2)
        pages = tp_walk_of_pages(most);
    if (pages.base)
        trace(curve, time_pages, pages.count);
    return pages.base;
}

void tp_measure_unknown_sizes(void) {
    struct tp_geometry *geometry = &tp_job.geometry;
    struct curve curve;
    /* The data caches and each level of TLB make rises of about the same steepness. */
    if (!geometry->tlb_entries && trace_pages(&curve))
        geometry->tlb_entries = last_rise(&curve, 1);
    if (!geometry->btb_entries && port_capabilities() & TP_CAN_EXECUTE) {
        jumps_end = tp_run_of_jumps(MOST_BTB_ENTRIES) + MOST_BTB_ENTRIES * arch_branch_bytes;
        /* The longest runs also outgrow the caches, so here the last rise would mislead. */
        trace(&curve, time_jumps, MOST_BTB_ENTRIES);
        geometry->btb_entries = steepest_rise(&curve);
    }
}

/*
 * A size counts as understated only if twice as much is still quick. Other work can hide that, but
 * cannot make it appear, so a machine that tells the truth always keeps its sizes.
 */

static size_t power_of_two_from(uint64_t bytes) {
    size_t power = 1;
    while (power < bytes)
        power *= 2;
    return power;
}

static bool l1d_holds(size_t bytes) {
    struct tp_walk walk = tp_walk_of_lines(bytes, (size_t)tp_job.geometry.line_bytes);
    return walk.base && !tp_is_slower(&walk, &tp_hits()->walk, L1D_HELD_EIGHTHS);
}

static bool l1i_holds(size_t bytes) {
    size_t line = (size_t)tp_job.geometry.line_bytes;
    size_t held_bytes = power_of_two_from(tp_job.geometry.l1i.bytes) / 4;
    if (held_bytes < line || bytes / line > tp_hits()->steps)
        return false;
    struct tp_walk walk = tp_walk_of_jumps(bytes, line), held = tp_walk_of_jumps(held_bytes, line);
    return walk.base && held.base && !tp_is_slower(&walk, &held, HELD_EIGHTHS);
}

/* The reference lies in the L2 even if that is overstated. */
static bool l2_holds(size_t bytes) {
    size_t line = (size_t)tp_job.geometry.line_bytes;
    size_t held_bytes = bytes / 4 < BEYOND_L1_BYTES ? bytes / 4 : BEYOND_L1_BYTES;
    if (held_bytes < line)
        return false;
    struct tp_walk walk = tp_walk_of_lines(bytes, line), held = walk;
    /* It spans as many pages, to cost the TLB as much. An odd stride reaches every set. */
    held.count = held_bytes / line;
    held.stride_bytes = (bytes / held_bytes - 1) * line;
    return walk.base && !tp_is_slower(&walk, &held, HELD_EIGHTHS);
}

/* The stated size, doubled as often as the cache holds that. A walk that never slows shows none. */
static uint64_t measure_cache(uint64_t stated, bool (*holds)(size_t bytes), size_t most_bytes) {
    for (uint64_t size = stated; size && size <= most_bytes; size *= 2)
        if (!holds(power_of_two_from(2 * size)))
            return size;
    return stated;
}

/* A size that the job gave is the user's or the model's, and stands. */
#define STATED(key, size) (tp_param(key, 0) ? 0 : (size))

static void report(const char *key, uint64_t stated, uint64_t measured) {
    if (stated && measured >= 2 * stated)
        tp_fact(key, measured);
}

void tp_check_stated_sizes(void) {
    const struct tp_geometry *geometry = &tp_job.geometry;
    if (geometry->line_bytes < FEWEST_LINE_BYTES ||
        geometry->line_bytes != power_of_two_from(geometry->line_bytes) || !tp_hits()->steps)
        return;
    uint64_t l1d = STATED("l1d_bytes", geometry->l1d.bytes);
    report("l1d_bytes_measured", l1d, measure_cache(l1d, l1d_holds, MOST_L1_BYTES));

    uint64_t l1i = STATED("l1i_bytes", geometry->l1i.bytes);
    if (port_capabilities() & TP_CAN_EXECUTE)
        report("l1i_bytes_measured", l1i, measure_cache(l1i, l1i_holds, MOST_L1_BYTES));

    uint64_t l2 = STATED("l2_bytes", geometry->l2.bytes);
    uint64_t measured = measure_cache(l2, l2_holds, MOST_L2_BYTES);
    report("l2_bytes_measured", l2, measured);
    /* Any level beyond the L2 is checked by the planted control of `llc`, which it alone shows. */
    if (geometry->llc.bytes == l2)
        report("llc_bytes_measured", l2, measured);

    /* Past twice its size a TLB misses half the time already, so a page gets under half dearer. */
    uint64_t tlb = STATED("tlb_entries", geometry->tlb_entries);
    struct curve curve;
    if (tlb && tlb <= MOST_CHECKED_TLB_ENTRIES && !pages.base && trace_pages(&curve))
        report("tlb_entries_measured", tlb, last_rise(&curve, 2));
}
