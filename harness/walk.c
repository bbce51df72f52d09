#include "harness/walk.h"

#include "harness/code.h"

#define NEW_RUNS 32
/* Even, so that the increment stays odd. */
#define REORDERING 0x3c6ef372u

/* With an odd increment, this visits every index below a power of two. */
static size_t next_index(size_t index, size_t increment, size_t count) {
    return (5 * index + increment) & (count - 1);
}

struct tp_walk tp_walk_of_lines(size_t bytes, size_t line_bytes) {
    uint8_t *base = port_memory(bytes, TP_CONTIGUOUS);
    /* Each line holds its offset. A core may guess a constant, and a kernel merge equal pages. */
    for (size_t at = 0; base && at < bytes; at += line_bytes)
        *(size_t *)(base + at) = at;
    return (struct tp_walk){TP_LINES, base, bytes / line_bytes, line_bytes};
}

struct tp_walk tp_walk_of_pages(size_t count) {
    /* The extra line spreads the pages over the cache sets. */
    size_t stride = (size_t)(tp_job.geometry.page_bytes + tp_job.geometry.line_bytes);
    return (struct tp_walk){TP_PAGES, port_blank_pages(count * stride), count, stride};
}

struct tp_walk tp_walk_of_jumps(size_t bytes, size_t line_bytes) {
    size_t count = bytes / line_bytes, index = 0;
    uint8_t *base = port_code(bytes);
    if (base) {
        for (size_t next; (next = next_index(index, REORDERING + 1, count)); index = next)
            arch_emit_jump(base + index * line_bytes, base + next * line_bytes);
        arch_emit_return(base + index * line_bytes);
        port_code_ready(base, bytes);
    }
    return (struct tp_walk){TP_JUMPS, base, count, line_bytes};
}

/* Each address waits for the load before, whose value is known here but not to the core. */
static void load(struct tp_walk walk, size_t steps, size_t increment) {
    size_t index = 0, value = 0, expected = 0, marked = walk.kind == TP_LINES ? SIZE_MAX : 0;
    while (steps--) {
        index = next_index(index, increment, walk.count);
        size_t offset = index * walk.stride_bytes;
        uintptr_t address = (uintptr_t)walk.base + offset - expected;
        /* Keeps the compiler from putting the sums above between two loads. */
        __asm__("" : "+r"(address));
        value = *(const volatile size_t *)(address + value);
        expected = offset & marked;
    }
}

static void take_steps(struct tp_walk walk, size_t steps) {
    static size_t increment = 1;
    for (size_t taken = 0; taken < steps; taken += walk.count) {
        size_t pass = steps < walk.count ? steps : walk.count;
        if (walk.kind == TP_JUMPS)
            arch_call(walk.base, false);
        else
            load(walk, pass, walk.kind == TP_LINES ? increment += REORDERING : REORDERING + 1);
    }
}

tp_ticks tp_walk_time(const struct tp_walk *walk, size_t steps) {
    take_steps(*walk, walk->count);
    tp_ticks start = port_now();
    take_steps(*walk, steps);
    return port_now() - start;
}

tp_ticks tp_time_new_code(size_t jumps) {
    size_t run_bytes = (jumps + 1) * arch_branch_bytes;
    uint8_t *code = port_code(NEW_RUNS * run_bytes);
    if (!code)
        return 0;
    for (uint8_t *at = code; at < code + NEW_RUNS * run_bytes; at += arch_branch_bytes)
        if ((size_t)(at - code) % run_bytes < jumps * arch_branch_bytes)
            arch_emit_jump(at, at + arch_branch_bytes);
        else
            arch_emit_return(at);
    port_code_ready(code, NEW_RUNS * run_bytes);
    tp_ticks best = UINT64_MAX;
    for (size_t run = 0; run < NEW_RUNS; run++) {
        tp_ticks time = tp_time_call(code + run * run_bytes, false);
        best = time < best ? time : best;
    }
    return best;
}
