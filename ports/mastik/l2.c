/* Mastik's prime and probe of the sets of the L2 that the sender uses. */
#include "harness/grid.h"
#include "ports/mastik/glue.h"

#include <mastik/l2.h>

static l2pp_t cache;
static struct glue_times times;

static void setup(void) {
    struct lxinfo shape = glue_describe(tp_job.geometry.l2);
    glue_begin_setup();
    mm_t allocator = glue_allocator(2 * tp_job.geometry.l2.bytes);
    if (!glue_has_huge_pages())
        tp_skip("Mastik's L2 probe needs huge pages; set transparent_hugepage to madvise");
    /* The share that our probe takes. Full sets evict themselves, and carry far less. */
    int ways = (shape.associativity * 3 + 7) / 8;
    cache = l2_prepare(&(struct l2info){.associativity = ways, .sets = shape.sets}, allocator);
    /* The other sets would add only noise. */
    size_t step = tp_grid_of_cache(0, tp_job.symbols).column_bytes / tp_job.geometry.line_bytes;
    l2_unmonitorall(cache);
    for (int set = 0; set < shape.sets; set += (int)step)
        l2_monitor(cache, set);
    l2_randomise(cache);
    times = glue_times(l2_getmonitoredset(cache, NULL, 0));
    glue_end_setup();
}

static void prime(void) {
    l2_probe(cache, times.ticks);
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    l2_bprobe(cache, times.ticks);
    return glue_sum(&times);
}

const struct tp_probe __wrap_tp_probe_l2 = {.setup = setup, .prime = prime, .measure = measure};
