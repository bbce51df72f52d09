/* The devices, at the addresses of QEMU's `virt`. */
#ifndef ZONES_BOARD_H
#define ZONES_BOARD_H

#include <stdint.h>

#define RAM_BASE 0x80000000u
#define UART_BASE 0x10000000u
#define UART_BYTES 0x100u

#define MTIMECMP (*(volatile uint64_t *)0x2004000)
#define MTIME (*(volatile uint64_t *)0x200bff8)

static inline void put_character(char character) {
    enum { LINE_STATUS = 5, TRANSMITTER_HAS_ROOM = 1 << 5 };
    volatile uint8_t *uart = (volatile uint8_t *)UART_BASE;
    while (!(uart[LINE_STATUS] & TRANSMITTER_HAS_ROOM))
        ;
    uart[0] = (uint8_t)character;
}

static inline _Noreturn void power_off(void) {
    for (;;)
        *(volatile uint32_t *)0x100000 = 0x5555;
}

#define READ_CSR(name)                                                                             \
    __extension__({                                                                                \
        uint64_t value;                                                                            \
        __asm__ volatile("csrr %0, " #name : "=r"(value));                                         \
        value;                                                                                     \
    })
#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" ::"r"((uint64_t)(value)))

#endif
