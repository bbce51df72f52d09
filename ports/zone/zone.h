/* What the loader and the zones' programs agree on. */
#ifndef TP_ZONE_H
#define TP_ZONE_H

#include "kernels/riscv/abi.h"

#include <stdbool.h>
#include <stddef.h>

#define JOB_BYTES 2048
/* A larger log goes to DRAM, since it would not fit the scratchpad. */
#define MOST_LOG_BYTES 0x10000u

/* Each domain has a buffer and a queue to the other, and one of each to itself. */
enum { TO_PROBE, TO_SENDER, PROBES_OWN, SENDERS_OWN, TO_UART };

enum zone_role {
    ZONE_PROBE,
    ZONE_SENDER,
    /* The paper's noise: the first sends its images to the second, through TO_UART. */
    ZONE_IMAGE_PROCESSOR,
    ZONE_UART_DRIVER,
    ZONE_TRASHER,
    /* The pipeline, whose first stage is the probe's. */
    ZONE_STAGE,
    ZONE_PRINTER,
};

/* What one stage of the pipeline hands to the next. */
struct handover {
    /* How many images have been written. */
    volatile uint64_t images;
    uint8_t bytes[];
};

#define HANDOVER_BYTES 0x4000

/* A zone starts with the address of this in a0. It lies in the zone's own memory. */
struct zone_info {
    enum zone_role role;
    /* Its memory that is not in use yet, and for a domain some more in DRAM. */
    uint8_t *heap, *heap_end, *spare, *spare_end;
    uint32_t l1d_bytes, l1i_bytes, line_bytes;
    /* For the pipeline. The probe's `in` is the last handover, and its `out` the first. */
    uint32_t stage;
    struct handover *in, *out;
    /* Only for a domain. */
    char job[];
};

struct zone_answer {
    enum status status;
    uint64_t first, second;
};

static inline struct zone_answer zone_call(enum call call, uint64_t a, uint64_t b, uint64_t c) {
    register uint64_t a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c;
    register uint64_t a7 __asm__("a7") = call;
    __asm__ volatile("ecall" : "+r"(a0), "+r"(a1), "+r"(a2) : "r"(a7) : "memory");
    return (struct zone_answer){(enum status)a0, a1, a2};
}

static inline void zone_yield(void) {
    zone_call(CALL_YIELD, 0, 0, 0);
}

static inline void zone_sync_code(void) {
    __asm__ volatile(".4byte 0x0000100f" ::: "memory"); /* fence.i */
}

#endif
