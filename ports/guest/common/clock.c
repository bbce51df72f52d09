/*
 * The counter, and the host's part in setting it. The probe's counter is the common time. Where the
 * sender's differs, the host asks both for readings, and gives the sender a line from one to the
 * other.
 */
#include "arch/arch.h"
#include "ports/guest/common/inside.h"

/* Long enough for a counter of 32 kHz to step. */
#define TRIAL_DELAY 200000
/* Reading a UART may take a lock that the hypervisor needs to deliver the next character. */
#define POLL_DELAY 2000
#define RATE_BITS 32

static const struct guest_counter *counter;
static bool advanced;

/* The common time is `common` plus `rate` times what this counter has run since `own`. */
static struct {
    tp_ticks own, common;
    uint64_t rate;
} line;

static void try_counter(void) {
    tp_ticks before = counter->read();
    arch_delay(TRIAL_DELAY);
    advanced = counter->read() > before;
}

static bool works(const struct guest_counter *candidate) {
    counter = candidate;
    return guest_survives(try_counter) && advanced;
}

void guest_choose_counter(void) {
    for (const struct guest_counter *named = guest_counters; named->name; named++)
        if (tp_param_is("counter", named->name) && works(named))
            return;
    for (const struct guest_counter *any = guest_counters; any->name; any++)
        if (works(any))
            return;
    tp_fail("the hypervisor traps or stops every counter");
}

uint64_t guest_counter_hz(void) {
    uint64_t given = tp_param("timer_hz", 0), own = counter->hz ? counter->hz() : 0;
    return own ? own : given;
}

const char *port_counter_name(void) {
    return counter->name;
}

tp_ticks port_now(void) {
    tp_ticks reading = counter->read();
    if (!line.rate)
        return reading;
    return line.common +
           (tp_ticks)((unsigned __int128)(reading - line.own) * line.rate >> RATE_BITS);
}

static void put_hex(uint64_t value) {
    for (int shift = 60; shift >= 0; shift -= 4)
        guest_put("0123456789abcdef"[value >> shift & 15]);
}

static void begin_line(char what) {
    for (const char *mark = "@tpc "; *mark; mark++)
        guest_put(*mark);
    guest_put(what);
}

void guest_tell_host(char what) {
    begin_line(what);
    guest_put('\n');
}

/* Twice, the second time inverted, so that the host can tell a garbled one. */
static void tell_reading(void) {
    tp_ticks reading = counter->read();
    begin_line('=');
    put_hex(reading);
    put_hex(~reading);
    guest_put('\n');
}

/* A `?` asks for a reading. Four numbers in hex, each ended by a space, give the start and the
 * line. */
tp_ticks guest_ask_host(void) {
    uint64_t numbers[4] = {0};
    guest_tell_host('r');
    for (size_t count = 0; count < 4;) {
        int character = guest_get();
        if (character == '?')
            tell_reading();
        else if (character == ' ')
            count++;
        else if (character >= '0')
            numbers[count] = numbers[count] << 4 | (character - (character > '9' ? 'a' - 10 : '0'));
        else
            arch_delay(POLL_DELAY);
    }
    line.own = numbers[1];
    line.common = numbers[2];
    line.rate = numbers[3];
    return numbers[0];
}
