/*
 * The two ends of the channel `example`. harness/channel.h in an export describes them. Each domain
 * has its own copy of the static data, but the planted control runs both ends in the probe's.
 */
#include "harness/channel.h"

static void setup_sender(void) {
    tp_fail("example.c is still a skeleton: write its sender");
}

/* Use as much of the resource as the symbol says: tp_share(whole, symbol). */
static void send(uint32_t symbol) {
    (void)symbol;
}

/* Take buffers from tp_memory(), and sizes from tp_job.geometry. */
static void setup_probe(void) {
    tp_fail("example.c is still a skeleton: write its probe");
}

/* Put the resource in a known state. */
static void prime(void) {}

static tp_ticks measure(struct tp_switch arrival) {
    (void)arrival;
    tp_ticks start = port_now();
    /* Do the work that the sender can slow down. */
    return port_now() - start;
}

const struct tp_sender tp_sender_example = {.setup = setup_sender, .send = send};
const struct tp_probe tp_probe_example = {.setup = setup_probe, .prime = prime, .measure = measure};
