/* Tells an emulator from hardware by timing alone. Where the timer cannot say, it is hardware. */
#include "harness/survey.h"

/* Beyond any L1, and then beyond any L2. Hardware takes twice as long over the first. */
static const size_t spans_bytes[] = {256 << 10, 1 << 20, 8 << 20};
#define FLAT_EIGHTHS 9

#define NEW_JUMPS 64
/*
 * Four jumps share a line, so on hardware a new one costs at most a wrong guess and a quarter of a
 * trip to memory: some 40 hits. Translating it costs several hundred.
 */
#define TRANSLATION_HITS 128

/* An emulator that counts instructions gives every load the same time. */
static bool has_no_caches(const struct tp_hits *hits) {
    for (size_t at = 0; at < sizeof spans_bytes / sizeof *spans_bytes; at++) {
        struct tp_walk walk = tp_walk_of_lines(spans_bytes[at], hits->walk.stride_bytes);
        if (!walk.base)
            return at > 0;
        if (tp_is_slower(&walk, &hits->walk, FLAT_EIGHTHS))
            return false;
    }
    return true;
}

/* One that keeps its host's time shows the host's caches, but must translate code to run it. */
static bool translates(const struct tp_hits *hits) {
    if (!(port_capabilities() & TP_CAN_EXECUTE))
        return false;
    tp_ticks ticks = tp_time_new_code(NEW_JUMPS);
    return ticks > hits->slack_ticks &&
           (ticks - hits->slack_ticks) * hits->steps > hits->ticks * NEW_JUMPS * TRANSLATION_HITS;
}

const char *tp_sign_of_emulator(void) {
    const struct tp_hits *hits = tp_hits();
    if (!hits->steps)
        return NULL;
    return has_no_caches(hits) ? "no-caches" : translates(hits) ? "translation" : NULL;
}
