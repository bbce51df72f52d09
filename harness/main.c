/* Finds the job's channel, checks that this port can run it, and runs its batches. */
#include "harness/channel.h"
#include "harness/export.h"
#include "harness/overhead.h"
#include "harness/records.h"
#include "harness/survey.h"
#include "harness/trace.h"
#include "harness/turns.h"

/* tpbench writes this list, from its catalogue and the target file's own channels. */
#define TP_CHANNEL(name, probe, sender)                                                            \
    extern const struct tp_probe probe;                                                            \
    extern const struct tp_sender sender;
#include "harness/channels.def"
#undef TP_CHANNEL

static const struct channel {
    const char *name;
    const struct tp_probe *probe;
    const struct tp_sender *sender;
} channels[] = {
#define TP_CHANNEL(name, probe, sender) {name, &probe, &sender},
#include "harness/channels.def"
#undef TP_CHANNEL
};

static const struct channel *find_channel(void) {
    for (size_t at = 0; at < sizeof channels / sizeof *channels; at++)
        if (tp_param_is("channel", channels[at].name))
            return &channels[at];
    tp_fail("the job has no channel that this program knows");
}

static void run_channel(const struct channel *channel) {
    const struct tp_probe *probe = channel->probe;
    const struct tp_sender *sender = channel->sender;
    bool probing = tp_job.domain == TP_PROBE, planted = tp_job.role == TP_PLANTED;
    tp_require(probe->needs | sender->needs |
               (planted && probe->times_the_switch ? TP_CAN_YIELD : 0));
    if (probing && probe->setup)
        probe->setup();
    if (probing == planted && sender->setup)
        sender->setup();

    size_t log_bytes = (tp_job.batch + TP_ANCHORS) * sizeof(struct tp_slot);
    struct tp_slot *log = (struct tp_slot *)tp_memory(log_bytes, TP_SMALL_PAGES);
    tp_ticks *vectors = probing ? tp_room_for_vectors(probe) : NULL;
    tp_prepare_turns();
    uint32_t left = tp_job.samples, index = 0;
    for (uint32_t batch = 0; left && port_rendezvous(); batch++) {
        uint32_t samples = left < tp_job.batch ? left : tp_job.batch;
        uint32_t slots = samples + TP_ANCHORS;
        if (probing)
            tp_probe_turns(probe, sender, log, vectors, index, slots);
        else
            tp_sender_turns(sender, log, index, slots);
        if (vectors)
            tp_print_vectors(vectors, probe->outputs, index, slots);
        tp_print_slots(log, index, slots);
        port_report();
        tp_print_batch_end(batch);
        index += slots;
        left -= samples;
    }
}

void tp_main(void) {
    tp_check_export();
    port_geometry(&tp_job.geometry);
    if (tp_job.role == TP_WORKLOAD)
        tp_overhead();
    if (tp_job.role == TP_TRACE)
        tp_trace();
    else if (tp_job.role == TP_CONFORMANCE)
        tp_conformance();
    else if (tp_job.role != TP_SURVEY)
        run_channel(find_channel());
    else if (tp_job.domain == TP_PROBE)
        tp_survey();
    tp_print_done();
    port_rendezvous();
    port_exit(true);
}
