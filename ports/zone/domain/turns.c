/* A turn is a slot of the schedule. The domains use IPC only between two batches. */
#include "ports/switch_facts.h"
#include "ports/zone/domain/domain.h"

/* Whether a domain runs to the end of its slot, and sees that as a jump of the counter. */
static bool spins;

void zone_start_turns(void) {
    spins = tp_param("spin", 0) && tp_param("whole_slice_ticks", 0);
}

struct tp_switch port_end_turn(void) {
    if (spins)
        return port_watch(UINT64_MAX, tp_job.slice_ticks / 2);
    tp_ticks left = port_now();
    zone_yield();
    return (struct tp_switch){left, port_now()};
}

static void await(uint32_t queue) {
    while (zone_call(CALL_RECEIVE, queue, 0, 0).status != STATUS_OK)
        zone_yield();
}

bool port_rendezvous(void) {
    static bool met;
    if (tp_job.domain == TP_SENDER) {
        /* It has no more part in this benchmark, and should not cost it a switch. */
        if (met && tp_job.alone)
            zone_call(CALL_STOP, 0, 0, 0);
        zone_call(CALL_SEND, TO_PROBE, 0, 0);
        await(TO_SENDER);
    } else {
        await(TO_PROBE);
        zone_yield();
        zone_call(CALL_SEND, TO_SENDER, 0, 0);
        zone_call(CALL_SWITCHES, true, 0, 0);
    }
    met = true;
    return true;
}

static uint64_t switch_figure(uint32_t figure) {
    return zone_call(CALL_SWITCHES, false, figure, 0).first;
}

/* Only a slot that the timer ends has a deadline to count from. */
void port_report(void) {
    if (tp_job.domain == TP_PROBE && (tp_param("whole_slice_ticks", 0) || tp_param("pad_ticks", 0)))
        report_switches(switch_figure(SWITCHES_COUNTED), switch_figure(SWITCH_LONGEST_CYCLES),
                        switch_figure(SWITCHES_OVERRUN));
}
