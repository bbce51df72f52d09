/* A Splash-2-style program: our own compact implementation of one of that suite's algorithms. */
#ifndef TP_SPLASH_PROGRAM_H
#define TP_SPLASH_PROGRAM_H

#include "harness/channel.h"

struct tp_program {
    /*
     * Takes its memory from tp_memory(), once. Its working set is a fixed multiple of
     * `cache_bytes`, as nearly as its algorithm allows.
     */
    void (*setup)(size_t cache_bytes);
    /* Writes the input, which is the same every time and on every target. */
    void (*reset)(void);
    /* The part that is timed. */
    void (*run)(void);
    /* Whether the answer is right. */
    bool (*check)(void);
    /* The most memory that it takes, in quarters of `cache_bytes`. */
    size_t cache_quarters;
};

extern const struct tp_program tp_program_fft, tp_program_lu, tp_program_radix, tp_program_ocean,
    tp_program_barnes, tp_program_raytrace;

#endif
