/* The counters that a program under Linux may be allowed to read. */
#ifndef TP_COUNTERS_H
#define TP_COUNTERS_H

#include "ports/port.h"

struct arch_counter {
    const char *name;
    /* May trap. */
    tp_ticks (*read)(void);
    /* Each core has its own, which counts that core's cycles. */
    bool per_core;
    /* It has only 32 bits. */
    bool narrow;
};

/* The finest comes first, and the list ends with an entry that has no name. */
extern const struct arch_counter arch_counters[];

#endif
