/*
 * In each turn the sender fills one set of the last-level cache or rests, by a seeded coin, and the
 * probe then times every set. It prints a slot for each set of each turn. A "set" here is all the
 * sets that one offset within a page can reach.
 */
#include "harness/trace.h"

#include "harness/grid.h"
#include "harness/random.h"
#include "harness/records.h"
#include "harness/turns.h"

#define SETS 32
#define SENDER_SET 11

static struct tp_grid one_set(struct tp_grid grid, size_t set) {
    grid.base += set * grid.column_bytes;
    grid.columns = 1;
    return grid;
}

static struct tp_grid buffer(size_t quarters) {
    size_t llc = tp_known(tp_job.geometry.llc.bytes, "the machine does not tell its LLC size");
    return tp_grid_allocate(tp_grid_of_cache(llc / 4 * quarters, SETS), TP_CONTIGUOUS);
}

static void send(struct tp_slot *log, uint32_t turns) {
    struct tp_grid set = one_set(buffer(6), SENDER_SET);
    port_rendezvous();
    for (uint32_t turn = 0; turn < TP_WARM_UP + turns; turn++) {
        uint32_t row = turn < TP_WARM_UP ? 0 : turn - TP_WARM_UP;
        log[row] = (struct tp_slot){.start = port_now(), .value = tp_random(tp_job.seed, row, 2)};
        tp_grid_read(&set, (size_t)log[row].value);
        log[row].end = port_now();
        port_end_turn();
    }
}

static void probe(struct tp_slot *log, uint32_t turns) {
    static struct tp_ring rings[SETS];
    struct tp_grid grid = buffer(1);
    for (size_t set = 0; set < SETS; set++)
        rings[set] = tp_ring_link(one_set(grid, set));
    port_rendezvous();
    for (uint32_t turn = 0; turn < TP_WARM_UP + turns; turn++) {
        struct tp_slot *row = log + (turn < TP_WARM_UP ? 0 : turn - TP_WARM_UP) * SETS;
        tp_ticks start = port_end_turn().resumed;
        for (size_t set = 0; set < SETS; set++)
            row[set] = (struct tp_slot){start, start, tp_ring_time(&rings[set]), 0};
    }
}

void tp_trace(void) {
    bool probing = tp_job.domain == TP_PROBE;
    uint32_t turns = tp_job.samples, slots = probing ? turns * SETS : turns;
    struct tp_slot *log = (struct tp_slot *)tp_memory(slots * sizeof *log, TP_SMALL_PAGES);
    (probing ? probe : send)(log, turns);
    tp_print_slots(log, 0, slots);
    tp_fact("sets", SETS);
    tp_fact("sender_set", SENDER_SET);
    tp_print_batch_end(0);
}
