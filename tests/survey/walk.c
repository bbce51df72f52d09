/*
 * Stands in for harness/walk.c and ports/linux/machine.c: a machine whose times are worked out, so
 * that the host's play no part. A test puts `#define`s before it.
 */
#include "harness/walk.h"
#include "harness/job.h"
#include "harness/random.h"

#ifndef STATED
#define STATED 32, 32, 1024, 1024
#endif
#ifndef MISS_TICKS
#define MISS_TICKS 8
#endif
#ifndef NEW_JUMP_TICKS
#define NEW_JUMP_TICKS 200
#endif
#ifndef STEP_TICKS
#define STEP_TICKS 1
#endif
#ifndef BUSY
#define BUSY false
#endif

#define HIT_TICKS 4
#define LINE_BYTES 64
#define L1_LINES 512
#define L2_LINES 16384
#define TLB_ENTRIES 1024

void port_geometry(struct tp_geometry *geometry) {
    if (tp_job.role != TP_SURVEY)
        return;
    struct {
        uint64_t l1d_kib, l1i_kib, l2_kib, tlb_entries;
    } stated = {STATED};
    tp_job.geometry = (struct tp_geometry){.timer_hz = 1000000000,
                                           .line_bytes = LINE_BYTES,
                                           .page_bytes = 4096,
                                           .l1d = {stated.l1d_kib << 10, 8},
                                           .l1i = {stated.l1i_kib << 10, 8},
                                           .l2 = {stated.l2_kib << 10, 8},
                                           .tlb_entries = stated.tlb_entries,
                                           .btb_entries = 64};
    geometry->llc = geometry->l2;
}

static struct tp_walk walk_of(enum tp_walk_kind kind, size_t count) {
    tp_job.timer_step_ticks = STEP_TICKS;
    return (struct tp_walk){kind, (const uint8_t *)&tp_job, count, LINE_BYTES};
}

struct tp_walk tp_walk_of_lines(size_t bytes, size_t line_bytes) {
    return walk_of(TP_LINES, bytes / line_bytes);
}

struct tp_walk tp_walk_of_pages(size_t count) {
    return walk_of(TP_PAGES, count);
}

struct tp_walk tp_walk_of_jumps(size_t bytes, size_t line_bytes) {
    return walk_of(TP_JUMPS, bytes / line_bytes);
}

/* On a busy machine, two timings in three take up to 50 times as long. */
static tp_ticks observed(tp_ticks ticks) {
    static uint32_t draws;
    if (BUSY && tp_random(1, draws++, 3))
        ticks *= 1 + tp_random(1, draws++, 50);
    return (ticks + tp_random(1, draws++, STEP_TICKS)) / STEP_TICKS * STEP_TICKS;
}

/* As few as the best policy of replacement would have. */
static tp_ticks misses(size_t steps, size_t count, size_t held) {
    return count > held ? (tp_ticks)steps * (count - held) / count : 0;
}

tp_ticks tp_walk_time(const struct tp_walk *walk, size_t steps) {
    bool paged = walk->kind == TP_PAGES;
    tp_ticks inner = misses(steps, walk->count, paged ? 64 : L1_LINES);
    tp_ticks outer = misses(steps, walk->count, paged ? TLB_ENTRIES : L2_LINES);
    return observed(steps * HIT_TICKS + (inner + 3 * outer) * MISS_TICKS);
}

tp_ticks tp_time_new_code(size_t jumps) {
    return jumps * NEW_JUMP_TICKS + STEP_TICKS;
}
