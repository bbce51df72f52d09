/*
 * When a domain starts, and how long its work takes, beside one that trashes the caches (section
 * 4.1 of the OpenMCZ paper). The host takes the spread of the timings.
 */
#include "harness/code.h"
#include "workloads/image.h"
#include "workloads/trasher.h"
#include "workloads/workload.h"

/* Its seed is fixed, so that every scenario and every baseline meets the same noise. */
static struct tp_trasher trasher;

/* An instruction starts wherever a line does. */
static const uint8_t *nops_in_lines(size_t bytes) {
    uint8_t *code = tp_code(bytes), *at = code;
    for (size_t step = arch_branch_bytes / 4 * 4; at + step < code + bytes;)
        at = arch_emit_nops(at, at + step);
    arch_emit_return(at);
    port_code_ready(code, bytes);
    return code;
}

static void setup_trasher(void) {
    const struct tp_geometry *geometry = &tp_job.geometry;
    trasher.line_bytes = tp_known(geometry->line_bytes, "the size of a cache line is unknown");
    trasher.data_bytes = tp_known(geometry->l1d.bytes, "the size of the L1-D is unknown");
    trasher.data = tp_memory(trasher.data_bytes, TP_CONTIGUOUS);
    if (geometry->l1i.bytes && port_capabilities() & TP_CAN_EXECUTE) {
        trasher.code_bytes = (size_t)geometry->l1i.bytes;
        trasher.code = nops_in_lines(trasher.code_bytes);
    }
}

static void require_turns(void) {
    if (tp_job.alone)
        tp_skip("jitter needs two domains that take turns, and here one has the core to itself");
}

/* Enough that a slice often ends within one, where the kernel cannot be interrupted. */
#define CALLS_PER_ROUND 16

static void disturb(bool calls) {
    tp_trash(&trasher);
    for (int round = 0; calls && round < CALLS_PER_ROUND; round++)
        for (enum tp_syscall call = 0; call < TP_SYSCALLS; call++)
            port_syscall(call);
}

/*
 * Where no schedule preempts it, it leaves the last quarter of its slice to port_end_turn(). A
 * round that ran over would pass for the kernel's jitter.
 */
static void disturb_every_slice(void) {
    bool calls = port_capabilities() & TP_CAN_SYSCALL, preempted = tp_preempting_slice_ticks();
    tp_ticks busy_ticks = tp_job.slice_ticks - tp_job.slice_ticks / 4;
    for (tp_ticks began = port_now();; began = port_end_turn().resumed)
        do
            disturb(calls);
        while (preempted || port_now() - began < busy_ticks);
}

static tp_ticks time_period(void) {
    static tp_ticks latest;
    tp_ticks before = latest;
    latest = port_end_turn().resumed;
    return latest - before;
}

/* One round only: many would leave the same caches behind every time. */
static void trash_every_turn(void) {
    for (;;) {
        tp_trash(&trasher);
        port_end_turn();
    }
}

static uint8_t *outputs[TP_IMAGE_STAGES];
static bool can_signal;
/* A timing this long holds the other domain's slice. Zero where that cannot be, or is no matter. */
static tp_ticks too_long_ticks;
/* Fewer may be interruptions, which are jitter. */
#define TOO_LONG_IN_A_ROW 3

static void setup_processing(void) {
    require_turns();
    size_t bytes = 0;
    for (uint32_t stage = 0; stage < TP_IMAGE_STAGES; stage++)
        bytes += tp_image_bytes(stage);
    uint8_t *next = tp_memory(bytes, TP_CONTIGUOUS);
    for (uint32_t stage = 0; stage < TP_IMAGE_STAGES; next += tp_image_bytes(stage++))
        outputs[stage] = next;
    can_signal = port_capabilities() & TP_CAN_SYSCALL;
    too_long_ticks = tp_param("untimed", 0) ? 0 : tp_preempting_slice_ticks();
}

static tp_ticks time_processing(void) {
    port_end_turn();
    tp_ticks start = port_now();
    for (uint32_t stage = 0; stage < TP_IMAGE_STAGES; stage++)
        tp_image_stage(stage, stage ? outputs[stage - 1] : NULL, outputs[stage]);
    /* As the paper's zone hands its image on. */
    if (can_signal)
        port_syscall(TP_SIGNAL);
    tp_ticks ticks = port_now() - start;
    if (!tp_image_is_right(outputs[TP_IMAGE_STAGES - 1]))
        tp_fail("the image came out wrong");
    static uint32_t too_long;
    too_long = too_long_ticks && ticks >= too_long_ticks ? too_long + 1 : 0;
    if (too_long == TOO_LONG_IN_A_ROW)
        tp_skip("an image takes longer than a slice; raise its `slice_us` in the target file");
    return ticks;
}

const struct tp_workload tp_workload_dispatch = {.setup = require_turns,
                                                 .time = time_period,
                                                 .setup_partner = setup_trasher,
                                                 .partner = disturb_every_slice,
                                                 .kind = TP_SPREAD};
const struct tp_workload tp_workload_processing = {.setup = setup_processing,
                                                   .time = time_processing,
                                                   .setup_partner = setup_trasher,
                                                   .partner = trash_every_turn,
                                                   .kind = TP_SPREAD};
