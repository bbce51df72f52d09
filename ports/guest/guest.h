/*
 * What each instruction set's folder gives the bare-metal guest. Its start-up code sets a stack,
 * clears .bss, maps memory at its own addresses with the caches on, enables the FPU, takes traps,
 * and calls guest_main().
 *
 * Its linker script, guest.ld, places the image at the symbol LOAD_ADDRESS, and ends it at
 * guest_end.
 */
#ifndef TP_GUEST_H
#define TP_GUEST_H

#include "ports/port.h"

_Noreturn void guest_main(void);

/* Where another image on this core starts this one: it sets only the stack and .bss. */
_Noreturn void guest_warm_start(void);

/* Finds the console by the job's word `uart` and its number `uart_address`. */
void guest_start_console(void);
void guest_put(char character);
/* -1 if nothing has come. */
int guest_get(void);

/* One that runs on while the guest does not, and reads in order with the instructions around it. */
struct guest_counter {
    const char *name;
    tp_ticks (*read)(void);
    /* Its rate, or 0 if the machine does not tell. May be NULL. */
    uint64_t (*hz)(void);
};

/* The finest first. The list ends with an entry that has no name. */
extern const struct guest_counter guest_counters[];

/* Whether `attempt` ran without a trap. A trap at any other time ends in tp_fail(). */
bool guest_survives(void (*attempt)(void));

/* Makes what was written as data visible as instructions. */
void guest_sync_code(void *code, size_t bytes);

/* TP_CAN_PAGE if memory is mapped in small pages, and otherwise 0. */
uint32_t guest_paging(void);

/* Gives the core up for about this long, or less. A folder may leave it out. */
void guest_doze(uint64_t microseconds);

/* Gives the core up for good, and leaves the machine on. */
_Noreturn void guest_halt(void);

/*
 * Saves the registers that a call must keep on this stack, and swaps the stack pointer with
 * `*other`. It then jumps to `entry`, or with NULL returns to whoever left that stack.
 */
void guest_swap(void **other, void (*entry)(void));

#endif
