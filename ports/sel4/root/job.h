/* The root task's own switches in a job, which ends at a line feed. */
#ifndef TP_SEL4_JOB_H
#define TP_SEL4_JOB_H

#include "harness/keys.h"

static inline uint32_t number_in(const char *job, const char *key, uint32_t fallback) {
    return (uint32_t)tp_number_in(job, '\n', key, fallback);
}

#endif
