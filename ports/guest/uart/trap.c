/* Tells the console of a trap that nothing expected. */
#include "ports/guest/uart/uart.h"

/* Replaces the first run of `#` with the value's lowest digits. */
static void fill(char *text, uint64_t value) {
    while (*text != '#')
        text++;
    size_t digits = 0;
    while (text[digits] == '#')
        digits++;
    for (; digits--; value >>= 4)
        text[digits] = "0123456789abcdef"[value & 15];
}

void guest_trapped(uint64_t cause, uint64_t address) {
    static char reason[] = "trap 0x######## at 0x##########; check the guest's memory and console";
    static bool reported;
    /* The console itself may be what traps. */
    if (reported)
        guest_halt();
    reported = true;
    fill(reason, cause);
    fill(reason, address);
    tp_fail(reason);
}
