/* Fills most ways of a cache, TLB or BTB, and then times each group of its sets. */
#include "harness/groups.h"

static struct tp_groups groups;
static unsigned passes;

/* The other ways are room for the switch, since one stray entry can make a full set miss. */
static void setup(struct tp_layout layout) {
    groups =
        tp_groups_link(layout, (layout.rows * (size_t)tp_param("fill_percent", 75) + 99) / 100);
    passes = (unsigned)tp_param("prime_passes", 1);
}

static void prime(void) {
    for (unsigned pass = 0; pass < passes; pass++)
        tp_groups_use(&groups);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    tp_groups_time(&groups, outputs);
}

#define PROBE(name, capabilities)                                                                  \
    static void setup_##name(void) {                                                               \
        setup(tp_layout_of_##name());                                                              \
    }                                                                                              \
    const struct tp_probe tp_probe_##name##_sets = {.needs = capabilities,                         \
                                                    .setup = setup_##name,                         \
                                                    .prime = prime,                                \
                                                    .measure_vector = measure,                     \
                                                    .outputs = TP_GROUPS};
TP_EACH_LAYOUT(PROBE)
