/*
 * The target's half of `tpbench port check`. Each part is a job of its own, so that a crash names
 * its cause. It only reports: `tpbench port check` judges, and holds the advice.
 */
#include "harness/channel.h"
#include "harness/export.h"
#include "harness/records.h"

#define SLOTS 64
#define MOST_READINGS (1 << 24)
#define MARKS 16
#define MARKS_PER_SECOND 32
#define MEETINGS 6
#define LONG_TURN_SLICES 4

static struct tp_slot slots[SLOTS];

static bool probing(void) {
    return tp_job.domain == TP_PROBE;
}

static void flag(const char *fault, bool found) {
    if (found)
        tp_fact(fault, 1);
}

/* Values that differ in every digit make the longest lines. */
static void records(void) {
    uint64_t bits = 1;
    for (size_t at = 0; at < SLOTS; at++) {
        bits = bits * 6364136223846793005u + 1442695040888963407u;
        slots[at] = (struct tp_slot){.start = at, .end = at, .value = bits};
    }
    tp_print_slots(slots, 0, SLOTS);
    if (probing()) {
        tp_fact("timer_hz", tp_job.geometry.timer_hz);
        tp_fact("page_bytes", tp_job.geometry.page_bytes);
    }
}

/* False if the counter stopped or went back first. */
static bool count_to(tp_ticks *last, tp_ticks until) {
    for (uint32_t same = 0; *last < until;) {
        tp_ticks now = port_now();
        same = now == *last ? same + 1 : 0;
        if (now < *last || same == MOST_READINGS) {
            flag(same ? "stands_still" : "goes_back", true);
            return false;
        }
        *last = now;
    }
    return true;
}

/* The host sets the marks against its own clock. */
static void timer(void) {
    if (!probing())
        return;
    tp_ticks last = port_now(), step = tp_job.geometry.timer_hz / MARKS_PER_SECOND + 1;
    for (int mark = 0; mark < MARKS && count_to(&last, last + step); mark++)
        tp_fact("mark", last);
}

/* The order of the lines on the console is evidence that owes nothing to the counter. */
static void rendezvous(void) {
    for (uint32_t meeting = 0; meeting < MEETINGS; meeting++) {
        tp_ticks last = port_now();
        if (meeting % 2 == tp_job.domain)
            count_to(&last, last + tp_job.geometry.timer_hz / 200);
        tp_fact(probing() ? "probe_came" : "sender_came", meeting + 1);
        slots[meeting].start = port_now();
        bool goes_on = port_rendezvous();
        slots[meeting].end = port_now();
        flag("refused", !goes_on);
        tp_fact(probing() ? "probe_left" : "sender_left", meeting + 1);
    }
    tp_print_slots(slots, 0, MEETINGS);
}

/* Each slot spans a whole turn, by the times that port_end_turn gave. */
static void turns(void) {
    bool wrong_times = false;
    port_rendezvous();
    tp_ticks resumed = probing() ? port_end_turn().resumed : port_now();
    for (size_t turn = 0; turn < SLOTS; turn++) {
        slots[turn] = (struct tp_slot){.start = resumed, .end = port_now(), .core = port_core()};
        if (probing() && turn + 1 == SLOTS)
            break;
        struct tp_switch away = port_end_turn();
        wrong_times |=
            away.left < slots[turn].end || away.resumed < away.left || port_now() < away.resumed;
        slots[turn].end = away.left;
        resumed = away.resumed;
    }
    tp_print_slots(slots, 0, SLOTS);
    flag("wrong_times", wrong_times);
}

/* The probe outstays its slice, and the sender tells when it first ran. */
static void long_turn(void) {
    port_rendezvous();
    tp_ticks last = slots[0].start = port_now();
    if (probing())
        count_to(&last, last + LONG_TURN_SLICES * tp_job.slice_ticks);
    slots[0].end = last;
    port_rendezvous();
    tp_print_slots(slots, 0, 1);
}

static bool holds_only(const volatile uint8_t *memory, size_t bytes, uint8_t value) {
    while (bytes && memory[bytes - 1] == value)
        bytes--;
    return !bytes;
}

static void memory(void) {
    enum { BUFFERS = 4 };
    size_t page = (size_t)tp_job.geometry.page_bytes;
    const size_t sizes[BUFFERS] = {1, 3 * page + 1, page, 4 * page};
    volatile uint8_t *buffers[BUFFERS];
    uint8_t own = probing() ? 0x5a : 0xa5;
    for (size_t at = 0; at < BUFFERS; at++) {
        buffers[at] = port_memory(sizes[at], at % 2 ? TP_SMALL_PAGES : TP_CONTIGUOUS);
        uintptr_t start = (uintptr_t)buffers[at];
        if (!start) {
            flag("none", true);
            port_exit(false);
        }
        flag("unaligned", start & (page - 1));
        flag("not_zeroed", !holds_only(buffers[at], sizes[at], 0));
        for (size_t other = 0; other < at; other++)
            flag("overlaps", start < (uintptr_t)buffers[other] + sizes[other] &&
                                 (uintptr_t)buffers[other] < start + sizes[at]);
    }
    port_rendezvous();
    for (size_t at = 0; at < BUFFERS; at++)
        for (size_t byte = 0; byte < sizes[at]; byte++)
            buffers[at][byte] = own;
    port_rendezvous();
    for (size_t at = 0; at < BUFFERS; at++)
        flag("shared", !holds_only(buffers[at], sizes[at], own));
}

/* One size overflows when it is rounded up, and the other is small once cut to fewer bits. */
static void too_much(void) {
    if (!probing())
        return;
    size_t page = (size_t)tp_job.geometry.page_bytes;
    flag("granted", port_memory(SIZE_MAX, TP_SMALL_PAGES));
    flag("granted", port_memory(SIZE_MAX - SIZE_MAX / 16 + page, TP_CONTIGUOUS));
    flag("spent", !port_memory(page, TP_SMALL_PAGES));
}

static void capabilities(void) {
    uint32_t claimed = port_capabilities();
    tp_fact("claimed", claimed);
    if (claimed & TP_CAN_EXECUTE) {
        size_t page = (size_t)tp_job.geometry.page_bytes;
        uint8_t *code = tp_code(page);
        tp_fact(probing() ? "probe_code" : "sender_code", (uintptr_t)code);
        arch_emit_return(code);
        port_code_ready(code, page);
        arch_call(code, false);
    }
    for (int call = 0; claimed & TP_CAN_SYSCALL && call < TP_SYSCALLS; call++)
        port_syscall((enum tp_syscall)call);
    if (claimed & TP_CAN_YIELD)
        port_yield();
    if (claimed & TP_CAN_INTERRUPT && !probing()) {
        tp_ticks last = port_now(), wait = tp_job.geometry.timer_hz / 1000 + 1;
        port_arm_timer(last + wait);
        count_to(&last, last + 2 * wait);
    }
}

void tp_conformance(void) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {
        {"records", records},   {"timer", timer},
        {"turns", turns},       {"rendezvous", rendezvous},
        {"memory", memory},     {"long-turn", long_turn},
        {"too-much", too_much}, {"capabilities", capabilities},
    };
    for (size_t at = 0; at < sizeof parts / sizeof *parts; at++)
        if (tp_param_is("part", parts[at].name))
            parts[at].run();
}
