/*
 * Compares walks by their least time. Other work on the machine only ever lengthens a timing, and
 * the tries alternate, so no busy spell can slow every try of one walk and spare the other.
 */
#include "harness/job.h"
#include "harness/survey.h"

#define TRIES 32
#define HITS_BYTES 4096
#define USUAL_LINE_BYTES 64
#define FEWEST_STEPS 4096
#define MOST_STEPS (1 << 19)
/* The timer adds at most one part in this many to a timing. */
#define RESOLUTION 32

static tp_ticks least_time(const struct tp_walk *walk, size_t steps) {
    tp_ticks best = UINT64_MAX;
    for (int try = 0; try < TRIES; try++)
        best = tp_least(best, tp_walk_time(walk, steps));
    return best;
}

const struct tp_hits *tp_hits(void) {
    static struct tp_hits hits;
    if (hits.walk.count)
        return &hits;
    hits.walk = tp_walk_of_lines(HITS_BYTES, USUAL_LINE_BYTES);
    if (!hits.walk.base)
        return &hits;
    hits.slack_ticks = tp_job.timer_step_ticks + least_time(&hits.walk, 0);
    for (size_t steps = FEWEST_STEPS; steps <= MOST_STEPS && !hits.steps; steps *= 2) {
        hits.ticks = least_time(&hits.walk, steps);
        if (hits.ticks > RESOLUTION * hits.slack_ticks)
            hits.steps = steps;
    }
    return &hits;
}

bool tp_is_slower(const struct tp_walk *walk, const struct tp_walk *reference, unsigned eighths) {
    size_t steps = tp_hits()->steps;
    tp_ticks best = UINT64_MAX, best_reference = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        best_reference = tp_least(best_reference, tp_walk_time(reference, steps));
        best = tp_least(best, tp_walk_time(walk, steps));
    }
    return 8 * best > eighths * best_reference;
}
