#include "arch/counters.h"

#include "arch/arch.h"

const struct arch_counter arch_counters[] = {
    {.name = "pmccntr", .read = arch_cycles, .per_core = true},
    {.name = "cntvct", .read = arch_counter},
    {0},
};
