/* What a probe and a sender are, and what they may ask of the harness. */
#ifndef TP_CHANNEL_H
#define TP_CHANNEL_H

#include "arch/arch.h"
#include "harness/job.h"

#define TP_MOST_OUTPUTS 1024

struct tp_probe {
    /* The capabilities without which the channel is skipped. */
    uint32_t needs;
    void (*setup)(void);
    /* Puts the resource in a known state before the sender's turn. May be NULL. */
    void (*prime)(void);
    /* The output, taken at the start of the turn that `arrival` began. */
    tp_ticks (*measure)(struct tp_switch arrival);
    /* In place of measure, for an output that is known only when that turn has ended. */
    tp_ticks (*measure_turn)(struct tp_switch arrival, struct tp_switch departure);
    /* For the planted control, where the sender's work has no effect within one domain. May be
     * NULL. */
    void (*plant)(uint32_t symbol);
    /* The effect shows in the switch itself, so the planted control must make one. */
    bool times_the_switch;
    /* In place of measure, for a vector of this many `outputs`, such as a time for each set. */
    void (*measure_vector)(struct tp_switch arrival, tp_ticks *outputs);
    uint32_t outputs;
};

struct tp_sender {
    uint32_t needs;
    void (*setup)(void);
    void (*send)(uint32_t symbol);
};

/* The part of `whole` that stands for a symbol: none for the first, and all for the last. */
static inline size_t tp_share(size_t whole, uint32_t symbol) {
    return whole * symbol / (tp_job.symbols - 1);
}

/* For a sender: about when the probe will next begin to measure. */
tp_ticks tp_probe_due(void);

/* Skips the job if the port lacks one of these capabilities. */
void tp_require(uint32_t needs);

/* Skips the job if the machine has not told a size that the channel is built on. */
size_t tp_known(uint64_t size, const char *reason);

/* As port_memory() and port_code(), but they skip the job where those return NULL. */
uint8_t *tp_memory(size_t bytes, enum tp_backing backing);
uint8_t *tp_code(size_t bytes);

#endif
