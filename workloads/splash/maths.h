/* What the Splash-2-style programs would otherwise take from a C library. */
#ifndef TP_SPLASH_MATHS_H
#define TP_SPLASH_MATHS_H

#include <stddef.h>
#include <stdint.h>

#define TP_SPLASH_SEED 0x9e3779b9u

struct tp_complex {
    double re, im;
};

static inline double tp_sqrt(double x) {
    return __builtin_sqrt(x);
}

static inline double tp_abs(double x) {
    return __builtin_fabs(x);
}

/* The square root, rounded down. */
static inline size_t tp_whole_sqrt(uint32_t x) {
    return (uint32_t)tp_sqrt(x);
}

/* Marsaglia's xorshift. With tp_random(), writing an input would cost as much as some runs. */
static inline uint32_t tp_next_bits(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

/* Uniform between 0 and 1. */
static inline double tp_next_unit(uint32_t *state) {
    return tp_next_bits(state) * 0x1p-32;
}

/* Uniform between -1 and 1. */
static inline double tp_next_signed(uint32_t *state) {
    return (int32_t)tp_next_bits(state) * 0x1p-31;
}

static inline struct tp_complex tp_times(struct tp_complex a, struct tp_complex b) {
    return (struct tp_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* The cosine and sine of an angle in whole turns, by their series about the nearest quarter. */
static inline struct tp_complex tp_turn(double turns) {
    int32_t quarters = (int32_t)(4 * turns + (turns < 0 ? -0.5 : 0.5));
    double x = (turns - 0.25 * quarters) * 6.283185307179586, cosine = 1, sine = 1;
    for (int32_t power = 16; power > 0; power -= 2) {
        cosine = 1 - cosine * x * x / (power * (power - 1));
        sine = 1 - sine * x * x / (power * (power + 1));
    }
    sine *= x;
    struct tp_complex near =
        quarters & 1 ? (struct tp_complex){-sine, cosine} : (struct tp_complex){cosine, sine};
    return quarters & 2 ? (struct tp_complex){-near.re, -near.im} : near;
}

#endif
