/* Sleeps on the PC's interval timer, so that the hypervisor runs the other guest meanwhile. */
#include "ports/guest/uart/uart.h"

#define EXCEPTIONS 32
#define PIC_VECTORS 16
#define PIT_HZ 1193182
#define PIT_MOST_COUNTS 0xffff

enum { PIC_COMMAND = 0x20, PIC_DATA = 0x21, PIT_COUNT = 0x40, PIT_MODE = 0x43, PIT_ONCE = 0x30 };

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
    static const uint8_t words[] = {EXCEPTIONS, 0x04, 0x03, 0xfe};
    guest_write_byte(PIC_COMMAND, 0x11);
    for (size_t at = 0; at < sizeof words; at++)
        guest_write_byte(PIC_DATA, words[at]);
}

void guest_doze(uint64_t microseconds) {
    static bool ready;
    if (!ready)
        take_timer();
    ready = true;
    uint64_t counts = microseconds * PIT_HZ / 1000000 + 1;
    counts = counts < PIT_MOST_COUNTS ? counts : PIT_MOST_COUNTS;
    guest_write_byte(PIT_MODE, PIT_ONCE);
    guest_write_byte(PIT_COUNT, (uint8_t)counts);
    guest_write_byte(PIT_COUNT, (uint8_t)(counts >> 8));
    /* No interrupt is taken between these first two, so none is slept through. */
    __asm__ volatile("sti; hlt; cli" ::: "memory");
}
