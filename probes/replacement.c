/*
 * Reads the state that chooses a victim, which a flush may leave alone. It fills every set, adds
 * one entry more, and times the first ones again: how many miss tells which was displaced. That
 * also brings a round-robin pointer back to one place. The last output is the time of the filling.
 */
#include "harness/groups.h"

static struct tp_groups filling, extra;

static void setup(struct tp_layout layout) {
    filling = tp_groups_link(layout, layout.rows);
    extra = tp_groups_link(layout, layout.extra_rows);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    tp_ticks start = port_now();
    tp_groups_use(&filling);
    tp_groups_use(&extra);
    tp_ticks filled = port_now();
    tp_groups_time(&filling, outputs);
    outputs[TP_GROUPS] = filled - start;
}

/* Measuring leaves the sets primed, but a defence may have wiped them before a planted sender. */
static void prime(void) {
    if (tp_job.role == TP_PLANTED)
        tp_groups_use(&filling);
}

#define PROBE(name, capabilities)                                                                  \
    static void setup_##name(void) {                                                               \
        setup(tp_layout_of_##name());                                                              \
    }                                                                                              \
    const struct tp_probe tp_probe_##name##_replacement = {.needs = capabilities,                  \
                                                           .setup = setup_##name,                  \
                                                           .prime = prime,                         \
                                                           .measure_vector = measure,              \
                                                           .outputs = TP_GROUPS + 1};
TP_EACH_LAYOUT(PROBE)
