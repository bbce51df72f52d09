/*
 * Turns by the clock: each guest works once in every second slice, wherever and whenever the
 * hypervisor runs it. The job's `sync` says how they agree on when a batch begins.
 */
#include "ports/guest/common/inside.h"

/* A shorter gap is an interrupt, and not the other guest's turn. */
#define GAPS_PER_SECOND 5000

static bool by_call, by_host, awaits_preemption, dozes;
static tp_ticks turn_start;
/* With sync=clock: when the guests next meet, and from when this one may print. */
static tp_ticks meeting, console_free;
static bool owes_stamp;

__attribute__((weak)) void guest_doze(uint64_t microseconds) {
    (void)microseconds;
}

static void await(tp_ticks when) {
    for (tp_ticks now; (now = port_now()) < when;)
        if (dozes)
            guest_doze((when - now) * 1000000 / tp_job.geometry.timer_hz);
}

void guest_start_turns(void) {
    by_call = tp_param_is("sync", "call");
    by_host = tp_param_is("sync", "console");
    awaits_preemption = tp_job.role == TP_WORKLOAD && !tp_job.alone;
    /* Never the probe too: an idle core loses what its caches held. */
    dozes = tp_job.domain == TP_SENDER && tp_param("sender_dozes", 0) && !awaits_preemption;
    if (by_call || by_host || tp_job.alone)
        return;
    tp_ticks period = tp_param("meeting_ticks", 1);
    meeting = (port_now() / period + 1) * period;
    console_free = tp_job.domain == TP_SENDER ? meeting : 0;
}

void guest_await_console(void) {
    if (console_free)
        await(console_free);
    /* By when these arrive, the host can tell whether the two really read one counter. */
    if (owes_stamp)
        guest_tell_host(tp_job.domain == TP_PROBE ? 'p' : 's');
    owes_stamp = false;
}

/* The probe's first call starts the sender. */
static void call_other(void) {
    static bool started;
    uintptr_t entry =
        started || tp_job.domain == TP_SENDER ? 0 : tp_param("sender_entry_address", 0);
    started = true;
    guest_swap(guest_other_stack(), (void (*)(void))entry);
}

/* After a batch the probe prints for a fixed time, then the sender, and then they meet again. */
static tp_ticks next_meeting(void) {
    tp_ticks start = meeting, printing = tp_param("printing_ticks", 0);
    tp_ticks end = start + tp_param("batch_ticks", 0);
    console_free = end + (tp_job.domain == TP_SENDER ? printing : 0);
    meeting = end + 2 * printing;
    owes_stamp = true;
    return start;
}

bool port_rendezvous(void) {
    if (tp_job.alone)
        return true;
    if (by_call) {
        call_other();
        return true;
    }
    turn_start = by_host ? guest_ask_host() : next_meeting();
    if (tp_job.domain == TP_SENDER && !awaits_preemption)
        turn_start += tp_job.slice_ticks;
    await(turn_start);
    return true;
}

static struct tp_switch await_preemption(void) {
    tp_ticks second = tp_job.geometry.timer_hz, gap = second / GAPS_PER_SECOND;
    struct tp_switch last = port_watch(port_now() + second, gap);
    if (last.resumed - last.left <= gap)
        tp_skip("the hypervisor never switches between the guests");
    return last;
}

/* A guest that is late catches up, so it spoils some turns and not all that follow. */
struct tp_switch port_end_turn(void) {
    if (awaits_preemption && !by_call)
        return await_preemption();
    tp_ticks left = port_now();
    if (by_call)
        call_other();
    else
        await(turn_start += 2 * tp_job.slice_ticks);
    return (struct tp_switch){left, port_now()};
}
