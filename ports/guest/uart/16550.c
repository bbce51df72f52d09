/* The 16550 and its heirs, with registers of one byte or of four. */
#include "ports/guest/uart/uart.h"

enum { DATA = 0, INTERRUPTS = 1, STATUS = 5 };
enum { RECEIVED = 1 << 0, HAS_ROOM = 1 << 5 };

static bool wide;

static uint8_t read(unsigned index) {
    return wide ? (uint8_t)((volatile uint32_t *)uart_address)[index]
                : guest_read_byte(uart_address + index);
}

static void write(unsigned index, uint8_t value) {
    if (wide)
        ((volatile uint32_t *)uart_address)[index] = value;
    else
        guest_write_byte(uart_address + index, value);
}

/* The FIFOs stay as they are: turning them on drops what the host has already sent. */
static void start(void) {
    write(INTERRUPTS, 0);
}

static void start_wide(void) {
    wide = true;
    start();
}

static void put(char character) {
    while (!(read(STATUS) & HAS_ROOM))
        continue;
    write(DATA, (uint8_t)character);
}

static int get(void) {
    uint8_t status = read(STATUS);
    /* An address with nothing behind it reads as all ones. */
    return status != 0xff && status & RECEIVED ? read(DATA) : -1;
}

const struct uart uart_16550 = {"16550", start, put, get};
const struct uart uart_16550_32 = {"16550-32", start_wide, put, get};
