/* Sleeps on the PC's interval timer, so that the hypervisor runs the other guest meanwhile. */
#include "ports/guest/uart/uart.h"

#define EXCEPTIONS 32
#define PIC_VECTORS 16
#define PIT_HZ 1193182
#define PIT_LEAST_COUNTS 64
#define PIT_MOST_COUNTS 0xffff

enum { PIC_COMMAND = 0x20, PIC_DATA = 0x21, PIT_COUNT = 0x40, PIT_MODE = 0x43 };
enum { PIT_ONCE = 0x30, PIT_PERIODIC = 0x34, PIT_READ_STATUS = 0xe2, PIT_MODE_BITS = 0x3f };
enum { ONLY_IRQ_0 = 0xfe };

struct gate {
    uint16_t low, selector, kind, middle;
    uint64_t high;
};

struct __attribute__((packed)) table {
    uint16_t limit;
    struct gate *gates;
};

/* Waking is all that the interrupt is for. */
__attribute__((naked)) static void return_at_once(void) {
    __asm__("iretq");
}

static void take_timer(void) {
    static struct gate gates[EXCEPTIONS + PIC_VECTORS];
    struct table table;
    __asm__ volatile("sidt %0" : "=m"(table));
    for (size_t vector = 0; vector < EXCEPTIONS + PIC_VECTORS; vector++) {
        gates[vector] = table.gates[vector % EXCEPTIONS];
        if (vector >= EXCEPTIONS) {
            gates[vector].low = (uint16_t)(uintptr_t)return_at_once;
            gates[vector].middle = (uint16_t)((uintptr_t)return_at_once >> 16);
        }
    }
    table = (struct table){sizeof gates - 1, gates};
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");

    /* The 8259: its vectors follow the exceptions, it needs no acknowledgement, and only IRQ 0 is
     * on. */
    static const uint8_t words[] = {EXCEPTIONS, 0x04, 0x03, ONLY_IRQ_0};
    guest_write_byte(PIC_COMMAND, 0x11);
    for (size_t at = 0; at < sizeof words; at++)
        guest_write_byte(PIC_DATA, words[at]);
}

static void set_timer(uint8_t mode, uint64_t counts) {
    guest_write_byte(PIT_MODE, mode);
    guest_write_byte(PIT_COUNT, (uint8_t)counts);
    guest_write_byte(PIT_COUNT, (uint8_t)(counts >> 8));
}

/* A PVH guest of Xen has neither chip, and would never wake. An empty port reads as all ones. */
static bool timer_answers(void) {
    set_timer(PIT_ONCE, PIT_MOST_COUNTS);
    guest_write_byte(PIT_MODE, PIT_READ_STATUS);
    return (guest_read_byte(PIT_COUNT) & PIT_MODE_BITS) == PIT_ONCE &&
           guest_read_byte(PIC_DATA) == ONLY_IRQ_0;
}

void guest_doze(uint64_t microseconds) {
    static bool tried, can_wake;
    if (!tried) {
        take_timer();
        can_wake = timer_answers();
        tried = true;
    }
    if (!can_wake)
        return;
    uint64_t counts = microseconds * PIT_HZ / 1000000;
    counts = counts < PIT_LEAST_COUNTS ? PIT_LEAST_COUNTS : counts;
    /* Again and again, so that a lost interrupt costs one turn and not the job. */
    set_timer(PIT_PERIODIC, counts < PIT_MOST_COUNTS ? counts : PIT_MOST_COUNTS);
    __asm__ volatile("sti; hlt; cli" ::: "memory");
    set_timer(PIT_ONCE, PIT_MOST_COUNTS);
}
