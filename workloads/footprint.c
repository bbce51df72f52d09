#include "workloads/footprint.h"

#include "harness/code.h"

void tp_footprint_add_data(struct tp_footprint *footprint, struct tp_cache cache) {
    struct tp_grid grid = tp_grid_allocate(tp_grid_of_sets(cache), TP_CONTIGUOUS);
    footprint->data = grid.base;
    footprint->data_bytes = grid.rows * grid.row_bytes;
}

void tp_footprint_add_code(struct tp_footprint *footprint, struct tp_cache cache) {
    tp_require(TP_CAN_EXECUTE);
    struct tp_grid chain = tp_chain_of_lines(tp_grid_of_sets(cache));
    footprint->code = tp_chain_entry(&chain, chain.columns);
}

void tp_footprint_use(const struct tp_footprint *footprint) {
    size_t line_bytes = (size_t)tp_job.geometry.line_bytes, bytes = footprint->data_bytes;
    const volatile uint8_t *data = footprint->data;
    if (footprint->code)
        arch_call(footprint->code, false);
    for (size_t at = 0; at < bytes; at += line_bytes)
        (void)data[at];
}

void tp_footprint_dirty(const struct tp_footprint *footprint) {
    size_t line_bytes = (size_t)tp_job.geometry.line_bytes, bytes = footprint->data_bytes;
    volatile uint8_t *data = footprint->data;
    for (size_t at = 0; at < bytes; at += line_bytes)
        data[at] = 1;
}
