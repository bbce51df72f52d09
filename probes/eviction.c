/* Times its lines in the last-level cache, at each offset for which the sender has an eviction set.
 */
#include "harness/llc.h"

static struct tp_llc_lines lines;

static void setup(void) {
    lines = tp_llc_allocate();
}

static void prime(void) {
    tp_llc_prime(&lines);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    (void)arrival;
    for (size_t offset = 0; offset < TP_LLC_OFFSETS; offset++)
        outputs[offset] = tp_ring_time(&lines.rings[offset]);
}

const struct tp_probe tp_probe_llc_eviction = {
    .setup = setup, .prime = prime, .measure_vector = measure, .outputs = TP_LLC_OFFSETS};
