/* Cache sizes as the identification registers report them. None describes a TLB or a predictor. */
#include "arch/aarch64/registers.h"
#include "arch/arch.h"

const char arch_counter_name[] = "cntvct";

#define LEVELS 7

/* The values of CLIDR_EL1.Ctype. */
enum kind { NONE, INSTRUCTION_ONLY, DATA_ONLY, SEPARATE, UNIFIED };

static struct tp_cache read_cache(uint64_t level, bool instructions) {
    WRITE("csselr_el1", (level - 1) << 1 | instructions);
    uint64_t size = READ("ccsidr_el1");
    /* ID_AA64MMFR2_EL1.CCIDX widens the fields. */
    bool wide = READ("s3_0_c0_c7_2") >> 20 & 15;
    uint64_t ways = (size >> 3 & (wide ? 0x1fffff : 0x3ff)) + 1;
    uint64_t sets = (wide ? size >> 32 & 0xffffff : size >> 13 & 0x7fff) + 1;
    /* A hypervisor that hides the caches reports one set of one way. */
    if (sets == 1)
        return (struct tp_cache){0, 0};
    return (struct tp_cache){(16u << (size & 7)) * ways * sets, ways};
}

/* Below EL1 this traps, once it has filled in the size of a line. */
void arch_geometry(struct tp_geometry *geometry) {
    if (!geometry->line_bytes)
        geometry->line_bytes = 4u << (READ("ctr_el0") >> 16 & 15);
    uint64_t kinds = READ("clidr_el1");
    struct tp_cache last = {0, 0};
    for (uint64_t level = 1; level <= LEVELS && (kinds & 7) != NONE; level++, kinds >>= 3) {
        enum kind kind = kinds & 7;
        if (level == 1 && (kind == INSTRUCTION_ONLY || kind == SEPARATE))
            set_if_unknown(&geometry->l1i, read_cache(level, true));
        if (kind == INSTRUCTION_ONLY)
            continue;
        struct tp_cache cache = read_cache(level, false);
        if (level == 1)
            set_if_unknown(&geometry->l1d, cache);
        else
            last = cache;
        if (level == 2)
            set_if_unknown(&geometry->l2, cache);
    }
    set_if_unknown(&geometry->llc, last);
}
