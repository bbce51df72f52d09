/* Mastik's prime and probe of every set of the L1-I. */
#include "ports/mastik/glue.h"

#include <mastik/l1i.h>

/* Fixed in the library, and not in its headers. */
#define WAYS 8

static l1ipp_t cache;
static struct glue_times times;

static void setup(void) {
    struct lxinfo shape = glue_describe(tp_job.geometry.l1i);
    if (shape.sets != L1I_SETS || shape.associativity != WAYS)
        tp_skip("Mastik does not support this CPU: it is built for an L1-I of 32 KiB in 8 ways");
    glue_begin_setup();
    cache = l1i_prepare();
    /* In order, the sets carry about twice as much as in the random order that it starts with. */
    l1i_unmonitorall(cache);
    for (int set = 0; set < L1I_SETS; set++)
        l1i_monitor(cache, set);
    times = glue_times(l1i_getmonitoredset(cache, NULL, 0));
    glue_end_setup();
}

static void prime(void) {
    l1i_probe(cache, times.ticks);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    l1i_probe(cache, times.ticks);
    return port_now() - start;
}

const struct tp_probe __wrap_tp_probe_l1i = {
    .needs = TP_CAN_EXECUTE, .setup = setup, .prime = prime, .measure = measure};
