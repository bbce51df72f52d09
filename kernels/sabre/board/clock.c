/* The cycle counter and the cores' timers (Cortex-A9 MPCore Technical Reference Manual, chapter 4).
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"

enum {
    GLOBAL_COUNT = GLOBAL_TIMER,
    GLOBAL_CONTROL = GLOBAL_TIMER + 0x08,
    LOAD = PRIVATE_TIMER,
    CONTROL = PRIVATE_TIMER + 0x08,
    STATUS = PRIVATE_TIMER + 0x0c,
    ENABLE = 1 << 0,
    RELOAD = 1 << 1,
    INTERRUPT = 1 << 2,
};

enum { EPIT_CONTROL, EPIT_STATUS, EPIT_RESET = 1 << 16 };

#define CYCLE_COUNTER (1u << 31)
#define CYCLES_PER_COUNT 2

static void enable_cycle_counter(void) {
    write_pmcr(ENABLE);
    write_pmcntenset(CYCLE_COUNTER);
    write_pmuserenr(ENABLE);
    isb();
}

/* QEMU's reads as zero. */
bool try_cycle_counter(void) {
    *device(GLOBAL_CONTROL) = ENABLE;
    enable_cycle_counter();
    uint32_t before = read_pmccntr();
    isb();
    return read_pmccntr() != before;
}

/* Each core has its own cycle counter. Set from the one global timer, they agree. */
void start_clock(void) {
    enable_cycle_counter();
    /* The second time round, nothing misses between the read and the write. */
    for (int pass = 0; pass < 2; pass++)
        write_pmccntr(*device(GLOBAL_COUNT) * CYCLES_PER_COUNT);
}

uint32_t clock_now(void) {
    return settings.cycle_counter_counts ? read_pmccntr() : *device(GLOBAL_COUNT);
}

/* It reloads by itself, so no deadline depends on how late the one before was served. */
void start_ticks(uint32_t period_ticks) {
    *device(LOAD) = period_ticks / (settings.cycle_counter_counts ? CYCLES_PER_COUNT : 1) - 1;
    *device(CONTROL) = ENABLE | RELOAD | INTERRUPT;
}

void clear_tick(void) {
    *device(STATUS) = 1;
}

static void reset_epit(volatile uint32_t *epit) {
    /* A reset leaves the enable bit as it is. */
    epit[EPIT_CONTROL] = 0;
    epit[EPIT_CONTROL] = EPIT_RESET;
    epit[EPIT_STATUS] = 1;
}

void stop_timers(void) {
    *device(CONTROL) = 0;
    clear_tick();
    reset_epit(device(EPIT1));
    reset_epit(device(EPIT2));
}
