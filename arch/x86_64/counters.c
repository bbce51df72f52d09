#include "arch/counters.h"

#include "arch/arch.h"

const struct arch_counter arch_counters[] = {{.name = "rdtsc", .read = arch_counter}, {0}};
