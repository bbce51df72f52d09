/*
 * Tells how fast the core is just now. A shared core slows in two ways, which cost a workload
 * different amounts, so there is a yardstick for each.
 */
#include "harness/yardstick.h"

#define TRIES 15
#define ROUNDS 4096
/* Other programs may take one part in this many of the core. */
#define TOLERATED_PART 10

/* Each step waits for the last, so only the core's clock matters. */
static tp_ticks time_chain(void) {
    uint32_t value = 3;
    tp_ticks start = port_now();
    for (uint32_t round = 0; round < ROUNDS; round++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    return port_now() - start;
}

/* It keeps many execution units busy, so it also slows beside the core's other thread. */
static tp_ticks time_wide(void) {
    uint32_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    tp_ticks start = port_now();
    for (uint32_t round = 0; round < ROUNDS; round++) {
        a += round, b ^= round, c -= round, d += round, e ^= round, f -= round;
        /* Keeps the compiler from summing the series, or using vectors. */
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
        a ^= round, b += round, c ^= round, d ^= round, e += round, f ^= round;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
    }
    return port_now() - start;
}

static tp_ticks median_time(tp_ticks (*time_once)(void)) {
    tp_ticks sorted[TRIES];
    for (int tries = 0; tries < TRIES; tries++) {
        tp_ticks ticks = time_once();
        int at = tries;
        for (; at && sorted[at - 1] > ticks; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ticks;
    }
    return sorted[TRIES / 2];
}

__attribute__((weak)) tp_ticks port_own_ticks(void) {
    return port_now();
}

static struct tp_speed before;
static tp_ticks began, own_began;

void tp_yardstick_begin(void) {
    if (!tp_param("yardstick", 0))
        return;
    before = (struct tp_speed){median_time(time_wide), median_time(time_chain)};
    own_began = port_own_ticks();
    began = port_now();
}

struct tp_speed tp_yardstick_end(void) {
    if (!before.yardstick)
        return before;
    tp_ticks elapsed = port_now() - began, own = port_own_ticks() - own_began;
    struct tp_speed both = {before.yardstick + median_time(time_wide),
                            before.clock + median_time(time_chain)};
    if (own < elapsed - elapsed / TOLERATED_PART)
        both.yardstick = 0;
    return both;
}
