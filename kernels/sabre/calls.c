/* System calls, as abi.h lists them. Each returns whether its thread can go on. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

static bool call_null(struct thread *thread) {
    return answer(thread, STATUS_OK);
}

static bool call_set_priority(struct thread *thread) {
    if (thread->r[0] >= PRIORITIES)
        return answer(thread, STATUS_INVALID);
    thread->priority = thread->r[0];
    thread->r[0] = STATUS_OK;
    make_ready(thread);
    schedule(thread->domain);
}

static bool call_acknowledge(struct thread *thread) {
    thread->domain->irq_open = true;
    enable_irq(thread->domain->irq);
    return answer(thread, STATUS_OK);
}

static bool call_yield(struct thread *thread) {
    thread->r[0] = STATUS_OK;
    make_ready(thread);
    switch_domain(thread, thread->domain, clock_now());
}

static bool call_sync_code(struct thread *thread) {
    sync_code();
    return answer(thread, STATUS_OK);
}

static bool call_empty_l1d(struct thread *thread) {
    clean_and_invalidate_l1d();
    return answer(thread, STATUS_OK);
}

static bool call_reclone(struct thread *thread) {
    struct domain *domain = thread->domain;
    bool kernel_is_shared = settings.one_partition || domain->child.space.directory;
    if (!domain->kernel || domain->previous_kernel || kernel_is_shared)
        return answer(thread, STATUS_INVALID);
    replace_kernel(thread);
    return answer(thread, STATUS_NO_MEMORY);
}

static bool call_destroy(struct thread *thread) {
    if (!thread->domain->previous_kernel)
        return answer(thread, STATUS_INVALID);
    destroy_previous_kernel(thread->domain);
    return answer(thread, STATUS_OK);
}

/* Under a schedule it would reach into the other domain's colours, and its slice. */
static bool call_flush(struct thread *thread) {
    if (!settings.alone)
        return answer(thread, STATUS_INVALID);
    flush_core();
    if (thread->r[0])
        clean_and_invalidate_l2();
    return answer(thread, STATUS_OK);
}

/* A whole line at once, so that the domains' lines never mix. That makes a switch late. */
static bool call_write(struct thread *thread) {
    shared.counting_switches = false;
    for (uintptr_t address = thread->r[0], left = thread->r[1]; left; address++, left--) {
        const uint8_t *frame = fault_in(thread, address, false);
        if (!frame)
            return answer(thread, STATUS_INVALID);
        put_character((char)frame[address % PAGE_BYTES]);
    }
    return answer(thread, STATUS_OK);
}

static bool call_switches(struct thread *thread) {
    if (thread->r[1] >= SWITCH_FIGURES)
        return answer(thread, STATUS_INVALID);
    shared.counting_switches = thread->r[0] != 0;
    thread->r[1] = shared.switches[thread->r[1]];
    return answer(thread, STATUS_OK);
}

static bool call_exit(struct thread *thread) {
    (void)thread;
    end_job();
}

static bool (*const calls[CALLS])(struct thread *thread) = {
    [CALL_SIGNAL] = call_signal,
    [CALL_POLL] = call_poll,
    [CALL_WAIT] = call_wait,
    [CALL_SET_PRIORITY] = call_set_priority,
    [CALL_SEND] = call_send,
    [CALL_RECEIVE] = call_receive,
    [CALL_REPLY] = call_reply,
    [CALL_ACKNOWLEDGE] = call_acknowledge,
    [CALL_YIELD] = call_yield,
    [CALL_MAP] = call_map,
    [CALL_SYNC_CODE] = call_sync_code,
    [CALL_RECLONE] = call_reclone,
    [CALL_WRITE] = call_write,
    [CALL_SWITCHES] = call_switches,
    [CALL_EXIT] = call_exit,
    [CALL_NULL] = call_null,
    [CALL_REPLY_RECEIVE] = call_reply_receive,
    [CALL_DESTROY] = call_destroy,
    [CALL_FLUSH] = call_flush,
    [CALL_OPEN] = call_open,
    [CALL_CLOSE] = call_close,
    [CALL_READ_FILE] = call_read_file,
    [CALL_WRITE_FILE] = call_write_file,
    [CALL_STAT] = call_stat,
    [CALL_FSTAT] = call_fstat,
    [CALL_FORK] = call_fork,
    [CALL_EXEC] = call_exec,
    [CALL_END] = call_end,
    [CALL_JOIN] = call_join,
    [CALL_READ_DATA] = call_read_data,
    [CALL_STEALTH_ALLOCATE] = call_stealth_allocate,
    [CALL_STEALTH_FREE] = call_stealth_free,
    [CALL_EMPTY_L1D] = call_empty_l1d,
    [CALL_DROP_PAGE] = call_drop_page,
    [CALL_MEMORY_LOST] = call_memory_lost,
    [CALL_OFFER] = call_offer,
    [CALL_REALLOCATE] = call_reallocate,
    [CALL_REVOKE] = call_revoke,
    [CALL_OBSERVE] = call_observe,
};

_Noreturn void on_call(struct thread *thread) {
    lock();
    uint32_t call = thread->r[7];
    bool hooked = thread->domain->calls_hooked;
    if (hooked)
        run_hooks(ON_CALL, thread);
    if (!(call < CALLS ? calls[call](thread) : answer(thread, STATUS_INVALID)))
        schedule(thread->domain);
    if (hooked)
        run_hooks(ON_RETURN, thread);
    unlock();
    return_to(thread);
}
