/* Finds the job's workload, warms it up, times it, and only then prints. */
#include "harness/overhead.h"

#include "harness/records.h"
#include "harness/yardstick.h"
#include "workloads/workload.h"

#define COST_TRIES 8
#define COST_READINGS 64

static const struct {
    const char *name;
    const struct tp_workload *workload;
} workloads[] = {
#define TP_BENCHMARK(name, workload) {name, &workload},
#include "workloads/workloads.def"
#undef TP_BENCHMARK
};

static uint32_t operations = 1;

void tp_count_operations(uint32_t count) {
    operations = count;
}

static const struct tp_workload *find_workload(void) {
    for (size_t at = 0; at < sizeof workloads / sizeof *workloads; at++)
        if (tp_param_is("workload", workloads[at].name))
            return workloads[at].workload;
    tp_fail("the job has no workload that this program knows");
}

/* From one reading to the next, as the workload reads it. The least disturbed try counts. */
static tp_ticks timer_cost(const struct tp_workload *workload) {
    tp_ticks least = UINT64_MAX;
    for (int try = 0; try < COST_TRIES; try++) {
        tp_ticks total = 0;
        for (int reading = 0; reading < COST_READINGS; reading++) {
            struct tp_switch pair = {.left = port_now()};
            if (workload->kind == TP_SWITCH)
                pair = port_watch(pair.left, 0);
            else
                pair.resumed = port_now();
            total += pair.resumed - pair.left;
        }
        least = total < least ? total : least;
    }
    return least / COST_READINGS;
}

static _Noreturn void accompany(const struct tp_workload *workload, struct tp_slot *log,
                                uint32_t turns) {
    if (workload->setup_partner)
        workload->setup_partner();
    if (workload->kind != TP_SWITCH)
        tp_print_done();
    port_rendezvous();
    if (workload->kind == TP_SWITCH) {
        /* The first turn began in the rendezvous. */
        for (uint32_t turn = 0; turn < turns - 1; turn++) {
            struct tp_switch away = port_end_turn();
            log[turn] =
                (struct tp_slot){.start = away.left, .end = away.left, .value = away.resumed};
        }
        tp_print_slots(log, 0, turns - 1);
        tp_print_done();
        port_rendezvous();
        port_exit(true);
    }
    if (workload->partner)
        workload->partner();
    /* Under a schedule it spins, since a core that sleeps may stop its counter. */
    for (;;)
        if (tp_job.alone)
            port_rendezvous();
        else
            port_end_turn();
}

void tp_overhead(void) {
    const struct tp_workload *workload = find_workload();
    uint32_t warm_up = (uint32_t)tp_param("warm_up", 0), turns = warm_up + tp_job.samples;
    /* A hypervisor also switches while the probe's domain is still timing its yardstick. */
    if (tp_job.domain == TP_SENDER)
        turns += (uint32_t)tp_param("spare_turns", 0);
    struct tp_slot *log = (struct tp_slot *)tp_memory(turns * sizeof *log, TP_SMALL_PAGES);
    if (tp_job.domain == TP_SENDER)
        accompany(workload, log, turns);
    workload->setup();
    bool holds_cost = workload->kind == TP_TIME || workload->kind == TP_SWITCH;
    tp_ticks cost = holds_cost ? timer_cost(workload) : 0;
    if (port_rendezvous()) {
        tp_yardstick_begin();
        for (uint32_t turn = 0; turn < turns; turn++) {
            log[turn].value = workload->time();
            if (workload->kind == TP_SWITCH)
                log[turn].start = log[turn].end = port_now();
        }
        struct tp_speed speed = tp_yardstick_end();
        if (workload->kind == TP_SPREAD)
            port_report();
        tp_print_slots(log + warm_up, 0, tp_job.samples);
        tp_fact("timer_ticks", cost);
        tp_fact("yardstick_ticks", speed.yardstick);
        if (speed.clock)
            tp_fact("clock_ticks", speed.clock);
        tp_fact("operations", operations);
        tp_print_done();
        if (workload->kind == TP_SWITCH)
            port_rendezvous();
    }
    port_exit(true);
}
