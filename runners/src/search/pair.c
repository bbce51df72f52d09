/*
 * The sender and probe of every try of a search. Their steps are data: the job's keys give them, or
 * on a model the host writes them into each domain's mailbox, with the symbols. mailbox.rs is the
 * host's side.
 */
#include "harness/steps.h"

#define MOST_TURNS 128
#define MARK 0x7470206d61696c00

static volatile struct mailbox {
    /* MARK plus the domain. */
    uint64_t mark;
    /* As steps.rs packs them. The first zero ends the list. */
    uint64_t steps[TP_MOST_STEPS];
    /* The host sets it with new steps, and the domain clears it once it can take them. */
    uint32_t is_new;
    /* The domain counts `turn` up to the host's `turns`. */
    uint32_t turn, turns;
    /* The sender's symbols are in the first column, and the probe's outputs in all. */
    uint32_t values[MOST_TURNS][TP_MOST_STEPS];
} * mailbox;

static struct tp_step list[TP_MOST_STEPS];
static struct tp_steps steps = {.list = list};
static bool has_mail;

static uint32_t take_bits(uint64_t *word, int count) {
    uint32_t bits = (uint32_t)(*word & ((1u << count) - 1));
    *word >>= count;
    return bits;
}

static void load(void) {
    for (steps.length = 0; steps.length < TP_MOST_STEPS; steps.length++) {
        uint64_t word = mailbox->steps[steps.length];
        struct tp_step *step = &list[steps.length];
        if (!word)
            break;
        step->action = (enum tp_action)(take_bits(&word, 4) - 1);
        step->count = take_bits(&word, 16);
        step->stride = take_bits(&word, 20);
        step->offset = take_bits(&word, 20);
        step->repeats = take_bits(&word, 2);
        step->backwards = take_bits(&word, 1);
        step->primes = take_bits(&word, 1);
    }
    tp_steps_write(&steps);
    mailbox->is_new = false;
}

static void setup(void) {
    static const char *const keys[][TP_MOST_STEPS] = {
        [TP_PROBE] = {"probe_0", "probe_1", "probe_2"},
        [TP_SENDER] = {"sender_0", "sender_1", "sender_2"}};
    tp_steps_allocate(&steps, tp_param("data_bytes", 0), tp_param("code_bytes", 0));
    mailbox = (struct mailbox *)tp_memory(TP_STEP_PAGE_BYTES, TP_CONTIGUOUS);
    mailbox->mark = MARK + tp_job.domain;
    has_mail = tp_param("mailbox", 0);
    for (int index = 0; index < TP_MOST_STEPS; index++)
        mailbox->steps[index] = tp_param(keys[tp_job.domain][index], 0);
    load();
}

static void send(uint32_t symbol) {
    if (mailbox->is_new)
        load();
    if (has_mail)
        symbol = mailbox->turn < mailbox->turns && mailbox->values[mailbox->turn++][0];
    if (symbol)
        tp_steps_send(&steps);
}

static void prime(void) {
    if (mailbox->is_new)
        load();
    tp_steps_prime(&steps);
}

static void measure(struct tp_switch arrival, tp_ticks *outputs) {
    tp_steps_measure(&steps, arrival, outputs);
    if (mailbox->turn < mailbox->turns) {
        for (uint32_t index = 0; index < steps.length; index++)
            mailbox->values[mailbox->turn][index] = (uint32_t)outputs[index];
        mailbox->turn++;
    }
}

const struct tp_sender tp_sender_tpbench_search = {.setup = setup, .send = send};
const struct tp_probe tp_probe_tpbench_search = {
    .setup = setup, .prime = prime, .measure_vector = measure, .outputs = TP_MOST_STEPS};
