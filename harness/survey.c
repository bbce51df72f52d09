#include "harness/survey.h"

#include "harness/channel.h"
#include "harness/records.h"

#define DIFFERENCES 1024
#define TRIES 16

/*
 * A counter may count at its nominal rate but advance in jumps, and not always equal ones. Timings
 * of many different delays then fall in clusters, whose spacing is the step.
 */
static tp_ticks timer_step(void) {
    static bool seen[DIFFERENCES];
    tp_ticks smallest = 0;
    for (size_t try = 0; try < TRIES * DIFFERENCES; try++) {
        tp_ticks start = port_now();
        arch_delay(try % DIFFERENCES);
        tp_ticks difference = port_now() - start;
        if (difference < DIFFERENCES)
            seen[difference] = true;
        if (difference && (!smallest || difference < smallest))
            smallest = difference;
    }
    size_t first = 0, last = 0, clusters = 0, values = 0;
    for (size_t at = 1; at < DIFFERENCES; at++) {
        values += seen[at];
        if (seen[at] && (at == 1 || !seen[at - 1])) {
            first = clusters++ ? first : at;
            last = at;
        }
    }
    if (values > 3 * clusters)
        return 1;
    return clusters < 2 ? smallest : (last - first + clusters / 2) / (clusters - 1);
}

static void print_size(const char *key, uint64_t *size) {
    tp_fact(key, *size);
}

void tp_survey(void) {
    if (!tp_param("timer_step_ticks", 0))
        tp_job.timer_step_ticks = timer_step();
    tp_measure_unknown_sizes();
    /* Only the claim to be hardware is checked, and an emulator's sizes would be its host's. */
    if (tp_param("hardware", 0)) {
        const char *emulator = tp_sign_of_emulator();
        if (emulator)
            tp_print_word("emulator", emulator);
        else
            tp_check_stated_sizes();
    }
    tp_print_word("timer", port_counter_name());
    tp_fact("timer_step_ticks", tp_job.timer_step_ticks);
    tp_each_size(print_size);
}
