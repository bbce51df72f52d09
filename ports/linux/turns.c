/*
 * Turns, by a token that is passed through two pipes. sched_yield() would give a domain two turns
 * in a row now and then, and waiting for preemption gives only about 120 samples a second.
 *
 * The kernel's path through a pipe displaces nearly all of an L1-I, which hides what the sender did
 * there. So a job with yield=1 keeps the token in a word that both processes map, and yields until
 * it arrives. The word says whose turn it is and nothing else.
 */
#include "harness/turns.h"
#include "ports/linux/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* After this many yields a domain sleeps on its pipe, which also tells it if the other has died. */
#define MOST_YIELDS 16

/* A yield hands a busy neighbour a whole slice. After one this slow, some turns go without. */
#define SLOW_YIELDS_PER_SECOND 1000
#define TURNS_WITHOUT_YIELDS 256

enum state { WAITING, ASLEEP, RUNNING };

/* One for each domain, or NULL where the pipes alone carry the token. */
static _Atomic int *states;
static tp_ticks slow_yield_ticks;

/* Turns that should have come by a yield, and came through the pipe. */
static uint64_t late_turns;

static enum tp_domain self;
static int incoming, outgoing;
static tp_ticks slice_ticks;
static bool plants_across;

/* As under a periodic timer, a slice starts when the other domain's ends, switch included. */
static tp_ticks slice_start;

/* Runs before main(), since only a mapping that is older than the fork is shared. */
__attribute__((constructor)) static void map_states(void) {
    void *page =
        mmap(NULL, 2 * sizeof *states, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    states = page == MAP_FAILED ? NULL : page;
}

/* False if the token has not come, and the other domain now knows to send it through the pipe. */
static bool yield_for_token(void) {
    static unsigned turns_without;
    if (turns_without)
        turns_without--;
    for (int yields = 0; !turns_without && yields < MOST_YIELDS; yields++) {
        tp_ticks before = port_now();
        sched_yield();
        if (port_now() - before > slow_yield_ticks)
            turns_without = TURNS_WITHOUT_YIELDS;
        if (states[self] == RUNNING)
            return true;
    }
    int expected = WAITING;
    return !atomic_compare_exchange_strong(&states[self], &expected, ASLEEP);
}

static void take_token(void) {
    if (states && yield_for_token())
        return;
    late_turns += states != NULL;
    ssize_t got;
    do
        got = read(incoming, &slice_start, sizeof slice_start);
    while (got < 0 && errno == EAGAIN);
    if (got != sizeof slice_start)
        port_exit(false);
}

static void exchange_token(tp_ticks now) {
    bool by_pipe = true;
    if (states) {
        states[self] = WAITING;
        by_pipe = atomic_exchange(&states[!self], RUNNING) == ASLEEP;
    }
    if (by_pipe && write(outgoing, &now, sizeof now) != sizeof now)
        port_exit(false);
    take_token();
}

void linux_join_turns(enum tp_domain domain, int from_other, int to_other) {
    self = domain;
    incoming = from_other;
    outgoing = to_other;
    slice_ticks = tp_param("slice_ticks", 0);
    slow_yield_ticks = tp_param("timer_hz", 0) / SLOW_YIELDS_PER_SECOND;
    /* Only a pipe carries the start of a slice. */
    if (!tp_param("yield", 0) || slice_ticks)
        states = NULL;
    /* A core of its own would go idle, and an idle state may empty its caches. */
    plants_across = tp_job.role == TP_PLANTED && tp_param("plant_across", 0);
    if (tp_param("poll", 0) && !plants_across)
        fcntl(incoming, F_SETFL, O_NONBLOCK);
    if (domain == TP_SENDER)
        take_token();
}

struct tp_switch port_end_turn(void) {
    tp_ticks left;
    do
        left = port_now();
    while (left - slice_start < slice_ticks);
    exchange_token(left);
    return (struct tp_switch){left, port_now()};
}

bool port_rendezvous(void) {
    exchange_token(port_now());
    /* The host sends a byte for each batch, once it has stopped computing on these cores. */
    char go;
    if (self == TP_SENDER)
        return true;
    if (read(STDIN_FILENO, &go, 1) != 1)
        return false;
    if (tp_job.role != TP_WORKLOAD)
        linux_begin_watch();
    return true;
}

void port_report(void) {
    if (self == TP_SENDER)
        linux_report_timer();
    else if (tp_job.role != TP_WORKLOAD)
        linux_report_neighbours();
    uint32_t rounds = tp_rounds();
    if (self == TP_PROBE && rounds > 1)
        tp_fact("rounds", rounds);
    /* The host weighs them against samples. */
    if (states && self == TP_PROBE)
        tp_fact("late_turns", (late_turns + rounds - 1) / rounds);
}

/* A hypervisor may put the two cores behind different caches, and only this shows that it has. */
void port_visit_sender(bool is_there) {
    if (plants_across)
        linux_pin(tp_param(is_there ? "sender_core" : "probe_core", 0));
}

void port_yield(void) {
    sched_yield();
}
