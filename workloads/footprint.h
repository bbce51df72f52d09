/* A working set that is the size of a cache. */
#ifndef TP_FOOTPRINT_H
#define TP_FOOTPRINT_H

#include "workloads/workload.h"

/* Either part may be empty. */
struct tp_footprint {
    volatile uint8_t *data;
    size_t data_bytes;
    const void *code;
};

void tp_footprint_add_data(struct tp_footprint *footprint, struct tp_cache cache);
void tp_footprint_add_code(struct tp_footprint *footprint, struct tp_cache cache);

/* Runs through every line of the code, and reads every line of the data, in order. */
void tp_footprint_use(const struct tp_footprint *footprint);
void tp_footprint_dirty(const struct tp_footprint *footprint);

#endif
