/* Leaves the return stack full of one address, and later times as many returns to it. */
#include "harness/channel.h"
#include "harness/returns.h"

/* The planted control's calls, before the returns and after them. */
static size_t before, after;

static void prime(void) {
    arch_unpaired_calls(TP_RETURNS, 0);
}

/*
 * The harness's own calls would wipe a small stack between the sender's work and the probe's. So
 * the timed section has the calls, and only their order depends on the symbol.
 */
static void plant(uint32_t symbol) {
    arch_unpaired_calls(0, TP_RETURNS);
    before = symbol ? 0 : TP_RETURNS;
    after = TP_RETURNS - before;
}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    arch_unpaired_calls(before, TP_RETURNS);
    arch_unpaired_calls(after, 0);
    return port_now() - start;
}

const struct tp_probe tp_probe_return_stack = {.prime = prime, .measure = measure, .plant = plant};
