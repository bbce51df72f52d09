/* Mastik's prime and probe of the sets of the L3 that the sender uses. */
#include "ports/mastik/glue.h"

#include <mastik/l3.h>

static l3pp_t cache;
static struct glue_times times;

static void setup(void) {
    struct lxinfo shape = glue_describe(tp_job.geometry.llc);
    if (tp_job.geometry.llc.bytes <= tp_job.geometry.l2.bytes || shape.sets < L3_SETS_PER_SLICE)
        tp_skip("Mastik does not support this CPU: it has no L3 of the size that Mastik expects");
    glue_begin_setup();
    struct l3info described = {.associativity = shape.associativity,
                               .setsperslice = L3_SETS_PER_SLICE,
                               .slices = shape.sets / L3_SETS_PER_SLICE};
    cache = l3_prepare(&described, NULL);
    int found = cache ? l3_getSets(cache) : 0;
    tp_fact("mastik_sets", (uint64_t)found);
    if (!found)
        tp_skip("Mastik does not support this CPU: it found no eviction set for the L3");
    /* The sender reads the first line of each page. */
    for (int set = 0; set < found; set += L3_SETS_PER_PAGE)
        l3_monitor(cache, set);
    l3_randomise(cache);
    times = glue_times(l3_getmonitoredset(cache, NULL, 0));
    glue_end_setup();
}

static void prime(void) {
    l3_probe(cache, times.ticks);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    l3_bprobe(cache, times.ticks);
    return glue_sum(&times);
}

const struct tp_probe __wrap_tp_probe_llc = {.setup = setup, .prime = prime, .measure = measure};
