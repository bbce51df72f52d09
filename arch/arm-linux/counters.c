/* What ARMv7 needs beside arch/arm under Linux, where no board's port knows the machine. */
#include "arch/counters.h"

#include "arch/arch.h"

/* The generic timer. The Cortex-A8 and A9 have none. */
static tp_ticks read_virtual_count(void) {
    tp_ticks count;
    __asm__ volatile("dsb; isb; mrrc p15, 1, %Q0, %R0, c14; isb" : "=r"(count) : : "memory");
    return count;
}

const struct arch_counter arch_counters[] = {
    {.name = "pmccntr", .read = arch_counter, .per_core = true, .narrow = true},
    {.name = "cntvct", .read = read_virtual_count},
    {0},
};

/* User mode may read none of the registers that describe the caches. */
void arch_geometry(struct tp_geometry *geometry) {
    (void)geometry;
}
