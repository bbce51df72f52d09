/*
 * Finds the k of STEALTHMEM's k-LRU property (section 5): the most other lines of a set that can be
 * loaded after a line without evicting it. True LRU gives one less than the ways.
 */
#include "harness/random.h"
#include "workloads/cache_set.h"

#define ROUND_TRIALS 256
#define LEAST_ROUNDS 2
#define MOST_ROUNDS 32
/* How many standard deviations beyond the control show that the loads caused the misses. */
#define DEVIATIONS 4
/* A control that misses more often than once in this many would hide a policy's own misses. */
#define LEAST_QUIET 16
#define ATTEMPTS 8

static struct tp_cache_set set;
static uint32_t draws;

static uint32_t draw(uint32_t bound) {
    return tp_random(tp_job.tag, draws++, bound);
}

static void setup(void) {
    set = tp_cache_set_allocate(tp_param_is("variant", "l2"));
}

/*
 * Leaves line 0 absent, or cached and of any age: page-table alerts only touch it again. With a
 * fixed number of loads, it would seldom be the next victim of a round-robin pointer.
 */
static void vary_state(void) {
    uint32_t loads = draw(3 * set.ways), own_turn = draw(2 * loads + 1);
    for (uint32_t turn = 0; turn < loads; turn++)
        tp_cache_set_load(&set, turn == own_turn ? 0 : 1 + draw(set.others), false);
}

/* The control loads as many lines of another set, so only noise makes it miss. */
static bool is_evicted(uint32_t others, bool is_control) {
    vary_state();
    uint32_t first = draw(set.others);
    tp_cache_set_expose(&set);
    tp_cache_set_load(&set, 0, false);
    for (uint32_t other = 0; other < others; other++) {
        uint32_t line = (first + tp_scattered(other, set.others)) & (set.others - 1);
        tp_cache_set_load(&set, 1 + line, is_control);
    }
    tp_cache_set_expose(&set);
    return tp_cache_set_misses(&set, 0);
}

enum fate { SURVIVES, EVICTED, DISTURBED };

/* Only a set that never misses at all, and whose every miss would show, is judged early. */
static enum fate fate_after(uint32_t others) {
    uint32_t misses = 0, noise = 0;
    for (uint32_t round = 1; round <= MOST_ROUNDS; round++) {
        for (int trial = 0; trial < ROUND_TRIALS; trial++) {
            misses += is_evicted(others, false);
            noise += is_evicted(others, true);
        }
        uint64_t excess = misses > noise ? misses - noise : 0;
        if (excess * excess > DEVIATIONS * DEVIATIONS * (misses + noise))
            return EVICTED;
        if (round == LEAST_ROUNDS && !misses && set.width == 1)
            return SURVIVES;
    }
    return noise * LEAST_QUIET > MOST_ROUNDS * ROUND_TRIALS ? DISTURBED : SURVIVES;
}

/* Each count is of another set. */
static uint64_t count(void) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        tp_cache_set_find(&set, draw(UINT32_MAX));
        enum fate fate;
        uint32_t k = 0;
        while ((fate = fate_after(k + 1)) == SURVIVES)
            if (++k == set.ways)
                tp_skip(
                    "a line outlived as many others as its set has ways, so age does not decide");
        if (fate == EVICTED)
            return k;
    }
    tp_skip("other work evicts the line too often; use an idle machine");
}

const struct tp_workload tp_workload_k_lru = {.setup = setup, .time = count, .kind = TP_COUNT};
