/* What an overhead benchmark is, and what it may ask of the harness. */
#ifndef TP_WORKLOAD_H
#define TP_WORKLOAD_H

#include "harness/channel.h"

enum tp_kind {
    /* Ticks, with the timer's own cost still in them. */
    TP_TIME,
    /* The difference of two times, so it may be negative and holds no cost of the timer. */
    TP_DIFFERENCE,
    /* `time` ends the turn and returns when. The timing lasts until the other domain runs. */
    TP_SWITCH,
    /* No time at all, and it may be zero. */
    TP_COUNT,
    /* Ticks, of which only the spread matters. The port's facts follow them. */
    TP_SPREAD,
};

struct tp_workload {
    /* In the probe's domain, once. It skips the job if the target cannot run the job's variant. */
    void (*setup)(void);
    /* One timing, of its kind. */
    tp_ticks (*time)(void);
    /* What the other domain does, for ever. With NULL it is idle. */
    void (*partner)(void);
    enum tp_kind kind;
    /* In the other domain, once, before anything is timed. May be NULL. */
    void (*setup_partner)(void);
};

#define TP_BENCHMARK(name, workload) extern const struct tp_workload workload;
#include "workloads/workloads.def"
#undef TP_BENCHMARK

/* Says how many operations one timing spans, or how many counts make a unit, if more than one. */
void tp_count_operations(uint32_t operations);

/* The size that a variant such as `256k` names. */
static inline size_t tp_variant_bytes(void) {
    return tp_known(tp_param("variant", 0) << 10, "the job's variant names no size");
}

/* The port's operation that the job names. It skips the job if there is none. */
const struct tp_operation *tp_operation(void);

/* The length of a slice, or zero unless a schedule preempts this domain. */
tp_ticks tp_preempting_slice_ticks(void);

/*
 * A stopwatch for long work. Where the domains take slices, it starts with a slice, and leaves out
 * the other domain's.
 */
tp_ticks tp_start_work(void);
tp_ticks tp_work_ticks(tp_ticks started);

#endif
