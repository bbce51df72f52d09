/* The console, the second core and the watchdog (i.MX 6Dual/6Quad Reference Manual). */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"

enum {
    UART_TRANSMIT = UART2 + 0x40,
    UART_TEST = UART2 + 0xb4,
    TRANSMITTER_FULL = 1 << 4,
    UART_STATUS_2 = UART2 + 0x98,
    TRANSMISSION_COMPLETE = 1 << 3,
    SCU_INVALIDATE = SCU + 0x0c,
    SCU_DIAGNOSTIC = SCU + 0x30,
    NO_MIGRATION = 1 << 0,
    RESET_CONTROL = SRC,
    CORE_1_ENTRY = SRC + 0x28,
    /* Its entry's argument, which the kernel has no other use for. */
    CORE_1_PARKED = SRC + 0x2c,
    CORE_1_RESET = 1 << 14,
    CORE_1_ENABLE = 1 << 22,
    WATCHDOG_RESET_NOW = 1 << 2,
};

/* The boot loader has set the UART up. */
void put_character(char character) {
    while (*device(UART_TEST) & TRANSMITTER_FULL)
        ;
    *device(UART_TRANSMIT) = (uint8_t)character;
}

void start_coherence(void) {
    /*
     * Arm's erratum 764369: maintenance by address may miss a dirty line that is moving between
     * cores. The other half of the workaround is a DSB before such maintenance.
     */
    *device(SCU_DIAGNOSTIC) = NO_MIGRATION;
    *device(SCU_INVALIDATE) = 0xffff;
    *device(SCU) |= 1;
}

void start_second_core(uintptr_t entry) {
    *device(CORE_1_ENTRY) = entry;
    *device(CORE_1_PARKED) = 0;
    *device(RESET_CONTROL) |= CORE_1_ENABLE | CORE_1_RESET;
}

void park_second_core(void) {
    park_core(device(CORE_1_PARKED));
}

void stop_second_core(void) {
    while (!*device(CORE_1_PARKED))
        __asm__ volatile("yield");
    *device(RESET_CONTROL) = (*device(RESET_CONTROL) & ~CORE_1_ENABLE) | CORE_1_RESET;
}

void power_off(void) {
    while (!(*device(UART_STATUS_2) & TRANSMISSION_COMPLETE))
        ;
    for (;;)
        *(volatile uint16_t *)WDOG1 = WATCHDOG_RESET_NOW;
}
