/* The whole system, which is fixed before the kernel starts. */
#ifndef ZONES_CONFIG_H
#define ZONES_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#define MOST_ZONES 7
#define PMP_ENTRIES 5
#define NO_ZONE 0xff

enum scheduler {
    /* Each slot lasts its time, whatever its zone does. */
    CYCLIC,
    /* A slot lasts until its zone yields. */
    COOPERATIVE,
    /* The same, but no longer than its time. */
    TIMED,
};

struct zone_config {
    uint64_t entry, stack, argument;
    /* The first two entries are its own memory, from the one address up to the other. */
    uint64_t pmp_settings, pmp_addresses[PMP_ENTRIES];
    /* In ticks of the timer. Each zone has one slot, in this order, unless that is 0. */
    uint32_t slot_ticks;
    /* Under CYCLIC, the zone that gets what is left of the slot after a yield. */
    uint8_t slack;
    /* A bit for each buffer or queue that it may use so. */
    uint8_t writes, reads, sends, receives;
    bool privileged;
};

struct config {
    enum scheduler scheduler;
    bool fence;
    uint32_t pad_cycles, cycles_per_tick, zone_count;
    /* Where the kernel goes when the job ends or a zone faults, in machine mode. */
    void (*end_job)(void) __attribute__((noreturn));
    struct zone_config zones[MOST_ZONES];
};

/* The kernel's entry, in machine mode. It takes a copy. */
typedef void kernel_entry(const struct config *config);

#endif
