/* The domain's own timer. */
#include "arch/arch.h"
#include "harness/job.h"
#include "ports/sabre/sabre.h"

/* An EPIT's registers and settings (i.MX 6Dual/6Quad Reference Manual, chapter 24). */
enum { CONTROL, STATUS, LOAD, COMPARE, COUNT };
enum {
    ENABLE = 1 << 0,
    START_FROM_LOAD = 1 << 1,
    INTERRUPT = 1 << 2,
    RELOAD = 1 << 3,
    LOAD_AT_ONCE = 1 << 17,
    PERIPHERAL_CLOCK = 1 << 24,
};

#define EPIT_HZ 66000000
#define FRACTION_BITS 24
#define DIVIDER_SHIFT 4
#define SLOW_DIVIDER 1000

#define CALIBRATION_COUNTS (EPIT_HZ / 100)
#define CALIBRATION_LOOKS 1000
#define REST_BETWEEN_LOOKS 4096

static uint32_t timers_set, timers_fired;

static void start(void) {
    uint32_t settings = START_FROM_LOAD | INTERRUPT | RELOAD | LOAD_AT_ONCE | PERIPHERAL_CLOCK;
    sabre_clocks.timer[CONTROL] = settings;
    sabre_clocks.timer[COMPARE] = 0;
    sabre_clocks.timer[CONTROL] = settings | ENABLE;
}

/* Both at once: a reading that a switch came into the middle of is taken again. */
static uint32_t read_both(tp_ticks *now) {
    uint32_t count;
    do {
        *now = port_now();
        count = sabre_clocks.timer[COUNT];
    } while (port_now() - *now > REST_BETWEEN_LOOKS);
    return count;
}

uint64_t sabre_measure_hz(void) {
    start();
    sabre_clocks.timer[LOAD] = UINT32_MAX;
    arch_delay(REST_BETWEEN_LOOKS);
    tp_ticks began, now;
    uint32_t first = read_both(&began), counts = 0;
    for (int look = 0; look < CALIBRATION_LOOKS && counts < CALIBRATION_COUNTS; look++) {
        arch_delay(REST_BETWEEN_LOOKS);
        counts = first - read_both(&now);
    }
    if (!counts)
        tp_fail("the EPIT does not count; the boot loader must leave its clock on");
    return (now - began) * EPIT_HZ / counts;
}

void port_arm_timer(tp_ticks when) {
    static uint32_t counts_per_tick;
    volatile uint32_t *timer = sabre_clocks.timer;
    if (!counts_per_tick) {
        counts_per_tick =
            (uint32_t)(((uint64_t)EPIT_HZ << FRACTION_BITS) / tp_job.geometry.timer_hz);
        start();
    }
    timers_fired += sabre_timer_fired();
    timers_set++;
    tp_ticks now = port_now();
    timer[LOAD] =
        1 + (when > now ? (uint32_t)((when - now) * counts_per_tick >> FRACTION_BITS) : 0);
    timer[STATUS] = 1;
    /* Stops the interrupt being unmasked while the device still raises it. */
    __asm__ volatile("dsb" ::: "memory");
    sabre_unmask_timer();
}

void sabre_report_timer(void) {
    /* The last may still be to come. */
    if (timers_set && tp_job.domain == TP_SENDER)
        tp_fact("missed_interrupts", timers_fired < timers_set ? timers_set - 1 - timers_fired : 0);
}

/* The EPIT, slowed so that it runs for 18 hours, tells how often the counter has wrapped. */
tp_ticks port_long_now(void) {
    static tp_ticks began;
    volatile uint32_t *timer = sabre_clocks.timer;
    if (!began) {
        uint32_t settings =
            START_FROM_LOAD | PERIPHERAL_CLOCK | (SLOW_DIVIDER - 1) << DIVIDER_SHIFT;
        timer[CONTROL] = settings;
        timer[CONTROL] = settings | ENABLE;
        arch_delay(REST_BETWEEN_LOOKS);
        began = port_now();
    }
    uint32_t reading = (uint32_t)port_now();
    uint64_t counts = UINT32_MAX - timer[COUNT];
    tp_ticks roughly = began + counts * tp_job.geometry.timer_hz / (EPIT_HZ / SLOW_DIVIDER);
    tp_ticks now = roughly + (tp_ticks)(int32_t)(reading - (uint32_t)roughly);
    sabre_set_clock(now);
    return now;
}
