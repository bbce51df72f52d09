/*
 * An untrusted pager (sections 3.1 and 5.2 of Dong et al.). Its output is what it saw, and no time.
 */
#include "harness/channel.h"

#define PAGER(name, view)                                                                          \
    static void prime_##name(void) {                                                               \
        port_pager_reset(view);                                                                    \
    }                                                                                              \
    static tp_ticks measure_##name(struct tp_switch arrival) {                                     \
        (void)arrival;                                                                             \
        return port_pager_read(view);                                                              \
    }                                                                                              \
    const struct tp_probe tp_probe_page_##name = {                                                 \
        .needs = TP_CAN_BE_PAGER, .prime = prime_##name, .measure = measure_##name};

PAGER(fault, TP_PAGE_FAULTS)
PAGER(bits, TP_PAGE_BITS)
PAGER(alloc, TP_PAGE_FRAMES)
