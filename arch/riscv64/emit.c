/* Encodings from the RISC-V Instruction Set Manual, volume 1. */
#include "arch/arch.h"
#include "arch/words.h"

const char arch_counter_name[] = "rdtime";

/*
 * Room for the longer form of a jump. Where instructions may start at any halfword, a predictor has
 * entries for those too, and only an odd number of halfwords reaches them all.
 */
#ifdef __riscv_compressed
const size_t arch_branch_bytes = 10;
#else
const size_t arch_branch_bytes = 8;
#endif

#define JUMP 0x0000006fu
#define JUMP_REACH_BYTES (1 << 20)
#define ADD_UPPER_TO_PC_IN_T1 0x00000317u
#define JUMP_BY_T1 0x00030067u
#define BRANCH_IF_A1 0x00059063u
#define RETURN 0x00008067u
#define NOP 0x00000013u
#define SHORT_NOP 0x01

/* Moves bits `high` down to `low` of an offset so that the lowest is at `place`. */
static uint32_t field(ptrdiff_t offset, int high, int low, int place) {
    return ((uint32_t)offset >> low & ((2u << (high - low)) - 1)) << place;
}

uint8_t *arch_emit_jump(uint8_t *at, const uint8_t *to) {
    ptrdiff_t offset = to - at;
    if (offset >= -JUMP_REACH_BYTES && offset < JUMP_REACH_BYTES)
        return emit(at, JUMP | field(offset, 20, 20, 31) | field(offset, 10, 1, 21) |
                            field(offset, 11, 11, 20) | field(offset, 19, 12, 12));
    return arch_emit_buffered_jump(at, to);
}

/* Cores such as CVA6 find a direct jump's target as they fetch it, and buffer only the others. */
uint8_t *arch_emit_buffered_jump(uint8_t *at, const uint8_t *to) {
    ptrdiff_t offset = to - at;
    /* The lower part is signed, so the upper part is rounded. */
    at = emit(at, ADD_UPPER_TO_PC_IN_T1 | field(offset + 0x800, 31, 12, 12));
    return emit(at, JUMP_BY_T1 | field(offset, 11, 0, 20));
}

/* It reaches 4 KiB either way. */
uint8_t *arch_emit_conditional(uint8_t *at, const uint8_t *to) {
    ptrdiff_t offset = to - at;
    return emit(at, BRANCH_IF_A1 | field(offset, 12, 12, 31) | field(offset, 10, 5, 25) |
                        field(offset, 4, 1, 8) | field(offset, 11, 11, 7));
}

uint8_t *arch_emit_return(uint8_t *at) {
    return emit(at, RETURN);
}

uint8_t *arch_emit_nops(uint8_t *at, const uint8_t *end) {
    if ((end - at) % 4 == 2) {
        *at++ = SHORT_NOP;
        *at++ = 0;
    }
    return emit_until(at, end, NOP);
}

/* No register describes the caches. */
void arch_geometry(struct tp_geometry *geometry) {
    (void)geometry;
}
