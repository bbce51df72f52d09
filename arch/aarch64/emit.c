/* A64 encodings from the Arm Architecture Reference Manual for A-profile, chapter C6. */
#include "arch/arch.h"
#include "arch/words.h"

/* One fetch of 128 bits. */
const size_t arch_branch_bytes = 16;

#define BRANCH 0x14000000u
#define BRANCH_IF_NOT_EQUAL 0x54000001u
#define RETURN 0xd65f03c0u
#define NOP 0xd503201fu

static uint32_t words_between(const uint8_t *at, const uint8_t *to) {
    return (uint32_t)(to - at) >> 2;
}

uint8_t *arch_emit_jump(uint8_t *at, const uint8_t *to) {
    return emit(at, BRANCH | (words_between(at, to) & 0x3ffffff));
}

uint8_t *arch_emit_conditional(uint8_t *at, const uint8_t *to) {
    return emit(at, BRANCH_IF_NOT_EQUAL | (words_between(at, to) & 0x7ffff) << 5);
}

uint8_t *arch_emit_return(uint8_t *at) {
    return emit(at, RETURN);
}

uint8_t *arch_emit_nops(uint8_t *at, const uint8_t *end) {
    return emit_until(at, end, NOP);
}
