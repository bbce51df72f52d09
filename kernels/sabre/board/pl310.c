/* The L2 cache controller (L2C-310 Technical Reference Manual, chapter 3). */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cache_shapes.h"

enum {
    CONTROL = PL310 + 0x100,
    SYNC = PL310 + 0x730,
    INVALIDATE_WAYS = PL310 + 0x77c,
    CLEAN_AND_INVALIDATE_LINE = PL310 + 0x7f0,
    CLEAN_AND_INVALIDATE_WAYS = PL310 + 0x7fc,
    /* For data and for instructions, by core. */
    LOCKDOWN = PL310 + 0x900,
    PREFETCH = PL310 + 0xf60,
};

#define PREFETCH_DATA_AND_CODE (3u << 28)

static void on_ways(uintptr_t operation, uint32_t ways) {
    dsb();
    *device(operation) = (1u << ways) - 1;
    while (*device(operation))
        ;
    *device(SYNC) = 0;
    dsb();
}

struct cache_shape start_l2(void) {
    struct cache_shape shape = read_l2_shape();
    /*
     * As seL4 has it: it fetches the next line of a page, and so keeps to a colour. The whole
     * register is written, because U-Boot leaves an offset of 15 lines in it.
     */
    *device(PREFETCH) = settings.full_flush ? 0 : PREFETCH_DATA_AND_CODE;
    for (uint32_t core = 0; core < CORES; core++)
        lock_l2_ways(core, 0);
    on_ways(INVALIDATE_WAYS, shape.ways);
    *device(CONTROL) = 1;
    return shape;
}

void clean_and_invalidate_l2(void) {
    on_ways(CLEAN_AND_INVALIDATE_WAYS, settings.l2.ways);
}

void clean_and_invalidate_l2_frame(uintptr_t frame) {
    for (uint32_t at = 0; at < PAGE_BYTES; at += PL310_LINE_BYTES)
        *device(CLEAN_AND_INVALIDATE_LINE) = frame + at;
    *device(SYNC) = 0;
    dsb();
}

void lock_l2_ways(uint32_t core, uint32_t ways) {
    dsb();
    device(LOCKDOWN)[2 * core] = ways & 0xffff;
    device(LOCKDOWN)[2 * core + 1] = ways & 0xffff;
    dsb();
}
