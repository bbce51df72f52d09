/* What the portable files of the bare-metal guest share. */
#ifndef TP_GUEST_INSIDE_H
#define TP_GUEST_INSIDE_H

#include "harness/job.h"
#include "ports/guest/guest.h"

/* clock.c */
void guest_choose_counter(void);
uint64_t guest_counter_hz(void);
/* Waits until the host has said when the next batch begins, and returns that. */
tp_ticks guest_ask_host(void);
void guest_tell_host(char what);

/* turns.c */
void guest_start_turns(void);
/* Where the guests share a UART, waits until the other is silent. */
void guest_await_console(void);

/* memory.c: the word in which two images on one core keep the other's stack pointer. */
void **guest_other_stack(void);

#endif
