/* The system registers of AArch64, by the assembler's names for them. */
#ifndef TP_AARCH64_REGISTERS_H
#define TP_AARCH64_REGISTERS_H

#include <stdint.h>

#define READ(name)                                                                                 \
    __extension__({                                                                                \
        uint64_t value;                                                                            \
        __asm__ volatile("mrs %0, " name : "=r"(value) : : "memory");                              \
        value;                                                                                     \
    })
#define WRITE(name, value) __asm__ volatile("msr " name ", %0; isb" : : "r"(value) : "memory")

#endif
