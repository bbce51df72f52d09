#include "harness/code.h"

struct tp_grid tp_chain_of_lines(struct tp_grid grid) {
    size_t bytes = grid.rows * grid.row_bytes;
    grid.base = tp_code(bytes);
    const uint8_t *next = NULL;
    for (size_t column = 0; column < grid.columns; column++)
        for (size_t row = 0; row < grid.rows; row++) {
            uint8_t *line = tp_line(&grid, row, column);
            if (next)
                arch_emit_jump(line, next);
            else
                arch_emit_return(line);
            next = line;
        }
    port_code_ready(grid.base, bytes);
    return grid;
}

const void *tp_chain_entry(const struct tp_grid *chain, size_t columns) {
    return columns ? tp_line(chain, chain->rows - 1, columns - 1) : chain->base;
}

static const uint8_t *run_of(size_t count, uint8_t *(*emit)(uint8_t *at, const uint8_t *to)) {
    size_t bytes = (count + 1) * arch_branch_bytes;
    uint8_t *code = tp_code(bytes), *at = code;
    while (count--) {
        const uint8_t *next = at + arch_branch_bytes;
        at = arch_emit_nops(emit(at, next), next);
    }
    arch_emit_return(at);
    port_code_ready(code, bytes);
    return code;
}

/* On most architectures, that is any jump. */
__attribute__((weak)) uint8_t *arch_emit_buffered_jump(uint8_t *at, const uint8_t *to) {
    return arch_emit_jump(at, to);
}

const uint8_t *tp_run_of_jumps(size_t count) {
    return run_of(count, arch_emit_buffered_jump);
}

static uint8_t *emit_nothing(uint8_t *at, const uint8_t *to) {
    (void)to;
    return at;
}

const uint8_t *tp_run_of_nops(size_t count) {
    return run_of(count, emit_nothing);
}

void tp_avoid_probe_code(size_t bytes) {
    if (tp_job.domain == TP_SENDER)
        tp_code(bytes);
}

tp_ticks tp_time_call(const void *code, bool taken) {
    tp_ticks start = port_now();
    arch_call(code, taken);
    return port_now() - start;
}

/*
 * More taken branches than a predictor's history holds; the longest known holds 194. They are a
 * loop's, because some predictors keep no history of unconditional jumps.
 */
#define HISTORY_BRANCHES 256

/* A conditional branch, and the return that it reaches either way. */
#define CONDITIONAL_BYTES (2 * arch_branch_bytes)

const struct tp_conditionals *tp_conditionals(void) {
    static struct tp_conditionals made;
    if (made.count)
        return &made;
    made.count = tp_job.symbols - 1;
    size_t bytes = made.count * CONDITIONAL_BYTES;
    uint8_t *code = tp_code(bytes);
    for (uint8_t *at = code; at < code + bytes; at += CONDITIONAL_BYTES) {
        uint8_t *target = at + arch_branch_bytes;
        arch_emit_nops(arch_emit_conditional(at, target), target);
        arch_emit_return(target);
    }
    port_code_ready(code, bytes);
    made.branches = code;
    return &made;
}

/* Never inlined: the way from the loop to the branch is history too, and must be one way. */
__attribute__((noinline)) tp_ticks tp_time_conditionals(const struct tp_conditionals *code,
                                                        size_t taken) {
    tp_ticks total = 0;
    for (size_t branch = 0; branch < code->count; branch++) {
        arch_delay(HISTORY_BRANCHES);
        tp_ticks start = port_now();
        arch_call_late(code->branches + branch * CONDITIONAL_BYTES, branch < taken);
        total += port_now() - start;
    }
    return total;
}
