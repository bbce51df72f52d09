#include "arch/counters.h"

#include "arch/arch.h"

const struct arch_counter arch_counters[] = {
    {.name = "rdcycle", .read = arch_cycles, .per_core = true},
    {.name = "rdtime", .read = arch_counter},
    {0},
};
