/* Senders and probes as short lists of steps, which is how `tpbench search` writes its findings. */
#ifndef TP_STEPS_H
#define TP_STEPS_H

#include "harness/channel.h"

#define TP_MOST_STEPS 3
#define TP_STEP_PAGE_BYTES 4096
/* A longer gap between two readings of the counter is an interruption. */
#define TP_STEP_GAP_TICKS 100

enum tp_action {
    /* At `count` places of the domain's buffer, `stride` bytes apart from `offset` on. */
    TP_READ,
    TP_WRITE,
    /* At such places in code of the step's own: a jump to the next, or first a conditional branch.
     */
    TP_JUMP,
    TP_BRANCH_TAKEN,
    TP_BRANCH_NOT_TAKEN,
    /* `count` calls that never return, or as many returns with no call. */
    TP_CALL,
    TP_RETURN,
    TP_USE_FPU,
    /* `count` times, the system call that `offset` names in enum tp_syscall. */
    TP_SYSTEM_CALL,
    /* For a sender: has its timer fire `offset` ticks into the probe's turn. */
    TP_SET_TIMER,
    /* Waits for `offset` ticks. Its output is the time that interruptions took. */
    TP_WAIT,
    /* For a probe: does nothing. Its output is how long the probe was away. */
    TP_TIME_AWAY,
};

struct tp_step {
    enum tp_action action;
    uint32_t count, stride, offset;
    /* How often it is done again. */
    uint32_t repeats;
    /* From the last place to the first. A probe always primes its buffer forwards. */
    bool backwards;
    /* A probe also takes this step at the end of its turn. */
    bool primes;
};

struct tp_steps {
    const struct tp_step *list;
    uint32_t length;
    uint8_t *data, *code;
    size_t code_bytes;
    const uint8_t *entries[TP_MOST_STEPS];
};

static inline bool tp_step_is_code(const struct tp_step *step) {
    return step->action >= TP_JUMP && step->action <= TP_BRANCH_NOT_TAKEN;
}

/* In whole pages. */
static inline size_t tp_step_bytes(const struct tp_step *step) {
    size_t end = step->offset + (size_t)step->count * step->stride;
    return (end + 2 * TP_STEP_PAGE_BYTES - 1) / TP_STEP_PAGE_BYTES * TP_STEP_PAGE_BYTES;
}

static inline void tp_steps_allocate(struct tp_steps *steps, size_t data_bytes, size_t code_bytes) {
    bool pages = port_capabilities() & TP_CAN_PAGE;
    steps->data = data_bytes ? tp_memory(data_bytes, pages ? TP_SMALL_PAGES : TP_CONTIGUOUS) : NULL;
    if (code_bytes)
        tp_require(TP_CAN_EXECUTE);
    steps->code = code_bytes ? tp_code(code_bytes) : NULL;
    steps->code_bytes = code_bytes;
}

/* Writes one step's code from its end to its start, and returns that. */
static inline const uint8_t *tp_step_write(const struct tp_step *step, uint8_t *code) {
    bool branches = step->action != TP_JUMP;
    if (step->stride < (1 + branches) * arch_branch_bytes)
        tp_fail("a step's stride leaves no room for its branches");
    uint8_t *first = code + step->offset, *next = first + (size_t)step->count * step->stride;
    arch_emit_return(next);
    for (uint32_t done = 0; done < step->count; done++) {
        size_t place = step->backwards ? done : step->count - 1 - done;
        uint8_t *at = first + place * step->stride, *jump = at + branches * arch_branch_bytes;
        if (branches)
            arch_emit_nops(arch_emit_conditional(at, jump), jump);
        (branches ? arch_emit_jump : arch_emit_buffered_jump)(jump, next);
        next = at;
    }
    return next;
}

static inline void tp_steps_write(struct tp_steps *steps) {
    size_t used = 0;
    for (uint32_t index = 0; index < steps->length; index++)
        if (tp_step_is_code(&steps->list[index])) {
            steps->entries[index] = tp_step_write(&steps->list[index], steps->code + used);
            used += tp_step_bytes(&steps->list[index]);
        }
    if (used)
        port_code_ready(steps->code, used);
}

/* Gives the steps the memory and the code that they need. */
static inline void tp_steps_set_up(struct tp_steps *steps) {
    size_t data_bytes = 0, code_bytes = 0;
    if (steps->length > TP_MOST_STEPS)
        tp_fail("a list has more steps than TP_MOST_STEPS");
    for (const struct tp_step *step = steps->list; step < steps->list + steps->length; step++)
        if (tp_step_is_code(step))
            code_bytes += tp_step_bytes(step);
        else if (step->action <= TP_WRITE && tp_step_bytes(step) > data_bytes)
            data_bytes = tp_step_bytes(step);
    tp_steps_allocate(steps, data_bytes, code_bytes);
    tp_steps_write(steps);
}

static inline void tp_step_access(const struct tp_step *step, uint8_t *data, bool backwards) {
    volatile uint8_t *first = data + step->offset;
    size_t span = (size_t)step->count * step->stride;
    size_t at = backwards ? span - step->stride : 0;
    size_t stride = backwards ? -(size_t)step->stride : step->stride;
    if (step->action == TP_WRITE)
        for (uint32_t left = step->count; left; left--, at += stride)
            first[at] = 0;
    else
        for (uint32_t left = step->count; left; left--, at += stride)
            (void)first[at];
}

static inline tp_ticks tp_step_wait(tp_ticks ticks) {
    tp_ticks lost = 0, end = port_now() + ticks;
    struct tp_switch pause;
    do {
        pause = port_watch(end, TP_STEP_GAP_TICKS);
        if (pause.resumed - pause.left > TP_STEP_GAP_TICKS)
            lost += pause.resumed - pause.left;
    } while (pause.resumed < end);
    return lost;
}

/*
 * Takes one step, and returns its time. Its own lines and branches compete with those that it
 * times, so it has the same place in a page in every program.
 */
__attribute__((noinline, unused, aligned(2048))) static tp_ticks
tp_step_take(const struct tp_steps *steps, uint32_t index, bool is_priming) {
    const struct tp_step *step = &steps->list[index];
    enum tp_action action = step->action;
    if (action == TP_WAIT)
        return tp_step_wait(step->offset);
    tp_ticks start = port_now();
    for (uint32_t pass = 0; pass <= step->repeats; pass++)
        if (action <= TP_WRITE)
            tp_step_access(step, steps->data, step->backwards && !is_priming);
        else if (tp_step_is_code(step))
            arch_call(steps->entries[index], action == TP_BRANCH_TAKEN);
        else if (action <= TP_RETURN)
            arch_unpaired_calls((action == TP_CALL) * step->count,
                                (action != TP_CALL) * step->count);
        else if (action == TP_USE_FPU)
            arch_use_fpu();
        else if (action == TP_SYSTEM_CALL && port_capabilities() & TP_CAN_SYSCALL)
            for (uint32_t call = 0; call < step->count; call++)
                port_syscall((enum tp_syscall)(step->offset % TP_SYSCALLS));
        else if (action == TP_SET_TIMER && port_capabilities() & TP_CAN_INTERRUPT)
            port_arm_timer(tp_probe_due() + step->offset);
    return port_now() - start;
}

static inline void tp_steps_send(const struct tp_steps *steps) {
    for (uint32_t index = 0; index < steps->length; index++)
        tp_step_take(steps, index, false);
}

/* The planted control needs every step primed, since no switch comes between. */
static inline void tp_steps_prime(const struct tp_steps *steps) {
    for (uint32_t index = 0; index < steps->length; index++)
        if (steps->list[index].primes || tp_job.role == TP_PLANTED)
            tp_step_take(steps, index, true);
}

/* One output for each step. */
static inline void tp_steps_measure(const struct tp_steps *steps, struct tp_switch arrival,
                                    tp_ticks *outputs) {
    for (uint32_t index = 0; index < steps->length; index++)
        outputs[index] = steps->list[index].action == TP_TIME_AWAY
                             ? arrival.resumed - arrival.left
                             : tp_step_take(steps, index, false);
}

#endif
