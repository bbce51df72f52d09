/* The offsets within a page that both ends of `l2`'s sweep use, which move on with every turn. */
#ifndef TP_SWEEP_H
#define TP_SWEEP_H

#include "harness/grid.h"

#define TP_SWEEP_COLUMNS 2

static inline struct tp_grid tp_sweep_at(struct tp_grid grid, size_t turn) {
    size_t line = (size_t)tp_job.geometry.line_bytes;
    grid.base += turn * line % grid.column_bytes;
    return grid;
}

#endif
