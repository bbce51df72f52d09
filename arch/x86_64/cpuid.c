/* Cache and TLB sizes as CPUID reports them. No leaf describes the branch predictor. */
#include "arch/arch.h"

#include <cpuid.h>

const char arch_counter_name[] = "rdtsc";

#define INTEL_CACHES 4u
#define INTEL_TLBS 0x18u
#define AMD_L2_TLB 0x80000006u
#define AMD_CACHES 0x8000001du
#define AMD_FEATURES_2 0x80000021u
/* In EAX of that leaf, from Zen 5 on. */
#define L2_TLB_COUNTS_IN_32S (1u << 14)
#define MOST_SUBLEAVES 16u

enum kind { NONE, DATA, INSTRUCTION };

struct leaf {
    unsigned a, b, c, d;
};

/* All zero where the processor lacks the leaf. */
static struct leaf read_leaf(unsigned number, unsigned subleaf) {
    struct leaf leaf = {0};
    __get_cpuid_count(number, subleaf, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
    return leaf;
}

/* Both vendors use one layout, in order of level. */
static void read_caches(struct tp_geometry *geometry, unsigned number) {
    struct tp_cache last = {0};
    for (unsigned subleaf = 0; subleaf < MOST_SUBLEAVES; subleaf++) {
        struct leaf leaf = read_leaf(number, subleaf);
        unsigned kind = leaf.a & 31, level = leaf.a >> 5 & 7;
        if (kind == NONE)
            break;
        uint64_t line = (leaf.b & 0xfff) + 1, partitions = (leaf.b >> 12 & 0x3ff) + 1;
        uint64_t ways = (leaf.b >> 22) + 1, sets = (uint64_t)leaf.c + 1;
        struct tp_cache cache = {line * partitions * ways * sets, ways};
        if (!geometry->line_bytes)
            geometry->line_bytes = line;
        if (level == 1)
            set_if_unknown(kind == INSTRUCTION ? &geometry->l1i : &geometry->l1d, cache);
        else
            last = cache;
        if (level == 2)
            set_if_unknown(&geometry->l2, cache);
    }
    set_if_unknown(&geometry->llc, last);
}

/* The last level's entries for 4 KiB data pages. Intel may list that level in several parts. */
static uint64_t read_tlb(void) {
    uint64_t entries = 0;
    unsigned last = read_leaf(INTEL_TLBS, 0).a;
    for (unsigned subleaf = 0; subleaf <= last && subleaf < MOST_SUBLEAVES; subleaf++) {
        struct leaf leaf = read_leaf(INTEL_TLBS, subleaf);
        unsigned kind = leaf.d & 31, level = leaf.d >> 5 & 7;
        if (kind != NONE && kind != INSTRUCTION && level == 2 && (leaf.b & 1))
            entries += (uint64_t)(leaf.b >> 16) * leaf.c;
    }
    if (entries)
        return entries;
    uint64_t unit = read_leaf(AMD_FEATURES_2, 0).a & L2_TLB_COUNTS_IN_32S ? 32 : 1;
    return unit * (read_leaf(AMD_L2_TLB, 0).b >> 16 & 0xfff);
}

void arch_geometry(struct tp_geometry *geometry) {
    read_caches(geometry, INTEL_CACHES);
    read_caches(geometry, AMD_CACHES);
    if (!geometry->tlb_entries)
        geometry->tlb_entries = read_tlb();
}
