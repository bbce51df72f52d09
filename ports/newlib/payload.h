/* What a program that was linked with newlib, and the workload that runs it, know of each other. */
#ifndef TP_PAYLOAD_H
#define TP_PAYLOAD_H

#include "ports/port.h"

/* What the workload lends for one run. */
struct tp_lent {
    uint8_t *stack_top;
    uint8_t *heap;
    tp_ticks (*now)(void);
    uint64_t timer_hz;
};

/* The first bytes of a payload. The addresses are those at which it was linked. */
struct tp_payload_header {
    uint8_t *start;
    /* A run changes only what lies from here on. */
    uint8_t *data;
    /* Past its zeroed data, which the payload does not hold. */
    uint8_t *end;
    uintptr_t heap_bytes;
    /* Runs the program to its end, and returns how much of the heap it took. */
    size_t (*run)(const struct tp_lent *lent);
    /* Then says what went wrong, or returns NULL. */
    const char *(*fault)(void);
};

#endif
