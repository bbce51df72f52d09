/*
 * Tells how fast the core is just now. It keeps many execution units busy, so that it slows with
 * the clock, and when a neighbour runs on the core's other thread.
 */
#include "harness/yardstick.h"

#define TRIES 15
#define ROUNDS 4096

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

tp_ticks tp_yardstick(void) {
    if (!tp_param("yardstick", 0))
        return 0;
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
