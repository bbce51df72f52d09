/* A32 encodings from the ARMv7-A Architecture Reference Manual, chapter A8. */
#include "arch/arch.h"
#include "arch/words.h"

const char arch_counter_name[] = "pmccntr";

/* One fetch of 64 bits. */
const size_t arch_branch_bytes = 8;

#define BRANCH 0xea000000u
#define BRANCH_IF_NOT_EQUAL 0x1a000000u
#define RETURN 0xe12fff1eu
#define NOP 0xe320f000u

static uint32_t displacement(const uint8_t *at, const uint8_t *to) {
    return (uint32_t)(to - (at + 8)) >> 2 & 0xffffff;
}

uint8_t *arch_emit_jump(uint8_t *at, const uint8_t *to) {
    return emit(at, BRANCH | displacement(at, to));
}

uint8_t *arch_emit_conditional(uint8_t *at, const uint8_t *to) {
    return emit(at, BRANCH_IF_NOT_EQUAL | displacement(at, to));
}

uint8_t *arch_emit_return(uint8_t *at) {
    return emit(at, RETURN);
}

uint8_t *arch_emit_nops(uint8_t *at, const uint8_t *end) {
    return emit_until(at, end, NOP);
}
