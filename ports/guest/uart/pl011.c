/* Arm's PL011, through only those registers that the SBSA UART, which Xen emulates, has too. */
#include "ports/guest/uart/uart.h"

enum { DATA = 0x00, FLAGS = 0x18 };
enum { NOTHING_RECEIVED = 1 << 4, NO_ROOM = 1 << 5 };

static volatile uint32_t *at(unsigned offset) {
    return (volatile uint32_t *)(uart_address + offset);
}

static void put(char character) {
    while (*at(FLAGS) & NO_ROOM)
        continue;
    *at(DATA) = (uint8_t)character;
}

static int get(void) {
    return *at(FLAGS) & NOTHING_RECEIVED ? -1 : (int)(*at(DATA) & 0xff);
}

const struct uart uart_pl011 = {"pl011", NULL, put, get};
