/* Mastik's prime and probe of every set of the L1-D. */
#include "ports/mastik/glue.h"

#include <mastik/l1.h>

static l1pp_t cache;
static struct glue_times times;

static void setup(void) {
    struct lxinfo shape = glue_describe(tp_job.geometry.l1d);
    if (shape.sets != L1_SETS)
        tp_skip("Mastik does not support this CPU: it is built for another number of L1-D sets");
    glue_begin_setup();
    cache = l1_prepare(glue_allocator(tp_job.geometry.l1d.bytes));
    /* That takes no description, and on AMD would watch one way of each set. */
    l1_unmonitorall(cache);
    ((lxpp_t)cache)->lxinfo.associativity = shape.associativity;
    l1_monitorall(cache);
    l1_randomise(cache);
    times = glue_times(l1_getmonitoredset(cache, NULL, 0));
    glue_end_setup();
}

/* As in Mastik's own loop, each probe turns back and is the next one's priming. */
static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    static bool backwards;
    backwards = !backwards;
    tp_ticks start = port_now();
    (backwards ? l1_bprobe : l1_probe)(cache, times.ticks);
    return port_now() - start;
}

/* Only the planted sender comes between a switch and a probe. */
static void prime(void) {
    if (tp_job.role == TP_PLANTED)
        measure((struct tp_switch){0});
}

const struct tp_probe __wrap_tp_probe_l1d = {.setup = setup, .prime = prime, .measure = measure};
