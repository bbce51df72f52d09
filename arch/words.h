/* Writes code where every instruction is one word of 32 bits. */
#ifndef TP_ARCH_WORDS_H
#define TP_ARCH_WORDS_H

#include <stdint.h>

/* Each returns the address after what it wrote. */

static inline uint8_t *emit(uint8_t *at, uint32_t instruction) {
    /* On RISC-V a word may start at any halfword. */
    __builtin_memcpy(at, &instruction, sizeof instruction);
    return at + sizeof instruction;
}

static inline uint8_t *emit_until(uint8_t *at, const uint8_t *end, uint32_t instruction) {
    while (at < end)
        at = emit(at, instruction);
    return at;
}

#endif
