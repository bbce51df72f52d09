/* What an overhead benchmark is, and what it may ask of the harness. */
#ifndef TP_WORKLOAD_H
#define TP_WORKLOAD_H

#include "harness/channel.h"

struct tp_workload {
    /* In the probe's domain, once. It skips the job if the target cannot run the job's variant. */
    void (*setup)(void);
    /* One timing, in ticks, with the timer's own cost still in it. */
    tp_ticks (*time)(void);
    /* What the other domain does, for ever. With NULL it is idle. */
    void (*partner)(void);
    /* A timing is the difference of two, so it may be negative and holds no cost of the timer. */
    bool is_difference;
    /* `time` ends the turn and returns when. The timing lasts until the other domain runs. */
    bool is_switch;
};

#define TP_BENCHMARK(name, workload) extern const struct tp_workload workload;
#include "workloads/workloads.def"
#undef TP_BENCHMARK

/* Says how many operations one timing spans, where that is more than one. */
void tp_count_operations(uint32_t operations);

/* The port's operation that the job names. It skips the job if there is none. */
const struct tp_operation *tp_operation(void);

/*
 * A stopwatch for long work. Where the domains take slices, it starts with a slice, and leaves out
 * the other domain's.
 */
tp_ticks tp_start_work(void);
tp_ticks tp_work_ticks(tp_ticks started);

#endif
