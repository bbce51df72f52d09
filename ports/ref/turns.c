/*
 * On one core, a turn is a slice, and a domain sees it end as a jump of the counter. With a core
 * each, the domains take turns by the clock. They use IPC only between two batches.
 */
#include "harness/job.h"
#include "ports/ref/ref.h"
#include "ports/switch_facts.h"

/* With a core each, when this domain's latest turn began. */
static tp_ticks turn_start;

static struct tp_switch await_turn(void) {
    tp_ticks left = port_now();
    return (struct tp_switch){left, port_watch(turn_start, SABRE_FAR_TICKS).resumed};
}

struct tp_switch port_end_turn(void) {
    if (!ref_info->concurrent)
        return port_watch(port_now() + SABRE_FAR_TICKS, tp_job.slice_ticks / 2);
    turn_start += 2 * tp_job.slice_ticks;
    return await_turn();
}

/*
 * The sender's call came at a time that depends on its work, and the cores raced for the kernel's
 * lock. IPC may carry that. So a switch follows, as it does on one core, once the sender has left.
 */
static void forget_the_call(tp_ticks replied) {
    port_watch(replied + tp_job.slice_ticks / 2, SABRE_FAR_TICKS);
    port_yield();
}

bool port_rendezvous(void) {
    if (tp_job.domain == TP_SENDER) {
        struct ref_answer answer = ref_call(CALL_SEND, ENDPOINT_SHARED, 0, 0);
        tp_ticks replied = (tp_ticks)answer.second << 32 | answer.first;
        /* The cores' counters differ by a little, either way. */
        sabre_set_clock(replied - tp_job.slice_ticks);
        turn_start = replied + 3 * tp_job.slice_ticks;
    } else {
        ref_call(CALL_RECEIVE, ENDPOINT_SHARED, 0, 0);
        if (!ref_info->concurrent && !tp_job.alone)
            port_end_turn();
        tp_ticks now = port_now();
        turn_start = now + 2 * tp_job.slice_ticks;
        ref_call(CALL_REPLY, 0, (uint32_t)now, (uint32_t)(now >> 32));
        if (ref_info->concurrent)
            forget_the_call(now);
        else
            ref_call(CALL_SWITCHES, true, 0, 0);
    }
    if (ref_info->concurrent)
        await_turn();
    return true;
}

static uint32_t switch_figure(uint32_t figure) {
    return ref_call(CALL_SWITCHES, false, figure, 0).first;
}

void port_report(void) {
    sabre_report_timer();
    if (tp_job.domain == TP_PROBE && !ref_info->concurrent)
        report_switches(switch_figure(SWITCHES_COUNTED), switch_figure(SWITCH_LONGEST_TICKS),
                        switch_figure(SWITCHES_OVERRUN));
}
