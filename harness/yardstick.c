/*
 * Tells how fast the core is just now. It keeps many execution units busy, so that it slows with
 * the clock, and when a neighbour runs on the core's other thread.
 */
#include "harness/yardstick.h"

#define TRIES 15
#define ROUNDS 4096
/* Other programs may take one part in this many of the core. */
#define TOLERATED_PART 10

static tp_ticks time_once(void) {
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

static tp_ticks median_time(void) {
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

static tp_ticks before, began, own_began;

void tp_yardstick_begin(void) {
    if (!tp_param("yardstick", 0))
        return;
    before = median_time();
    own_began = port_own_ticks();
    began = port_now();
}

tp_ticks tp_yardstick_end(void) {
    if (!before)
        return 0;
    tp_ticks elapsed = port_now() - began, own = port_own_ticks() - own_began;
    tp_ticks both = before + median_time();
    return own < elapsed - elapsed / TOLERATED_PART ? 0 : both;
}
