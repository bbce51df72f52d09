#ifndef TP_SURVEY_H
#define TP_SURVEY_H

#include "harness/walk.h"

/* Prints the timer and the geometry, and first measures what the machine does not tell. */
void tp_survey(void);

/* sizes.c: fills in the TLB's and the BTB's size, where they are unknown. */
void tp_measure_unknown_sizes(void);

/* sizes.c: prints `KEY_measured` for each size that is at least twice what the machine states. */
void tp_check_stated_sizes(void);

/* emulator.c: the word for what gives an emulator away, or NULL. */
const char *tp_sign_of_emulator(void);

/* compare.c: loads that every L1 holds, and so many that the timer resolves their time. */
struct tp_hits {
    struct tp_walk walk;
    /* Zero if the timer resolves no number of them. */
    size_t steps;
    tp_ticks ticks;
    /* By how much a timing may exceed the work: the timer's step, and the cost of reading it. */
    tp_ticks slack_ticks;
};

const struct tp_hits *tp_hits(void);

/* compare.c: whether `walk` takes more than `eighths` eighths of the time of `reference`. */
bool tp_is_slower(const struct tp_walk *walk, const struct tp_walk *reference, unsigned eighths);

static inline tp_ticks tp_least(tp_ticks best, tp_ticks time) {
    return time < best ? time : best;
}

#endif
