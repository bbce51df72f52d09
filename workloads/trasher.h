/* The OpenMCZ paper's source of noise. It needs nothing of a port or of a job. */
#ifndef TP_TRASHER_H
#define TP_TRASHER_H

#include <stddef.h>
#include <stdint.h>

struct tp_trasher {
    /* As large as the data cache. A line's size is a power of two. */
    volatile uint8_t *data;
    size_t data_bytes, line_bytes;
    /* NULL, or no-ops that end in a return and that may be entered at the start of any line. */
    const uint8_t *code;
    size_t code_bytes;
    /* Any seed. Each round advances it. */
    uint32_t state;
};

/* One round: evicts a random part of the data cache, and of the instruction cache. */
void tp_trash(struct tp_trasher *trasher);

#endif
