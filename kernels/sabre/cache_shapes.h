/* The sizes of the caches, as privileged code reads them. The seL4 loader uses these too. */
#ifndef KERNEL_CACHE_SHAPES_H
#define KERNEL_CACHE_SHAPES_H

#include "kernels/sabre/abi.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/memory_map.h"

#define PL310_AUXILIARY (PL310 + 0x104)
#define PL310_LINE_BYTES 32

/* The values of CSSELR. */
enum l1 { L1_DATA, L1_INSTRUCTION };

static inline struct cache_shape read_l1_shape(enum l1 cache) {
    write_csselr(cache);
    isb();
    uint32_t id = read_ccsidr();
    uint32_t line_bytes = 16u << (id & 7), ways = (id >> 3 & 0x3ff) + 1;
    return (struct cache_shape){((id >> 13 & 0x7fff) + 1) * ways * line_bytes, ways, line_bytes};
}

static inline struct cache_shape read_l2_shape(void) {
    uint32_t auxiliary = *device(PL310_AUXILIARY);
    uint32_t ways = auxiliary & 1 << 16 ? 16 : 8, way_bytes = 8192u << (auxiliary >> 17 & 7);
    return (struct cache_shape){ways * way_bytes, ways, PL310_LINE_BYTES};
}

#endif
