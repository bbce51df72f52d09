/* The interrupt controller (Cortex-A9 MPCore Technical Reference Manual, chapter 3). */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"

enum {
    DISTRIBUTOR_CONTROL = GIC_DISTRIBUTOR,
    SET_ENABLE = GIC_DISTRIBUTOR + 0x100,
    CLEAR_ENABLE = GIC_DISTRIBUTOR + 0x180,
    CLEAR_PENDING = GIC_DISTRIBUTOR + 0x280,
    TARGETS = GIC_DISTRIBUTOR + 0x800,
    SOFTWARE_INTERRUPT = GIC_DISTRIBUTOR + 0xf00,
    INTERFACE_CONTROL = GIC_CPU,
    PRIORITY_MASK = GIC_CPU + 0x04,
    ACKNOWLEDGE = GIC_CPU + 0x0c,
    END_OF_INTERRUPT = GIC_CPU + 0x10,
};

#define IRQS 160

void start_gic(void) {
    for (uint32_t word = 0; word < IRQS / 32; word++) {
        device(CLEAR_ENABLE)[word] = ~0u;
        device(CLEAR_PENDING)[word] = ~0u;
    }
    *device(DISTRIBUTOR_CONTROL) = 1;
}

void start_gic_interface(void) {
    enable_irq(WAKE_IRQ);
    enable_irq(TICK_IRQ);
    *device(PRIORITY_MASK) = 0xf0;
    *device(INTERFACE_CONTROL) = 1;
}

void route_irq(uint32_t irq, uint32_t core) {
    uint32_t shift = irq % 4 * 8;
    volatile uint32_t *targets = &device(TARGETS)[irq / 4];
    *targets = (*targets & ~(0xffu << shift)) | 1u << core << shift;
}

void enable_irq(uint32_t irq) {
    device(SET_ENABLE)[irq / 32] = 1u << irq % 32;
}

void disable_irq(uint32_t irq) {
    device(CLEAR_ENABLE)[irq / 32] = 1u << irq % 32;
}

uint32_t claim_irq(void) {
    return *device(ACKNOWLEDGE);
}

void finish_irq(uint32_t claim) {
    *device(END_OF_INTERRUPT) = claim;
}

void wake_core(uint32_t core) {
    dsb();
    *device(SOFTWARE_INTERRUPT) = 1u << core << 16 | WAKE_IRQ;
}
