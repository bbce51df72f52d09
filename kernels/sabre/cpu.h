/* The Cortex-A9's system registers, named as in its Technical Reference Manual, chapter 4. */
#ifndef KERNEL_CPU_H
#define KERNEL_CPU_H

#include <stdint.h>

#define REGISTER(name, op1, crn, crm, op2)                                                         \
    static inline uint32_t read_##name(void) {                                                     \
        uint32_t value;                                                                            \
        __asm__ volatile("mrc p15, " #op1 ", %0, " #crn ", " #crm ", " #op2 : "=r"(value));        \
        return value;                                                                              \
    }                                                                                              \
    static inline void write_##name(uint32_t value) {                                              \
        __asm__ volatile("mcr p15, " #op1 ", %0, " #crn ", " #crm ", " #op2                        \
                         :                                                                         \
                         : "r"(value)                                                              \
                         : "memory");                                                              \
    }

REGISTER(mpidr, 0, c0, c0, 5)
REGISTER(ccsidr, 1, c0, c0, 0)
REGISTER(csselr, 2, c0, c0, 0)
REGISTER(sctlr, 0, c1, c0, 0)
REGISTER(actlr, 0, c1, c0, 1)
REGISTER(cpacr, 0, c1, c0, 2)
REGISTER(ttbr0, 0, c2, c0, 0)
REGISTER(ttbcr, 0, c2, c0, 2)
REGISTER(dacr, 0, c3, c0, 0)
REGISTER(dfsr, 0, c5, c0, 0)
REGISTER(dfar, 0, c6, c0, 0)
REGISTER(iciallu, 0, c7, c5, 0)
REGISTER(bpiall, 0, c7, c5, 6)
REGISTER(dccmvac, 0, c7, c10, 1)
REGISTER(dccimvac, 0, c7, c14, 1)
REGISTER(tlbimvais, 0, c8, c3, 1)
REGISTER(tlbiall, 0, c8, c7, 0)
REGISTER(tlbiasid, 0, c8, c7, 2)
REGISTER(pmcr, 0, c9, c12, 0)
REGISTER(pmcntenset, 0, c9, c12, 1)
REGISTER(pmccntr, 0, c9, c13, 0)
REGISTER(pmuserenr, 0, c9, c14, 0)
REGISTER(vbar, 0, c12, c0, 0)
REGISTER(contextidr, 0, c13, c0, 1)
REGISTER(diagnostic, 0, c15, c0, 1)

enum {
    MODE = 0x1f,
    USER_MODE = 0x10,
    ABORT_MODE = 0x17,
    UNDEFINED_MODE = 0x1b,
    SYSTEM_MODE = 0x1f
};

enum {
    SCTLR_AT_RESET = 0x00c50078,
    SCTLR_MMU = 1 << 0,
    SCTLR_DATA_CACHE = 1 << 2,
    SCTLR_PREDICTOR = 1 << 11,
    SCTLR_INSTRUCTION_CACHE = 1 << 12,
    ACTLR_BROADCAST = 1 << 0,
    ACTLR_L1_PREFETCH = 1 << 2,
    ACTLR_COHERENT = 1 << 6,
};

static inline void isb(void) {
    __asm__ volatile("isb" ::: "memory");
}

static inline void dsb(void) {
    __asm__ volatile("dsb" ::: "memory");
}

static inline uint32_t this_core(void) {
    return read_mpidr() & 3;
}

static inline volatile uint32_t *device(uintptr_t address) {
    return (volatile uint32_t *)address;
}

/* caches.S: DCCISW over the whole L1-D. It uses no memory, and so dirties nothing. */
void clean_and_invalidate_l1d(void);

/* Makes what was written as data visible as instructions. */
static inline void sync_code(void) {
    clean_and_invalidate_l1d();
    write_iciallu(0);
    write_bpiall(0);
    dsb();
    isb();
}

#endif
