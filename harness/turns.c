#include "harness/turns.h"

#include "harness/random.h"

/* The timer control's delay for each step of the symbol, in steps of the timer. */
#define DELAY_STEPS 8

static tp_ticks probe_due, whole_slice;
static uint64_t acts_by;
static uint32_t rounds;

tp_ticks tp_probe_due(void) {
    return probe_due;
}

static uint32_t symbol_of(uint32_t index) {
    return tp_random(tp_job.seed, index, tp_job.symbols);
}

static uint32_t slot_of(uint32_t turn) {
    return turn < TP_WARM_UP ? 0 : turn - TP_WARM_UP;
}

uint32_t tp_rounds(void) {
    uint32_t given = (uint32_t)tp_param("rounds", 1);
    return given && !tp_job.slice_ticks ? given : 1;
}

static void send(const struct tp_sender *sender, uint32_t symbol) {
    if (tp_job.role == TP_MEASURE)
        sender->send(symbol);
    else if (tp_job.role == TP_SILENT)
        sender->send(tp_job.symbols / 2);
}

void tp_prepare_turns(void) {
    rounds = tp_rounds();
    whole_slice = tp_param("whole_slice_ticks", tp_job.slice_ticks);
    /* A twin logs the job's symbols, and acts on others that are independent of them. */
    acts_by = tp_job.seed + tp_param("twin", 0) % 2;
}

void tp_sender_turns(const struct tp_sender *sender, struct tp_slot *log, uint32_t index,
                     uint32_t slots) {
    for (uint32_t turn = 0; turn < TP_WARM_UP + slots; turn++) {
        struct tp_slot *slot = &log[slot_of(turn)];
        uint32_t symbol = tp_random(acts_by, index + slot_of(turn), tp_job.symbols);
        slot->value = symbol_of(index + slot_of(turn));
        slot->start = port_now();
        probe_due = slot->start + whole_slice;
        send(sender, symbol);
        for (uint32_t round = 1; round < rounds; round++) {
            probe_due = port_end_turn().resumed;
            send(sender, symbol);
        }
        slot->core = port_core();
        slot->end = port_now();
        port_end_turn();
    }
}

static void prime(const struct tp_probe *probe) {
    if (probe->prime)
        probe->prime();
}

/* Does the sender's work in this domain, and returns the switch as the probe should see it. */
static struct tp_switch plant(const struct tp_probe *probe, const struct tp_sender *sender,
                              uint32_t symbol, struct tp_switch arrival) {
    /* A defence may have wiped what the last turn primed. */
    prime(probe);
    port_visit_sender(true);
    probe_due = port_now();
    (probe->plant ? probe->plant : sender->send)(symbol);
    port_visit_sender(false);
    if (probe->times_the_switch) {
        tp_ticks before = port_now();
        port_yield();
        arrival.resumed += port_now() - before;
    }
    return arrival;
}

static tp_ticks time_delay(uint32_t symbol) {
    size_t count = (size_t)(symbol * DELAY_STEPS * tp_job.timer_step_ticks);
    tp_ticks start = port_now();
    arch_delay(count);
    return port_now() - start;
}

/* One round's outputs. */
static tp_ticks *round_outputs;

tp_ticks *tp_room_for_vectors(const struct tp_probe *probe) {
    if (!probe->measure_vector || tp_job.role == TP_TIMER)
        return NULL;
    if (!probe->outputs || probe->outputs > TP_MOST_OUTPUTS || probe->measure ||
        probe->measure_turn)
        tp_fail("a probe with measure_vector needs 1 to 1024 outputs, and no other measure");
    size_t bytes = (1 + tp_job.batch + TP_ANCHORS) * probe->outputs * sizeof(tp_ticks);
    round_outputs = (tp_ticks *)tp_memory(bytes, TP_SMALL_PAGES);
    return round_outputs + probe->outputs;
}

/* Adds the latest round to a sample's vector, or begins that with it. Returns the round's sum. */
static tp_ticks add_round(tp_ticks *vector, size_t width, bool is_first) {
    tp_ticks sum = 0;
    for (size_t at = 0; at < width; at++) {
        sum += round_outputs[at];
        vector[at] = round_outputs[at] + (is_first ? 0 : vector[at]);
    }
    return sum;
}

static inline tp_ticks observe(const struct tp_probe *probe, const struct tp_sender *sender,
                               uint32_t index, struct tp_switch *arrival) {
    /* Only a control learns the symbol. */
    if (tp_job.role == TP_PLANTED)
        *arrival = plant(probe, sender, symbol_of(index), *arrival);
    if (tp_job.role == TP_TIMER)
        return time_delay(symbol_of(index));
    if (probe->measure_vector)
        probe->measure_vector(*arrival, round_outputs);
    return probe->measure ? probe->measure(*arrival) : 0;
}

void tp_probe_turns(const struct tp_probe *probe, const struct tp_sender *sender,
                    struct tp_slot *log, tp_ticks *vectors, uint32_t index, uint32_t slots) {
    uint32_t width = vectors ? probe->outputs : 0;
    prime(probe);
    struct tp_switch next = port_end_turn();
    for (uint32_t turn = 0; turn < TP_WARM_UP + slots; turn++) {
        tp_ticks output = 0, *vector = vectors + slot_of(turn) * width;
        for (uint32_t round = 1; round < rounds; round++) {
            output += observe(probe, sender, index + slot_of(turn), &next);
            output += add_round(vector, width, round == 1);
            prime(probe);
            next = port_end_turn();
        }
        struct tp_switch arrival = next;
        tp_ticks start = arrival.resumed;
        output += observe(probe, sender, index + slot_of(turn), &arrival);
        output += add_round(vector, width, rounds == 1);

        struct tp_slot *slot = &log[slot_of(turn)];
        *slot = (struct tp_slot){.start = start, .value = output, .core = port_core()};
        prime(probe);
        slot->end = port_now();
        if (turn + 1 == TP_WARM_UP + slots)
            break;
        next = port_end_turn();
        if (probe->measure_turn && tp_job.role != TP_TIMER)
            slot->value = probe->measure_turn(arrival, next);
    }
}
