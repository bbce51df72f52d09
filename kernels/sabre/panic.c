/* Says what went wrong, and stops the board. A program's fault stops only its job. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"

static void put_text(const char *text) {
    while (*text)
        put_character(*text++);
}

static void put_word(uint32_t word) {
    put_text(" 0x");
    for (int shift = 28; shift >= 0; shift -= 4)
        put_character("0123456789abcdef"[word >> shift & 15]);
}

static void complain(const char *what, uint32_t first, uint32_t second) {
    put_text("\nkernel panic: ");
    put_text(what);
    put_word(first);
    put_word(second);
    put_character('\n');
}

void panic(const char *what, uint32_t first, uint32_t second) {
    complain(what, first, second);
    power_off();
}

_Noreturn void on_fault(uint32_t link, uint32_t cpsr, uint32_t spsr) {
    bool in_program = (spsr & MODE) == USER_MODE;
    if (in_program)
        lock();
    if ((cpsr & MODE) == UNDEFINED_MODE)
        complain("undefined instruction at", link - 4, 0);
    else
        complain("abort; link register and last data address are", link, read_dfar());
    if (in_program)
        end_job();
    power_off();
}
